import type { EventRow, Finding, RunSummary } from '../api/types';

// The server's sentences are English, with English digit groups. The numbers beside them match.
const exact = new Intl.NumberFormat('en-US');
const rounded = new Intl.NumberFormat('en-US', { notation: 'compact' });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const clock = new Intl.DateTimeFormat(undefined, {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
  hourCycle: 'h23',
});

export function formatCount(count: number): string {
  return exact.format(count);
}

/** At most five characters, for narrow columns. */
export function formatShortCount(count: number): string {
  return count < 10_000 ? exact.format(count) : rounded.format(count);
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Marks a count of a run's events that is not final yet. */
export function soFar(run: RunSummary): string {
  return run.state === 'reading' || run.running || run.unfinished ? ' so far' : '';
}

/** Marks a count of alerts or repeats that leaves out the steps which `tfdbg.record` did not keep. */
export function inKeptSteps(run: RunSummary | undefined): string {
  return run?.windowed || run?.excerpt ? ' in the kept steps' : '';
}

export function formatProgress(run: RunSummary): string {
  return `${Math.min(99, Math.floor(run.progress * 100))}%`;
}

export function formatTime(epochSeconds: number): string {
  const date = new Date(epochSeconds * 1000);
  return Number.isNaN(date.getTime()) ? 'unknown time' : dateAndTime.format(date);
}

export function formatClock(epochSeconds: number): string {
  const date = new Date(epochSeconds * 1000);
  return Number.isNaN(date.getTime()) ? 'unknown' : clock.format(date);
}

export function baseName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

interface Location {
  file: string | null;
  line: number | null;
  cell?: number | null;
}

/** Such as "train.py:41", or in a notebook "Cell 7, line 3". */
export function formatLocation({ file, line, cell = null }: Location): string | undefined {
  if (cell !== null) return line === null ? `Cell ${cell}` : `Cell ${cell}, line ${line}`;
  if (file === null) return undefined;
  return line === null ? baseName(file) : `${baseName(file)}:${line}`;
}

/** A cell's path is a hash, which tells the user nothing. */
export function shownPath({ file, cell = null }: Omit<Location, 'line'>): string {
  return cell === null ? (file ?? '') : '';
}

export function formatSteps({ step, last_step }: Pick<Finding, 'step' | 'last_step'>): string | undefined {
  if (step === null) return undefined;
  if (last_step === null || last_step === step) return `step ${formatCount(step)}`;
  return `steps ${formatCount(step)}–${formatCount(last_step)}`;
}

export function opTitle({ op_type }: { op_type: string | null }): string {
  return op_type ?? 'Unknown op';
}

/** An op's name, unless it only repeats its type, as TensorFlow's default names do. */
export function opName({ op_type, op_name }: { op_type: string | null; op_name: string | null }): string {
  return op_name?.toLowerCase() === op_type?.toLowerCase() ? '' : (op_name ?? '');
}

const BRINGS_DATA_IN = /^(Placeholder|OptionalGetValue|(MultiDevice)?IteratorGetNext)/;

/** Data that an eager program was given has no op at all, and the op that fetches a batch is none that the user wrote. */
export function isInput({ op_type, phase }: Finding): boolean {
  return phase === 'input' && (op_type === null || BRINGS_DATA_IN.test(op_type));
}

export function findingTitle(finding: Finding): string {
  if (isInput(finding)) return 'Input';
  // In an eager program, no op makes the Inf that Python hands over.
  return finding.op_type === null && finding.cause === 'deliberate_infinity' ? 'Constant' : opTitle(finding);
}

/** What to write after an event's title: a graph op has a name, and the others say what they are. */
export function eventSubtitle(event: EventRow, place: string | null = null): string {
  const kind = event.is_call ? 'function call' : 'eager op';
  if (event.kind !== 'execution') return opName(event) || (place ?? '');
  return place ? `${kind} at ${place}` : kind;
}

export function eventCount(run: RunSummary | undefined): number {
  return run ? run.traces + run.executions : 0;
}
