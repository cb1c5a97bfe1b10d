import { api, asError, type Against, type EventFilter, type Range } from '../api/client';
import type {
  ComparedRuns,
  Diagnosis,
  EventDetail,
  Finding,
  Located,
  Overview,
  RunSummary,
  StackFrame,
  Symptom,
} from '../api/types';
import { eventCount, formatCount } from '../lib/format';
import { symptomKey } from '../lib/symptoms';
import { identityOf, NewRuns } from './new-runs';
import {
  FILTER_KEYS,
  formatZoom,
  HEALTH_KEYS,
  parseLine,
  parseZoom,
  samePlace,
  SELECTION_KEYS,
  type Line,
  type Place,
  type Settings,
  type View,
} from './place';
import { Resource, type Freshness } from './resource';

/** Something that a key asks of whichever pane can do it. */
export type Command =
  | 'search'
  | 'go-to-step'
  | 'pick-run'
  | 'copy-link'
  | 'help'
  | 'zoom-in'
  | 'zoom-out'
  | 'zoom-all'
  | 'pan-left'
  | 'pan-right';

export interface SourceLine {
  fileIndex: number;
  file: string;
  cell: number | null;
  line: number;
}

const HINT_MS = 5000;

/** Where to start in a run that has no harmful finding. */
async function firstRef({ run, hasAlerts }: { run: string; hasAlerts: boolean }, signal: AbortSignal) {
  if (hasAlerts) return (await api.alert({ run, position: 0 }, signal)).ref;
  const firstStep = api.step({ run, step: 0 }, signal);
  return (await firstStep.catch(() => api.pick({ run, begin: 0, end: 1 }, signal))).ref;
}

/** Names a finding in a way that survives the growth of its run, which its position does not. */
export function findingKey(finding: Finding): string {
  return `${finding.cause}.${finding.ref}`;
}

function cleared(keys: readonly (keyof Place)[]): Place {
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}

