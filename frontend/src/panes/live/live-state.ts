import type { ReactiveController, ReactiveControllerHost } from 'lit';
import { api, asError } from '../../api/client';
import type { LiveStatus } from '../../api/types';
import { isVisible } from '../../host/visibility';
import type { Command, Stride } from './commands';

const EXPECTING_MS = 250;
const LISTENING_MS = 1000;
const QUIET_MS = 30_000;
/** A key that is held down repeats faster than a program steps. */
const MOST_WAITING_STEPS = 3;

function pollDelayMs(status: LiveStatus | undefined): number {
  if (status && !status.receiver) return QUIET_MS;
  const stepping = status?.receiver?.stepping;
  const mayStop = stepping && (stepping.pausing || stepping.until !== null || stepping.breakpoints.length > 0);
  return mayStop && !stepping.stops.length ? EXPECTING_MS : LISTENING_MS;
}

/** The receiver's state. All of it lives in the server, so a reload, or a second page, shows the same. */
export class LiveState implements ReactiveController {
  status?: LiveStatus;
  /** Why the last command was not followed. */
  refusal?: string;
  private timer?: number;
  private asking?: AbortController;
  private commands = Promise.resolve();
  private unsent = 0;

  constructor(private readonly host: ReactiveControllerHost) {
    host.addController(this);
  }

  hostConnected(): void {
    void this.poll();
  }

  hostDisconnected(): void {
    this.stopPolling();
  }

  /** True if it was followed. */
  send(command: Command): Promise<boolean> {
    return this.enqueue(() => command);
  }

  /** Steps from wherever the steps before it have led. A program that has yet to stop there is left alone. */
  step(to: Stride, run: string | null): void {
    if (this.unsent >= MOST_WAITING_STEPS) return;
    void this.enqueue(() => {
      const stop = this.status?.receiver?.stepping?.stops.find((each) => each.run === run);
      return stop && { action: 'step', to, stop: stop.id };
    });
  }

  /** Commands go one at a time, in order. */
  private enqueue(next: () => Command | undefined): Promise<boolean> {
    this.stopPolling();
    this.unsent++;
    const sent = this.commands.then(async () => {
      const command = next();
      const isFollowed = command !== undefined && (await this.post(command));
      if (--this.unsent === 0) this.pollLater();
      this.host.requestUpdate();
      return isFollowed;
    });
    this.commands = sent.then(() => undefined);
    return sent;
  }

  private async post(command: Command): Promise<boolean> {
    const [outcome] = await Promise.allSettled([api.liveCommand(command)]);
    this.refusal = outcome.status === 'rejected' ? asError(outcome.reason).message : undefined;
    if (outcome.status === 'fulfilled') this.status = outcome.value;
    return outcome.status === 'fulfilled';
  }

  private async poll(): Promise<void> {
    const { signal } = (this.asking = new AbortController());
    // The page says itself when the server is lost.
    const status = isVisible() ? await api.liveStatus({}, signal).catch(() => undefined) : this.status;
    if (signal.aborted) return;
    this.status = status;
    this.pollLater();
    this.host.requestUpdate();
  }

  private pollLater(): void {
    this.timer = setTimeout(() => void this.poll(), pollDelayMs(this.status));
  }

  private stopPolling(): void {
    clearTimeout(this.timer);
    this.asking?.abort();
  }
}
