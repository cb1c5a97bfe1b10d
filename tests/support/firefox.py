"""A headless Firefox. Playwright needs a later one than distributions ship, so Mozilla's own driver runs it."""

import os
import shutil

from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette

from .tensorboard_process import wait_until

EXECUTABLE = os.environ.get("TFDBG_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
# The driver turns off updates, telemetry and the like. With no DNS, whatever is left cannot leave the machine.
_OFFLINE = {"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0}
_WITHIN = """
const within = (root) => [...(root.shadowRoot?.children ?? []), ...root.children]
  .flatMap((child) => [child, ...within(child)]);
const textOf = (node) => node.nodeType === Node.TEXT_NODE ? node.data
  : node.localName === 'style' ? '' : [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes].map(textOf).join('');
const [selectors, text] = arguments;
const narrow = (roots, selector) => roots.flatMap(within).filter((one) => one.matches(selector));
return selectors.reduce(narrow, [document]).find((one) => one.checkVisibility() && textOf(one).includes(text));
"""


class Firefox:
    def __init__(self, folder):
        """`folder` is for its profile and its log."""
        self.driver = Marionette(
            app="fxdesktop",
            bin=EXECUTABLE,
            port=0,
            headless=True,
            prefs={**_OFFLINE, "devtools.console.stdout.content": True, "gfx.webrender.software": True},
            workspace=str(folder),
            gecko_log=str(folder / "firefox.log"),
        )
        self._log = folder / "firefox.log"
        self.driver.start_session()
        self.driver.set_window_rect(width=1280, height=886)  # Which leaves 800 for the page.

    def find(self, *selectors, text=""):
        """Waits for a visible element with that text. Each selector looks within the last, into shadow roots too."""
        return wait_until(lambda: self.driver.execute_script(_WITHIN, [selectors, text]))

    def click(self, *selectors, text=""):
        """Again if the element was drawn anew, or covered, in the meantime."""

        def clicked():
            try:
                self.find(*selectors, text=text).click()
            except MarionetteException:
                return False
            return True

        wait_until(clicked)

    def errors_from(self, url):
        """Those that were logged or not caught."""
        lines = self._log.read_text(errors="replace").splitlines()
        return [line for line in lines if "error" in line.lower() and url in line]

    def quit(self):
        self.driver.cleanup()