function withoutEmpty(fields: EventFilter | Settings): Place {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, value || undefined]));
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
  /** A passing remark on the last action. */
  hint?: string;
  /** The open view has all the room. */
  isEnlarged = false;
  /** It holds only a few events, so a step or a cell leads to none. */
  isReport = false;
  /** Has the server look for new runs and bytes at once. */
  refresh: () => void = () => undefined;

  private readonly listeners = new Set<() => void>();
  private readonly onAnswer = () => this.update();
  private readonly diagnosisReply = new Resource(api.diagnosis, this.onAnswer);
  private readonly firstRef = new Resource(firstRef, this.onAnswer, () => true);
  private readonly detailReply = new Resource(api.event, this.onAnswer);
  private readonly comparisonReply = new Resource(api.comparison, this.onAnswer);
  private readonly arrivals = new NewRuns();
  private seeking?: AbortController;
  private pendingCommand?: Command;
  private hintTimer?: number;
  private chosenLine?: SourceLine;
  private lastRun?: RunSummary;
  private contacts = 0;
  private reconnections = 0;

  constructor(
    private chosen: Place,
    private readonly savePlace: (place: Place, stop: boolean) => void,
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

  /** Those that the user should be told of, the newest first. */
  get newRuns(): RunSummary[] {
    return this.run ? this.arrivals.after(this.run, this.overview?.runs ?? []) : [];
  }

  get freshness(): Freshness {
    const { run } = this;
    // Revisions are counted afresh by a restarted server.
    const revision = [this.reconnections, run?.state, run?.revision].join();
    return { run: identityOf(run), revision, contact: this.contacts };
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

  get firstHarm(): Finding | undefined {
    return this.diagnosis?.findings.find((each) => each.harmful);
  }

  /** The one that the selection belongs to. Away from all, the last harmful one that was shown, or else the first. */
  get finding(): Finding | undefined {
    const { firstHarm, place } = this;
    const findings = this.diagnosis?.findings ?? [];
    const chosen = findings.find((each) => findingKey(each) === place.finding);
    if (place.ref === undefined) return chosen ?? firstHarm;
    // It stays until the selection has arrived, so that no other shows in between.
    const detail = this.detailReply.current;
    if (!detail && !this.detailError) return chosen ?? firstHarm;
    const own = findings[detail?.finding ?? -1];
    const isOnPath = chosen && (chosen.ref === place.ref || chosen.path.some(({ ref }) => ref === place.ref));
    if (isOnPath && (chosen.harmful || !own?.harmful)) return chosen;
    return own ?? (chosen?.harmful ? chosen : firstHarm);
  }

  /** The one that the user chose or else, away from all findings, the most important. */
  get symptom(): Symptom | undefined {
    const symptoms = this.diagnosis?.symptoms ?? [];
    return symptoms.find((each) => symptomKey(each) === this.place.symptom) ?? (this.finding ? undefined : symptoms[0]);
  }

  /** The run that the open one is compared with. */
  get against(): RunSummary | undefined {
    return this.overview?.runs.find((run) => run.name === this.place.against && run !== this.run);
  }

  /** Only once it has been read, since half a run would part from the whole. */
  get againstParams(): Against | undefined {
    const { against } = this;
    return against?.state === 'ready' ? { against: against.name, revision: against.revision } : undefined;
  }

  get compared(): ComparedRuns | undefined {
    const { latest, latestParams } = this.comparisonReply;
    return this.against && latestParams?.against === this.against.name ? latest : undefined;
  }

  get comparisonError(): Error | undefined {
    return this.comparisonReply.error;
  }

  /** Whether the selection is still what the banner tells of. */
  get isAtOpening(): boolean {
    return this.place.ref === undefined;
  }

  /** It may be one whose events were not kept. */
  get pickedStep(): number | undefined {
    const step = Number(this.place.moment);
    return Number.isInteger(step) ? step : undefined;
  }

  get selectedRef(): string | undefined {
    return this.place.ref ?? (this.subject?.ref || this.finding?.ref || this.firstRef.current);
  }

  /** The line of a cell, a symptom or a difference. It is shown instead of the frame's, since it may have no event. */
  get line(): Line | undefined {
    const { subject } = this;
    return parseLine(this.place.source) ?? (this.isAtOpening && subject?.file ? subject : undefined);
  }

  /** The selected event. It stays the previous one until the new one arrives, so that panes do not flicker. */
  get detail(): EventDetail | undefined {
    return this.detailError && !this.detailReply.current ? undefined : this.detailReply.latest;
  }

  get detailError(): Error | undefined {
    return this.detailReply.error;
  }

  get framePosition(): number | undefined {
    const { detail } = this;
    const chosen = Number(this.place.frame);
    if (detail?.event.ref === this.selectedRef && detail?.stack[chosen]) return chosen;
    return detail?.stack.length ? (detail.focus_frame ?? 0) : undefined;
  }

  get frame(): StackFrame | undefined {
    return this.framePosition === undefined ? undefined : this.detail?.stack[this.framePosition];
  }

  /** The line that the user picked in the source, to see its ops. */
  get pickedLine(): SourceLine | undefined {
    return this.chosenLine;
  }

  /** The open view. Until the user picks one, it is the path that holds the selection, or the health of a training. */
  get view(): View {
    const { finding, place, selectedRef, run } = this;
    if (run && !eventCount(run)) return 'health';
    const hasPath = finding !== undefined && finding.path.length > 0;
    if (place.view && (place.view !== 'path' || hasPath)) return place.view;
    const isOnPath = selectedRef === finding?.ref || finding?.path.some(({ ref }) => ref === selectedRef);
    if (hasPath && isOnPath) return 'path';
    return run?.trainings && !this.firstHarm && this.isAtOpening ? 'health' : 'events';
  }

  /** The health of a training needs the height, and has an axis of steps of its own. */
  get hasTimeline(): boolean {
    return this.view !== 'health' || !this.run?.trainings;
  }

  get filter(): EventFilter {
    return Object.fromEntries(FILTER_KEYS.flatMap((key) => (this.place[key] ? [[key, this.place[key]]] : [])));
  }

  /** Missing while the timeline shows the whole run, so that it grows with a live one. */
  get zoom(): Range | undefined {
    return parseZoom(this.place.zoom);
  }

  /** All that is on screen, also what was derived, so that it means the same in a logdir that has changed. */
  get placeToShare(): Place {
    const { place, run, finding, selectedRef, view } = this;
    const { symptom } = this;
    const subjects = { finding: finding && findingKey(finding), symptom: symptom && symptomKey(symptom) };
    return { ...place, run: run?.name, ...subjects, ref: this.subject ? place.ref : selectedRef, view };
  }

  setting(key: keyof Settings): string | undefined {
    return this.place[key];
  }

  /** Changes the settings that are given, and clears those that are empty. Back does not stop at the old ones. */
  amend(change: Settings): void {
    const isOfSelection = SELECTION_KEYS.some((key) => change[key]);
    const ref = isOfSelection ? this.selectedRef : this.place.ref;
    const view = this.view === 'health' ? this.view : this.place.view;
    this.choose({ ref, view, ...withoutEmpty(change) }, false);
  }

  dismissNewRuns(): void {
    this.arrivals.acknowledge(this.overview?.runs ?? []);
    this.redraw();
  }

  /** Goes to a place of any run. If the run or the event has not been read yet, it shows when it has. */
  open(place: Place): void {
    this.chosenLine = undefined;
    this.arrivals.acknowledge(this.overview?.runs ?? []);
    this.move(place, true);
  }

  selectFinding(finding: Finding | undefined): void {
    if (!finding) return;
    this.chosenLine = undefined;
    const view = this.view === 'events' || this.view === 'alerts' || !this.hasTimeline ? 'path' : this.view;
    const left = cleared(['ref', 'symptom', 'against', ...SELECTION_KEYS, ...HEALTH_KEYS]);
    this.choose({ ...left, finding: findingKey(finding), view });
  }

  selectSymptom(symptom: Symptom): void {
    this.openHealth({ symptom: symptomKey(symptom), against: undefined });
  }

  /** Goes to where the runs part. With no run, it ends the comparison. */
  compareWith(run: string | undefined): void {
    this.openHealth({ against: run });
  }

  /** Selects a cell of the health view. Called again with the event that was found for it, it makes no second stop. */
  selectCell(cell: Settings, ref?: string): void {
    const { symptom } = this;
    this.chosenLine = undefined;
    const change = { ...cleared(SELECTION_KEYS), ...cell, symptom: symptom && symptomKey(symptom) };
    this.choose({ ...change, ref: ref ?? this.selectedRef, view: 'health' }, ref === undefined);
  }

  select(ref: string, view = this.place.view): void {
    this.chosenLine = undefined;
    this.choose({ ...this.selecting(ref), view });
  }

  /** Selects an event that may lie off the open path, and lets the list change to show it. */
  reveal(ref: string, { keepLine = false, zoom = this.place.zoom } = {}): void {
    if (!keepLine) this.chosenLine = undefined;
    this.choose({ ...this.selecting(ref), zoom, view: this.place.view === 'path' ? undefined : this.place.view });
  }

  /** Selects what the server finds. Any choice that is made meanwhile wins. */
  seek<Found>(find: (run: string, signal: AbortSignal) => Promise<Found>, then: (found: Found) => void): void {
    this.seeking?.abort();
    if (!this.run) return;
    const { signal } = (this.seeking = new AbortController());
    find(this.run.name, signal).then(
      (found) => signal.aborted || then(found),
      (error: unknown) => signal.aborted || this.showHint(asError(error).message),
    );
  }

  seekAndReveal(find: (run: string, signal: AbortSignal) => Promise<Located>): void {
    this.seek(find, ({ ref }) => this.reveal(ref));
  }

  goToStep(step: number): void {
    this.seek(
      (run, signal) => api.step({ run, step, ref: this.selectedRef }, signal),
      (found) => {
        if (found.step !== step) this.showHint(this.whyNoStep(step, found.step ?? 0));
        this.reveal(found.ref, { zoom: formatZoom(found) });
      },
    );
  }

  stepThroughTime(direction: 1 | -1): void {
    const { selectedRef: ref, detail } = this;
    const step = (detail?.event.training_step ?? 0) + direction;
    if (ref === undefined || step < 0) return;
    this.seekAndReveal((run, signal) => api.nearest({ run, ref, step, direction }, signal));
  }

  stepAlert(forwards: boolean): void {
    const ref = this.selectedRef;
    if (ref === undefined) return;
    const known = this.detailReply.current;
    this.seek(
      (run, signal) => (known ? Promise.resolve(known) : api.event({ run, ref }, signal)),
      ({ next_alert, previous_alert }) => {
        const found = forwards ? next_alert : previous_alert;
        if (found) this.reveal(found);
        else this.showHint(`There is no ${forwards ? 'later' : 'earlier'} alert.`);
      },
    );
  }

  frameSelection(): void {
    const ref = this.selectedRef;
    if (ref === undefined) return;
    this.seek(
      (run, signal) => api.locate({ run, ref }, signal),
      (found) => this.choose({ zoom: formatZoom(found) }, false),
    );
  }

  /** It tells no pane, since only the timeline cares, and it calls this for every frame of a drag. */
  rememberZoom(zoom: Range | undefined): void {
    this.chosen = { ...this.place, run: this.run?.name, zoom: zoom && formatZoom(zoom) };
    this.savePlace(this.chosen, false);
  }

  /** Changes the fields that are given. An empty one is cleared. */
  setFilter(change: EventFilter): void {
    this.choose({ ...withoutEmpty(change), view: 'events' }, this.view !== 'events');
  }

  /** Lists all that pass this filter, whatever the filters were before. */
  showEvents(filter: EventFilter): void {
    this.setFilter({ ...cleared(FILTER_KEYS), ...filter });
  }

  selectFrame(position: number): void {
    this.chosenLine = undefined;
    this.amend({ frame: String(position), source: undefined });
  }

  pickLine(line: SourceLine | undefined): void {
    this.chosenLine = line;
    this.choose({}, false);
  }

  showView(view: View): void {
    this.choose({ view });
  }

  toggleEnlarged(): void {
    this.isEnlarged = !this.isEnlarged;
    this.redraw();
  }

  command(command: Command | undefined): void {
    this.pendingCommand = command;
    this.redraw();
    // One that no pane takes up must not fire when its pane appears later.
    requestAnimationFrame(() => {
      if (this.pendingCommand === command) this.pendingCommand = undefined;
    });
  }

  /** True once, for the pane that carries the command out. */
  take(command: Command): boolean {
    if (this.pendingCommand !== command) return false;
    this.pendingCommand = undefined;
    return true;
  }

  showHint(hint: string | undefined): void {
    clearTimeout(this.hintTimer);
    this.hint = hint;
    if (hint) this.hintTimer = setTimeout(() => this.showHint(undefined), HINT_MS);
    this.redraw();
  }

  /** Follows a change of address that came from outside. */
  goTo(place: Place): void {
    if (samePlace(place, this.chosen)) return;
    this.chosen = place;
    this.chosenLine = undefined;
    this.seeking?.abort();
    this.update();
  }

  receiveOverview(overview: Overview): void {
    if (this.serverError) this.reconnections++;
    this.contacts++;
    this.serverError = undefined;
    this.overview = overview;
    if (!overview.searching) this.arrivals.receive(overview.runs);
    const [before, now] = [this.lastRun, this.run];
    if (before && now && identityOf(now) !== identityOf(before) && now.start_time > before.start_time) {
      this.showHint(`This is a new run, ${now.title}.`);
      // It has taken the name of the run in which the choices were made.
      if (now.name === this.chosen.run) this.open({ run: now.name });
    }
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

  /** What the banner tells of, if that is no finding. */
  private get subject(): (Line & { ref: string }) | undefined {
    const first = this.compared?.comparison.first;
    return first ? { file: first.file, line: first.line, ref: first.b.ref } : this.symptom;
  }

  private openHealth(subject: Place): void {
    this.chosenLine = undefined;
    this.choose({ ...cleared(['ref', 'finding', ...SELECTION_KEYS, ...HEALTH_KEYS]), ...subject, view: 'health' });
  }

  /** The finding on screen is noted too, to come back to from an event that belongs to none. */
  private selecting(ref: string): Place {
    const { finding } = this;
    return {
      ref,
      finding: finding && findingKey(finding),
      symptom: undefined,
      ...(ref === this.selectedRef ? {} : cleared(SELECTION_KEYS)),
    };
  }

  /** Any choice also pins the run, so that a newer run cannot replace it under the user's hands. */
  private choose(change: Place, stop = true): void {
    this.move({ ...this.place, run: this.run?.name, ...change }, stop);
  }

  private move(place: Place, stop: boolean): void {
    const hasMoved = !samePlace(place, this.chosen);
    this.chosen = place;
    this.seeking?.abort();
    this.savePlace(place, stop && hasMoved);
    this.update();
  }

  private whyNoStep(step: number, nearest: number): string {
    const why = this.run?.windowed || this.run?.excerpt ? 'was not kept' : 'is not in this run';
    return `Step ${formatCount(step)} ${why}. This is the nearest, step ${formatCount(nearest)}.`;
  }

  /** Asks for whatever the selection now needs. Each step depends on those above it. */
  private update(): void {
    const { freshness } = this;
    this.lastRun = this.run ?? this.lastRun;
    const run = this.run?.state === 'failed' ? undefined : this.run;
    this.diagnosisReply.want(run && { run: run.name }, freshness);
    const against = run?.state === 'ready' ? this.againstParams : undefined;
    this.comparisonReply.want(run && against && { run: run.name, ...against }, freshness);
    const needsStart = run && this.diagnosis && !this.isReport && !this.finding?.ref && eventCount(run) > 0;
    this.firstRef.want(needsStart ? { run: run.name, hasAlerts: run.alerts > 0 } : undefined, freshness);

    const ref = this.selectedRef;
    this.detailReply.want(run && ref !== undefined ? { run: run.name, ref } : undefined, freshness);
    if (this.detailReply.isRefused && run?.state === 'ready' && !run.running && this.place.ref !== undefined) {
      // An old link to a run that has since been recorded again.
      this.choose({ ref: undefined, ...cleared(SELECTION_KEYS) }, false);
      return;
    }
    this.redraw();
  }
}
