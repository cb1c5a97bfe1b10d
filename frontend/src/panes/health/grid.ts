// What the heatmap draws, made from either of the server's two replies.
import type { HealthMap, Layer, Layers, Series, SignalRow } from '../../api/types';
import { formatValue } from '../../lib/range';
import { HARMLESS, lookOf } from '../../lib/states';
import { formatCount } from '../../lib/format';
import type { Steps } from './columns';

const ORDINARY_GROWTH = 0.3; // In powers of ten. Healthy layers double too.
export const MOSTLY = 0.9; // Of a layer's units. Half of a healthy ReLU's may be idle.

export type Mark = 'stuck' | 'high' | 'low';

export interface GridRow {
  label: string;
  /** What tells it from the other rows of its layer. */
  part?: string;
  own: Series;
  other?: Series | null;
  summary: string;
  /** The column that a click on its name means. */
  telling?: number;
  marksAt?: (column: number) => Mark[];
  describe: (column: number) => string[];
}

export interface Grid {
  steps: Steps[];
  total: number;
  /** The rows from `begin` on. The others have not been fetched. */
  begin: number;
  rows: GridRow[];
  overview: Series[];
  /** The theme's list of colours, and where a value lies in it, from 0 to 1. Zero may have a mark instead. */
  ramp: string;
  shade: (value: number) => number | 'zero';
}

export interface Wording {
  /** Comes before a value. */
  lead?: string;
  /** The title of the run that it is compared with. */
  otherRun?: string;
}

export function stepsOf({ first_steps, last_steps }: HealthMap | Layers): Steps[] {
  return first_steps.map((first_step, i) => ({ first_step, last_step: last_steps[i] ?? first_step }));
}

export function healthGrid(map: HealthMap, wording: Wording): Grid {
  const { total, begin, overview, low, high } = map;
  return {
    steps: stepsOf(map),
    total,
    begin,
    rows: map.rows.map((row) => signalRow(row, wording)),
    overview,
    ramp: 'size-ramp',
    shade: (value) => (value === 0 ? 'zero' : (Math.log10(value) - low) / (high - low)),
  };
}

export function signalRow(row: SignalRow, { lead = '', otherRun }: Wording): GridRow {
  const { own, other, dead, saturated, least, most, dtype } = row;
  const marksAt = (column: number) => {
    const peak = own.peak[column] ?? 0;
    const marks: (Mark | false)[] = [
      Math.max(dead?.[column] ?? 0, saturated?.[column] ?? 0) >= MOSTLY && 'stuck',
      peak >= (most ?? Infinity) && 'high',
      peak > 0 && peak < (least ?? 0) && 'low',
    ];
    return marks.filter((mark) => mark !== false);
  };
  return {
    label: row.layer,
    part: row.name,
    own,
    other,
    summary: describeEnd(own),
    marksAt,
    describe: (column) => [
      describeCell(own, column, lead),
      describeShare(dead?.[column], 'dead'),
      describeShare(saturated?.[column], 'saturated'),
      marksAt(column).includes('high') ? `near the largest ${dtype}` : '',
      marksAt(column).includes('low') ? `near the smallest ${dtype}` : '',
      other && otherRun ? `in ${otherRun}: ${describeCell(other, column)}` : '',
    ],
  };
}

/** Its last value, unless only NaN or Inf came after that. */
function describeEnd({ peak, states }: Series): string {
  const column = peak.findLastIndex((value, i) => value !== null || states[i]);
  const value = peak[column];
  return value === undefined ? '' : value === null ? 'NaN or Inf' : formatValue(value, 3);
}

function describeCell({ peak, states }: Series, column: number, lead = ''): string {
  const [value = null, state] = [peak[column], states[column]];
  const bad = state === HARMLESS ? 'a harmless NaN or Inf' : state ? lookOf(state).label : '';
  return [value === null ? '' : lead + formatValue(value, 5), bad].filter(Boolean).join(', and ') || 'not measured';
}

function describeShare(share: number | null | undefined, word: string): string {
  const percent = Math.floor((share ?? 0) * 100);
  return percent ? `${percent}% ${word}` : '';
}

/** In powers of ten: where the colour is strongest. */
export function fullGrowth({ layers }: Layers): number {
  return Math.max(3, Math.ceil(Math.max(...layers.map(({ growth }) => Math.max(...growth.map((each) => each ?? 0))))));
}

export function formatGrowth(decades: number): string {
  return `×${formatValue(10 ** Math.min(decades, 308), decades < 1 ? 2 : 1)}`;
}

export function growthGrid(layers: Layers): Grid {
  const full = fullGrowth(layers);
  return {
    steps: stepsOf(layers),
    total: layers.layers.length,
    begin: 0,
    rows: layers.layers.map((layer) => growthRow(layer, layers.first_steps)),
    overview: [],
    ramp: 'growth-ramp',
    // The root makes the beginning visible, which is what matters.
    shade: (decades) => Math.sqrt(Math.max(0, decades - ORDINARY_GROWTH) / full),
  };
}

function growthRow({ name, phase, growth, states, growth_began }: Layer, firstSteps: number[]): GridRow {
  const bad = states.findIndex((state) => state > HARMLESS);
  const grew = growth_began !== null && (bad < 0 || growth_began < bad);
  const telling = grew ? growth_began : bad < 0 ? undefined : bad;
  const calm = states.includes(HARMLESS) ? 'harmless' : '';
  return {
    label: phase === 'backward' ? `${name} ∇` : phase === 'update' ? `${name}, update` : name,
    own: { peak: growth, states },
    summary: telling === undefined ? calm : `${grew ? 'rose' : 'bad'} at ${formatCount(firstSteps[telling] ?? 0)}`,
    telling,
    describe: (column) => {
      const [decades = null, state] = [growth[column], states[column]];
      return [decades === null ? '' : formatGrowth(decades), state ? lookOf(state).label : ''];
    },
  };
}
