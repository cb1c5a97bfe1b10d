// What `sharing/report.py` embeds in the file.
import { api, RefusedError, type SourceFile } from '../api/client';
import type { EventDetail, Finding, HealthMap, Layers, RunDiagnosis, TensorHistory, Trainings } from '../api/types';

export interface ReportedRun {
  summary: RunDiagnosis;
  // By ref. A long list of findings may have no room for the last ones.
  events: Partial<Record<string, EventDetail>>;
  histories: Partial<Record<string, TensorHistory>>;
  /** By sheet. */
  layers: Partial<Record<string, Layers>>;
  trainings: Trainings;
  /** By training and measure, each with all its rows. */
  health: Partial<Record<string, HealthMap>>;
  files: [path: string, index: number][];
  /** By file index. */
  sources: Partial<Record<string, SourceFile>>;
}

export interface Report {
  written_by: string;
  has_source: boolean;
  has_values: boolean;
  is_anonymous: boolean;
  runs: ReportedRun[];
}

/** Each distinct object is a row of `objects`: the number of its keys in `keys`, then its values. */
export interface Table {
  keys: string[][];
  objects: [number, ...unknown[]][];
}

/** A value `{"": n}` stands for the nth object, which is always an earlier one. The last is the whole. */
export function expand({ keys, objects }: Table): unknown {
  const built: unknown[] = [];
  const resolve = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolve);
    return value !== null && typeof value === 'object' ? built[(value as { '': number })['']] : value;
  };
  for (const [shape, ...values] of objects) {
    built.push(Object.fromEntries((keys[shape] ?? []).map((key, position) => [key, resolve(values[position])])));
  }
  return built.at(-1);
}

export function hasEvidence({ events }: ReportedRun, { ref, path }: Finding): boolean {
  return [ref, ...path.map((step) => step.ref)].every((each) => events[each]);
}

/** The panes ask as they do in TensorBoard. */
export function answerFrom({ runs }: Report): void {
  const named = (name: string) => runs.find(({ summary }) => summary.run.name === name);
  const given = <Answer>(answer?: Answer) =>
    answer ? Promise.resolve(answer) : Promise.reject(new RefusedError('This report does not hold that.'));
  Object.assign(api, Object.fromEntries(Object.keys(api).map((route) => [route, () => given()])));
  api.diagnosis = ({ run }) => given(named(run)?.summary);
  api.event = ({ run, ref }) => given(named(run)?.events[ref]);
  api.history = ({ run, ref }) => given(named(run)?.histories[ref]);
  api.layers = ({ run, sheet }) => given(named(run)?.layers[sheet]);
  api.trainings = ({ run }) => given(named(run)?.trainings);
  api.health = ({ run, training, measure }) => given(named(run)?.health[`${training} ${measure}`]);
}
