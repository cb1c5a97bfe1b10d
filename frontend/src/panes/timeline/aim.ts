import { api } from '../../api/client';
import type { Located } from '../../api/types';

type Params = Parameters<typeof api.pick>[0];

/** Has the server find the event under the pointer before the click comes, which saves the click a round trip. */
export class Aim {
  private asked?: { key: string; answer: Promise<Located> };
  private isWaiting = false;
  private next?: [Params, string];

  /** While the pointer moves, one request runs at a time, and only the newest waits. */
  hover(params: Params, revision: string): void {
    if (this.isWaiting) this.next = [params, revision];
    else void this.pick(params, revision);
  }

  pick(params: Params, revision: string): Promise<Located> {
    const key = JSON.stringify([params, revision]);
    this.next = undefined;
    if (this.asked?.key !== key) {
      const asked = (this.asked = { key, answer: api.pick(params) });
      this.isWaiting = true;
      void Promise.allSettled([asked.answer]).then(([{ status }]) => {
        if (this.asked !== asked) return;
        this.isWaiting = false;
        if (status === 'rejected') this.asked = undefined;
        if (this.next) this.hover(...this.next);
      });
    }
    return this.asked.answer;
  }
}
