import { api, type ListKind } from '../api/client';
import type { Diagnosis, EventDetail, Finding, Overview, RunSummary, StackFrame } from '../api/types';
import { samePlace, type Place, type View } from './place';
import { Resource, type Freshness } from './resource';

/** A position to turn into a ref. */
interface Position<Kind = ListKind | 'alert'> {
  run: string;
  kind: Kind;
  index: number;
}

async function refAt({ run, kind, index }: Position, signal: AbortSignal): Promise<string | undefined> {
  if (kind === 'alert') return (await api.alert({ run, position: index }, signal)).ref;
  return (await api.events({ run, kind, begin: index, end: index + 1 }, signal)).rows[0]?.ref;
}

/** Names a finding in a way that survives the growth of its run, which its position does not. */
function findingKey(finding: Finding): string {
  return `${finding.cause}.${finding.ref}`;
}

/**
 * The one selection, and the server's answers about it. Panes read the getters and call the actions.
 *
 * Only the user's choices are stored. The rest is derived, so new data never disturbs a choice.
 */
export class Store {
  overview?: Overview;
  /** Set while the server is lost. */
  serverError?: Error;

  private readonly listeners = new Set<() => void>();
  private readonly onAnswer = () => this.update();
  private readonly diagnosisReply = new Resource(api.diagnosis, this.onAnswer);
  private readonly firstRef = new Resource(refAt, this.onAnswer);
  private readonly soughtRef = new Resource(refAt, this.onAnswer);
  private readonly detailReply = new Resource(api.event, this.onAnswer);
  private sought?: Position<ListKind>;
  private chosenFrame?: { ref: string; position: number };
  private contacts = 0;
  private reconnections = 0;

  constructor(
    private chosen: Place,
    private readonly savePlace: (place: Place) => void,
  ) {}

  /** Returns a function that ends the subscription. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  get run(): RunSummary | undefined {
    const named = (name?: string | null) => this.overview?.runs.find((run) => run.name === name);
    return named(this.chosen.run) ?? named(this.overview?.default_run) ?? this.overview?.runs[0];
  }

  /** The run that the address asks for, if this logdir does not hold it. */
  get missingRun(): string | undefined {
    return this.overview?.searching || this.chosen.run === this.run?.name ? undefined : this.chosen.run;
  }

  get freshness(): Freshness {
    // Revisions are counted afresh by a restarted server, and for a run that replaces another of its name.
    const revision = [this.reconnections, this.run?.start_time, this.run?.state, this.run?.revision].join();
    return { revision, contact: this.contacts };
  }

  get diagnosis(): Diagnosis | undefined {
    return this.diagnosisReply.current?.diagnosis ?? undefined;
  }

  /** The run as it was when `diagnosis` was made. The overview can be ahead, and call it ready too early. */
  get diagnosedRun(): RunSummary | undefined {
    return this.diagnosisReply.current?.run;
  }

  get diagnosisError(): Error | undefined {
    return this.diagnosisReply.error;
  }

  /** The finding that the user chose, else the first harmful one. */
  get finding(): Finding | undefined {
    const findings = this.diagnosis?.findings ?? [];
    return findings.find((each) => findingKey(each) === this.place.finding) ?? findings.find((each) => each.harmful);
  }

  get selectedRef(): string | undefined {
    return this.place.ref ?? (this.finding?.ref || this.firstRef.current);
  }

  /** The selected event. It stays the previous one until the new one arrives, so that panes do not flicker. */
  get detail(): EventDetail | undefined {
    return this.detailError && !this.detailReply.current ? undefined : this.detailReply.latest;
  }

  get detailError(): Error | undefined {
    return this.detailReply.error;
  }

  get framePosition(): number | undefined {
    const { chosenFrame, detail } = this;
    if (chosenFrame && chosenFrame.ref === detail?.event.ref) return chosenFrame.position;
    return detail?.stack.length ? (detail.focus_frame ?? 0) : undefined;
  }

  get frame(): StackFrame | undefined {
    return this.framePosition === undefined ? undefined : this.detail?.stack[this.framePosition];
  }

