import { api, asError } from '../api/client';
import type { Overview } from '../api/types';
import type { Store } from './store';

const FIRST_MS = 40;
const READING_MS = 300;
const GROWING_MS = 1000;
const WAITING_MS = 2000;
const QUIET_MS = 5000;

/** How long to wait before asking again. `overview` is missing while the server is lost. */
export function pollDelayMs(overview: Overview | undefined): number {
  if (!overview) return WAITING_MS;
  if (overview.searching || overview.runs.some((run) => run.state === 'reading')) return READING_MS;
  if (overview.runs.some((run) => run.running)) return GROWING_MS;
  return overview.runs.length ? QUIET_MS : WAITING_MS;
}

/** Keeps the store's overview fresh while the page is visible. Every other request follows from it. */
export class Poller {
  private timer?: number;
  private running?: AbortController;
  /** An indexed run is ready in a moment, so the first polls of one that is being read come sooner. */
  private readingMs = FIRST_MS;

  constructor(
    private readonly store: Store,
    private readonly isVisible: () => boolean,
  ) {}

  /** Polls at once and goes on from there. On a hidden page it stops the polling. */
  pollNow({ refresh = false } = {}): void {
    clearTimeout(this.timer);
    this.running?.abort();
    if (this.isVisible()) void this.poll(refresh);
  }

  private async poll(refresh: boolean): Promise<void> {
    const { signal } = (this.running = new AbortController());
    const [outcome] = await Promise.allSettled([api.overview(refresh ? { refresh: 1 } : {}, signal)]);
    if (signal.aborted) return;

    const overview = outcome.status === 'fulfilled' ? outcome.value : undefined;
    const usualMs = pollDelayMs(overview);
    const delayMs = usualMs === READING_MS ? this.readingMs : usualMs;
    this.readingMs = usualMs === READING_MS ? Math.min(1.25 * this.readingMs, READING_MS) : FIRST_MS;
    // A refresh only wakes the server's reader. What it finds comes with the next answer.
    this.timer = setTimeout(() => this.pollNow(), refresh ? READING_MS : delayMs);
    if (outcome.status === 'fulfilled') this.store.receiveOverview(outcome.value);
    else this.store.loseServer(asError(outcome.reason));
  }
}
