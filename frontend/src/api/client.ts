import type { AlertAt, EventDetail, Events, Failure, Overview, RunDiagnosis, Timeline } from './types';

/** The kinds of event that have an index, and so a list and a timeline. */
export type ListKind = 'execution' | 'trace';

/** Debugger V2's `source_files/file`. `lines` is empty when the text was not recorded. */
export interface SourceFile {
  host_name: string;
  file_path: string;
  lines: string[];
}

export interface EventRange {
  run: string;
  kind: ListKind;
  begin: number;
  end: number;
}

/** The server understood the request and refused it, so asking again will not help. */
export class RefusedError extends Error {}

const TIMEOUT_MS = 30_000;

async function get<Reply>(route: string, params: object, signal?: AbortSignal): Promise<Reply> {
  const query = new URLSearchParams(Object.entries(params).map(([name, value]) => [name, String(value)]));
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  // The frame's base URL is the plugin's folder, so a relative URL works under any prefix or proxy.
  const response = await fetch(`${route}?${query.toString()}`, {
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }).catch((cause: unknown) => {
    throw new Error('TensorBoard does not answer.', { cause });
  });
  if (response.ok) return (await response.json()) as Reply;

  const failure = (await response.json().catch(() => null)) as Partial<Failure> | null;
  if (failure?.error && response.status < 500) throw new RefusedError(failure.error);
  throw new Error(failure?.error ?? `TensorBoard answered with HTTP status ${response.status}.`);
}

type Route<Params, Reply> = (params: Params, signal?: AbortSignal) => Promise<Reply>;

function route<Params extends object, Reply>(path: string): Route<Params, Reply> {
  return (params, signal) => get<Reply>(path, params, signal);
}

export const api = {
  overview: route<{ refresh?: 1 }, Overview>('overview'),
  diagnosis: route<{ run: string }, RunDiagnosis>('diagnosis'),
  timeline: route<EventRange & { buckets: number }, Timeline>('timeline'),
  events: route<EventRange, Events>('events'),
  event: route<{ run: string; ref: string }, EventDetail>('event'),
  alert: route<{ run: string; position: number }, AlertAt>('alert'),
  sourceFile: route<{ run: string; index: number }, SourceFile>('source_files/file'),
};

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
