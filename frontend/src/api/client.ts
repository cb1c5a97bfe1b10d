import type * as Reply from './types';

/** Debugger V2's `source_files/file`. `lines` is empty when the text was not recorded. */
export interface SourceFile {
  host_name: string;
  file_path: string;
  lines: string[];
}

/** As the user typed it. */
export type EventFilter = Partial<Record<'text' | 'type' | 'step' | 'device' | 'line' | 'kind' | 'bad', string>>;

export interface Range {
  begin: number;
  end: number;
}

export type AlertSort = 'role' | 'first' | 'tensor' | 'device' | 'nan' | 'neg_inf' | 'pos_inf' | 'events';

/** Two axes of a tensor, through the element `at`. An axis of -1 stands for none. */
export interface Plane {
  tensor: string;
  at: string;
  row_axis: number;
  column_axis: number;
}

/** The run to compare with. The server ignores its revision, which is there so that the page asks again. */
export interface Against {
  against: string;
  revision: number;
}

interface Ref {
  ref: string;
}

/** The server understood the request and refused it, so asking again will not help. */
export class RefusedError extends Error {}

const TIMEOUT_MS = 30_000;

/** The frame's base URL is the plugin's folder, so a relative URL works under any prefix or proxy. */
export function urlOf(route: string, params: object): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  return `${route}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()}`;
}

async function get<Answer>(route: string, params: object, signal?: AbortSignal, init?: RequestInit): Promise<Answer> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(urlOf(route, params), {
    ...init,
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }).catch((cause: unknown) => {
    throw new Error('TensorBoard does not answer.', { cause });
  });
  if (response.ok) return (await response.json()) as Answer;

  const failure = (await response.json().catch(() => null)) as Partial<Reply.Failure> | null;
  if (failure?.error && response.status < 500) throw new RefusedError(failure.error);
  throw new Error(failure?.error ?? `TensorBoard answered with HTTP status ${response.status}.`);
}

type Route<Params, Answer> = (params: Params, signal?: AbortSignal) => Promise<Answer>;

function route<Params extends object, Answer>(path: string): Route<Params, Answer> {
  return (params, signal) => get<Answer>(path, params, signal);
}

function view<Params extends object, Answer>(name: string): Route<Params & { run: string }, Answer> {
  return route(`views/${name}`);
}

export const api = {
  overview: route<{ refresh?: 1 }, Reply.Overview>('overview'),
  diagnosis: route<{ run: string }, Reply.RunDiagnosis>('diagnosis'),
  event: route<{ run: string; ref: string }, Reply.EventDetail>('event'),
  alert: route<{ run: string; position: number }, Reply.AlertAt>('alert'),
  sourceFile: route<{ run: string; index: number }, SourceFile>('source_files/file'),
  liveStatus: route<object, Reply.LiveStatus>('live/status'),
  liveCommand: (command: object) =>
    get<Reply.LiveStatus>('live/command', {}, undefined, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(command),
    }),

  tracks: view<Range & { bucket: number }, Reply.Tracks>('tracks'),
  pick: view<Range & { near?: number; lane?: string }, Reply.Located>('pick'),
  locate: view<Ref, Reply.Located>('locate'),
  step: view<{ step: number; ref?: string }, Reply.Located>('step'),
  nearest: view<{ step: number; ref?: string; maker?: number; direction?: number }, Reply.Located>('nearest'),
  rows: view<EventFilter & Range, Reply.Rows>('rows'),
  rowOf: view<EventFilter & Ref & { reach: number }, Reply.RowOf>('row_of'),
  facets: view<object, Reply.Facets>('facets'),
  alerts: view<Range & { tensor: string; device: string; sort: AlertSort; descending: number }, Reply.AlertTable>(
    'alerts',
  ),
  neighbourhood: view<Ref & { finding?: number; opened: string }, Reply.Neighbourhood>('neighbourhood'),
  jumps: view<Ref, Reply.Jumps>('jumps'),
  history: view<Ref, Reply.TensorHistory>('history'),
  layers: view<{ sheet: number }, Reply.Layers>('layers'),
  trainings: view<object, Reply.Trainings>('trainings'),
  health: view<Range & Partial<Against> & { training: number; measure: string }, Reply.HealthMap>('health'),
  signal: view<{ training: number; signal: number; step: number }, Reply.Located | null>('signal'),
  comparison: view<Against, Reply.ComparedRuns>('comparison'),
  tensors: view<Ref, Reply.KeptTensors>('tensors'),
  tensor: view<{ tensor: string }, Reply.TensorSummary>('tensor'),
  heatmap: view<Plane, Reply.Heatmap>('heatmap'),
  cells: view<Plane & Record<'row' | 'rows' | 'column' | 'columns', number>, Reply.Cells>('cells'),
  badElement: view<{ tensor: string; at: string; backwards: number }, Reply.BadElement>('bad_element'),
  files: view<object, Reply.SourceFiles>('files'),
  lineMarks: view<Ref & { file: number }, Reply.LineMarks>('line_marks'),
  lineOps: view<Ref & { file: number; line: number }, Reply.Rows>('line_ops'),
};

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
