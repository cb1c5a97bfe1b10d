// Runs in the plugin's frame before the page does. benchmarks/page.py calls `probe`.
if (location.search.includes('name=tfdbg')) {
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const find = (selector, root = document) => {
    const hosts = [...root.querySelectorAll('*')].filter(({ shadowRoot }) => shadowRoot);
    return root.querySelector(selector) ?? hosts.reduce((found, host) => found ?? find(selector, host.shadowRoot), null);
  };
  const timeline = () => find('canvas[aria-label=Timeline]');

  let unanswered = 0;
  let onAllAnswered;
  const plainFetch = fetch;
  window.fetch = async (url, options) => {
    const counts = !url.startsWith('overview');
    unanswered += counts;
    try {
      const response = await plainFetch(url, options);
      const body = await response.json();
      return { ok: response.ok, status: response.status, json: async () => body };
    } finally {
      unanswered -= counts;
      if (!unanswered) onAllAnswered?.();
    }
  };

  // When the first frame was drawn with nothing left to ask. Asking for frames meanwhile would slow the page down.
  async function settled() {
    do {
      while (unanswered) {
        await new Promise((resolve) => (onAllAnswered = resolve));
        await new Promise((resolve) => setTimeout(resolve)); // An answer may lead to the next question.
      }
      await nextFrame();
    } while (unanswered);
    return performance.now();
  }

  const shown = (async () => {
    while (!/^\s*Step/.test(find('h1')?.textContent ?? '')) await nextFrame();
    const verdict = performance.now();
    while (timeline()?.ariaBusy !== 'false') await nextFrame();
    return { verdict, timeline: performance.now() };
  })();

  window.probe = {
    shown: () => shown,

    // The caller clicks with the real mouse.
    timeNextClick() {
      this.click = new Promise((resolve) =>
        addEventListener('pointerup', ({ timeStamp }) => resolve(settled().then((now) => now - timeStamp)), { once: true }),
      );
    },

    // The script of each frame: the wheel's handler, and every element's update, also those for replies.
    async timeFrames(wheels) {
      let spent = 0;
      let base = customElements.get('tfdbg-timeline-canvas').prototype;
      while (!Object.hasOwn(base, 'performUpdate')) base = Object.getPrototypeOf(base);
      const plainUpdate = base.performUpdate;
      const timed = (work) => {
        const began = performance.now();
        work();
        spent += performance.now() - began;
      };
      base.performUpdate = function () {
        timed(() => plainUpdate.call(this));
      };
      const canvas = timeline();
      const { left, top, width } = canvas.getBoundingClientRect();
      const frames = [];
      for (const [share, deltaX, deltaY] of wheels) {
        const where = { clientX: left + share * width, clientY: top + 60 };
        timed(() => canvas.dispatchEvent(new WheelEvent('wheel', { ...where, deltaX, deltaY, cancelable: true })));
        await nextFrame();
        frames.push(spent);
        spent = 0;
      }
      base.performUpdate = plainUpdate;
      return frames;
    },
    settled,
  };
}
