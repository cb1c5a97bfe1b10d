import type { Health } from '../api/types';
import { countOf, formatCount, formatShortCount } from './format';

/** A class of elements. `bad` and `finite` stand in where the recording mode does not tell finer classes apart. */
export type ElementClass = 'nan' | 'neg_inf' | 'negative' | 'zero' | 'positive' | 'pos_inf' | 'bad' | 'finite';

export interface Share {
  kind: ElementClass;
  /** Null if only the presence of such elements is known. */
  count: number | null;
}

export const CLASS_LABEL: Record<ElementClass, string> = {
  nan: 'NaN',
  neg_inf: '-Inf',
  negative: 'negative',
  zero: 'zero',
  positive: 'positive',
  pos_inf: '+Inf',
  bad: 'NaN or Inf',
  finite: 'finite',
};

export function isBad({ kind }: Share): boolean {
  return kind === 'nan' || kind === 'neg_inf' || kind === 'pos_inf' || kind === 'bad';
}

/** The classes that a tensor holds, NaN first and then along the number line. Empty if no value was recorded. */
export function sharesOf(health: Health): Share[] {
  if (health.finite === null) return [];
  const bad = (kind: Health['holds'][number]): Share => ({
    kind,
    count: health.holds.includes(kind) ? null : (health[kind] ?? 0),
  });
  const shares = [bad('nan'), bad('neg_inf'), ...finiteShares(health), bad('pos_inf')].filter(
    ({ count }) => count === null || count > 0,
  );
  return health.finite || shares.some(isBad) ? shares : [{ kind: 'bad', count: null }, ...shares];
}

function finiteShares({ finite, size, nan, neg_inf, pos_inf, negative, zero, positive, min, max }: Health): Share[] {
  if (negative !== null && zero !== null && positive !== null) {
    return [
      { kind: 'negative', count: negative },
      { kind: 'zero', count: zero },
      { kind: 'positive', count: positive },
    ];
  }
  if (size !== null && nan !== null && neg_inf !== null && pos_inf !== null) {
    return [{ kind: 'finite', count: size - nan - neg_inf - pos_inf }];
  }
  return finite || min !== null || max !== null ? [{ kind: 'finite', count: null }] : [];
}

/** Whether a bar can be drawn to scale. One uncounted NaN may be one element, or all of them. */
export function hasProportions(shares: Share[]): boolean {
  return !shares.some((share) => share.count === null && (isBad(share) || shares.length > 1));
}

export function describeShare({ kind, count }: Share, format = formatCount): string {
  return count === null ? CLASS_LABEL[kind] : `${CLASS_LABEL[kind]} ×${format(count)}`;
}

/** Why there is nothing to draw, for a tensor without shares. */
export function describeAbsence(health: Health | null): string {
  return health?.size === 0 ? 'empty' : 'no values';
}

/** Such as "float32 [100, 10]", or "float32 rank 2, 1,000 elements" where the shape was not kept. */
export function describeType({ dtype, shape, rank, size }: Health): string {
  const elements = size === null ? null : countOf(size, 'element');
  if (rank === 0) return join(' ', dtype, 'scalar');
  if (shape) return join(' ', dtype, `[${shape.map((dim) => dim ?? '?').join(', ')}]`);
  return join(', ', dtype, rank === null ? null : `rank ${rank}`, elements);
}

/** `describeType` for a narrow column: "f32 [100,10]" or "f32 2-D". */
export function describeTypeBriefly({ dtype, shape, rank, size }: Health): string {
  const type = dtype?.replace(/^(b?f|u|i|c)(?:loat|int|nt|omplex)(?=\d)/, '$1') ?? null;
  if (rank === 0) return join(' ', type, 'scalar');
  if (shape) return join(' ', type, `[${shape.map((dim) => dim ?? '?').join(',')}]`);
  if (rank !== null) return join(' ', type, `${rank}-D`);
  return join(' ', type, size === null ? null : `size ${formatShortCount(size)}`);
}

function join(separator: string, ...parts: (string | null)[]): string {
  return parts.filter(Boolean).join(separator);
}
