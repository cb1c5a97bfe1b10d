import { asError, RefusedError } from '../api/client';
import { expectAnswer } from './arrivals';

/** Tells a resource when to ask again with unchanged parameters. */
export interface Freshness {
  /** Changes when the run is another, even one of the same name. */
  run: string;
  /** Changes when the answer may have changed. */
  revision: string;
  /** Changes each time the server is heard from, which is when a failed request is worth another try. */
  contact: number;
}

interface Request<Params> extends Freshness {
  params: Params;
  key: string;
}

/**
 * The answer of one route, kept up to date with changing parameters.
 *
 * One request runs at a time and only the newest waits. So replies cannot overtake each other, and a drag neither
 * floods the server nor starves the screen. A change of run drops everything at once.
 */
export class Resource<Params extends { run: string }, Value> {
  private wanted?: Request<Params>;
  private answered?: Request<Params>;
  private running?: AbortController;
  private loaded?: { key: string; params: Params; value: Value };
  private failure?: Error;

  constructor(
    private readonly load: (params: Params, signal: AbortSignal) => Promise<Value>,
    private readonly onChange: () => void,
    /** Whether a value can no longer change, however the run grows. */
    private readonly isFinal: (value: Value) => boolean = () => false,
  ) {}

  /** The last answer about this run, perhaps to earlier parameters. Showing it avoids a flicker. */
  get latest(): Value | undefined {
    return this.loaded?.value;
  }

  /** What `latest` is the answer to. */
  get latestParams(): Params | undefined {
    return this.loaded?.params;
  }

  /** The last answer, if it is to the wanted parameters. */
  get current(): Value | undefined {
    return this.loaded?.key === this.wanted?.key ? this.latest : undefined;
  }

  get error(): Error | undefined {
    return this.answered?.key === this.wanted?.key ? this.failure : undefined;
  }

  /** Whether the server refuses these parameters, at this very revision. */
  get isRefused(): boolean {
    return this.error instanceof RefusedError && this.answered?.revision === this.wanted?.revision;
  }

  /** Cheap to call on every render: it asks the server only if something has changed. */
  want(params: Params | undefined, freshness: Freshness): void {
    if (params?.run !== this.wanted?.params.run || (params && freshness.run !== this.wanted?.run)) {
      this.running?.abort();
      this.running = this.answered = this.loaded = this.failure = undefined;
    }
    this.wanted = params && { ...freshness, params, key: JSON.stringify(params) };
    this.startIfNeeded();
  }

  private startIfNeeded(): void {
    if (this.wanted && !this.running && this.isOutOfDate(this.wanted)) void this.run(this.wanted);
  }

  private isOutOfDate(wanted: Request<Params>): boolean {
    if (this.answered?.key !== wanted.key) return true;
    if (this.failure && !(this.failure instanceof RefusedError)) return this.answered.contact !== wanted.contact;
    if (this.current !== undefined && this.isFinal(this.current)) return false;
    return this.answered.revision !== wanted.revision;
  }

  private async run(request: Request<Params>): Promise<void> {
    const { signal } = (this.running = new AbortController());
    const arrive = expectAnswer();
    const [outcome] = await Promise.allSettled([this.load(request.params, signal)]);
    if (signal.aborted) {
      arrive();
      return;
    }

    if (outcome.status === 'fulfilled') this.loaded = { ...request, value: outcome.value };
    this.failure = outcome.status === 'rejected' ? asError(outcome.reason) : undefined;
    this.answered = request;
    this.running = undefined;
    arrive(this.onChange);
    this.startIfNeeded();
  }
}
