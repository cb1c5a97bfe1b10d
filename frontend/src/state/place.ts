import type { EventFilter, Range } from '../api/client';

export const VIEWS = ['path', 'events', 'graph', 'health', 'tensor', 'alerts'] as const;
export type View = (typeof VIEWS)[number];

/** These belong to the selected event, and end with it. */
export const SELECTION_KEYS = ['frame', 'tensor', 'slice', 'moment', 'row', 'source'] as const;
export const HEALTH_KEYS = ['measure', 'training'] as const;
const ALERT_KEYS = ['alerts.text', 'alerts.device', 'alerts.sort', 'alerts.page'] as const;
/** What panes keep in the address, each in its own notation. */
export type Settings = Partial<
  Record<(typeof SELECTION_KEYS | typeof HEALTH_KEYS | typeof ALERT_KEYS)[number], string>
>;

/** What the user has chosen. Whatever is missing follows the data, so the page needs no click. */
export interface Place extends EventFilter, Settings {
  run?: string;
  /** The run that it is compared with. */
  against?: string;
  finding?: string;
  symptom?: string;
  ref?: string;
  view?: View;
  /** The timeline's range of events, as "begin-end". */
  zoom?: string;
}

export const FILTER_KEYS = ['text', 'type', 'step', 'device', 'line', 'kind', 'bad'] as const;
const KEYS = [
  'run',
  'against',
  'finding',
  'symptom',
  'ref',
  'view',
  'zoom',
  ...FILTER_KEYS,
  ...SELECTION_KEYS,
  ...HEALTH_KEYS,
  ...ALERT_KEYS,
] as const;
const PREFIX = 'p.tfdbg.';

export function placeInHash(hash: string): Place {
  // TensorBoard writes its hash with encodeURIComponent, where "+" is not a space.
  const params = new URLSearchParams(hash.replace(/^#/, '').replaceAll('+', '%2B'));
  const given: Partial<Record<(typeof KEYS)[number], string>> = {};
  for (const key of KEYS) given[key] = params.get(PREFIX + key) ?? undefined;
  // Links that people have kept may name as a view what is now a part of one.
  if (given.view === 'trace' || given.view === 'execution') return { ...given, view: 'events', kind: given.view };
  if (given.view === 'history') return { ...given, view: 'health', measure: 'history' };
  return { ...given, view: VIEWS.find((known) => known === given.view) };
}

/** Replaces our part of TensorBoard's hash, and leaves the rest exactly as it is. */
export function hashWithPlace(hash: string, place: Place): string {
  const theirs = hash
    .replace(/^#/, '')
    .split('&')
    .filter((part) => !part.startsWith(PREFIX));
  const ours = KEYS.flatMap((key) => {
    const value = place[key];
    return value === undefined ? [] : `${PREFIX}${key}=${encodeURIComponent(value)}`;
  });
  return `#${[...theirs, ...ours].join('&')}`;
}

export function samePlace(a: Place, b: Place): boolean {
  return KEYS.every((key) => a[key] === b[key]);
}

export function parseZoom(text: string | undefined): Range | undefined {
  const [, begin, end] = /^(\d{1,15}(?:\.\d+)?)-(\d{1,15}(?:\.\d+)?)$/.exec(text ?? '')?.map(Number) ?? [];
  return begin !== undefined && end !== undefined && begin < end ? { begin, end } : undefined;
}

export function formatZoom({ begin, end }: Range): string {
  return [begin, end].map((position) => Number(position.toFixed(2))).join('-');
}

export interface Line {
  file: string | null;
  line: number | null;
}

export function formatLine({ file, line }: Line): string | undefined {
  return file === null || line === null ? undefined : `${file}:${line}`;
}

export function parseLine(text: string | undefined): Line | undefined {
  const [, file, line] = /^(.+):(\d{1,9})$/s.exec(text ?? '') ?? [];
  return file === undefined ? undefined : { file, line: Number(line) };
}