  /** The open list. Until the user picks one, it is the one that holds the selection. */
  get view(): View {
    const { finding, place } = this;
    const event = this.detail?.event;
    if (place.view && (place.view !== 'path' || finding)) return place.view;
    if (finding && (!event || event.ref === finding.ref || finding.path.some(({ ref }) => ref === event.ref))) {
      return 'path';
    }
    return event?.kind === 'execution' || !this.run?.traces ? 'execution' : 'trace';
  }

  /** Where the selection lies among the events of a kind: itself, the call around it, or a trace inside it. */
  selectedIndex(kind: ListKind): number | undefined {
    if (this.sought?.kind === kind) return this.sought.index;
    const detail = this.detailReply.current;
    return (kind === 'trace' ? detail?.trace_index : detail?.execution_index) ?? undefined;
  }

  selectRun(run: string): void {
    this.move({ run });
  }

  selectFinding(finding: Finding): void {
    this.chosenFrame = undefined;
    this.choose({ finding: findingKey(finding), ref: undefined, view: 'path' });
  }

  select(ref: string, view = this.place.view): void {
    this.choose({ ref, view });
  }

  /** Selects an event that may lie off the open path, and lets the list change to show it. */
  reveal(ref: string): void {
    this.choose({ ref, view: this.place.view === 'path' ? undefined : this.place.view });
  }

  selectAt(kind: ListKind, index: number): void {
    if (!this.run) return;
    this.sought = { run: this.run.name, kind, index };
    this.update();
  }

  selectFrame(position: number): void {
    if (!this.detail) return;
    this.chosenFrame = { ref: this.detail.event.ref, position };
    this.choose({});
  }

  showView(view: View): void {
    this.choose({ view });
  }

  /** Follows a change of address that came from outside. */
  goTo(place: Place): void {
    if (samePlace(place, this.chosen)) return;
    this.chosen = place;
    this.sought = undefined;
    this.update();
  }

  receiveOverview(overview: Overview): void {
    if (this.serverError) this.reconnections++;
    this.contacts++;
    this.serverError = undefined;
    this.overview = overview;
    this.update();
  }

  loseServer(error: Error): void {
    this.serverError = error;
    this.redraw();
  }

  redraw(): void {
    for (const listener of this.listeners) listener();
  }

  /** The choices that apply to the open run. */
  private get place(): Place {
    return this.chosen.run === this.run?.name ? this.chosen : {};
  }

  /** Any choice also pins the run, so that a newer run cannot replace it under the user's hands. */
  private choose(change: Place): void {
    this.move({ ...this.place, run: this.run?.name, ...change });
  }

  private move(place: Place): void {
    this.chosen = place;
    this.sought = undefined;
    this.savePlace(place);
    this.update();
  }

  /** Where to start in a run that has no harmful finding. */
  private firstPosition(run: RunSummary): Position | undefined {
    if (!this.diagnosis || this.finding) return undefined;
    if (run.alerts) return { run: run.name, kind: 'alert', index: 0 };
    if (run.traces) return { run: run.name, kind: 'trace', index: 0 };
    return run.executions ? { run: run.name, kind: 'execution', index: 0 } : undefined;
  }

  /** Asks for whatever the selection now needs. Each step depends on those above it. */
  private update(): void {
    const { freshness } = this;
    const run = this.run?.state === 'failed' ? undefined : this.run;
    this.diagnosisReply.want(run && { run: run.name }, freshness);
    this.firstRef.want(run && this.firstPosition(run), freshness);
    this.soughtRef.want(this.sought, freshness);
    if (this.sought && this.soughtRef.current) {
      this.select(this.soughtRef.current, this.sought.kind);
      return;
    }

    const ref = this.selectedRef;
    this.detailReply.want(run && ref !== undefined ? { run: run.name, ref } : undefined, freshness);
    if (this.detailReply.isRefused && run?.state === 'ready' && this.place.ref !== undefined) {
      // An old link to a run that has since been recorded again.
      this.choose({ ref: undefined });
      return;
    }
    this.redraw();
  }
}
