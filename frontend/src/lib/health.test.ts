import { expect, it } from 'vitest';
import type { Health } from '../api/types';
import { describeShare, describeType, describeTypeBriefly, hasProportions, sharesOf } from './health';

const NOTHING: Health = {
  finite: null,
  dtype: null,
  rank: null,
  shape: null,
  size: null,
  nan: null,
  neg_inf: null,
  pos_inf: null,
  negative: null,
  zero: null,
  positive: null,
  min: null,
  max: null,
  holds: [],
};
const CONCISE = { finite: false, size: 5_000_000, nan: 1, neg_inf: 0, pos_inf: 0 };
const FULL = { ...CONCISE, dtype: 'bfloat16', rank: 2, negative: 0, zero: 9, positive: 4_999_990 };

it.each<[string, Partial<Health>, string[], string, string]>([
  ['CURT_HEALTH, finite', { finite: true }, ['finite'], '', ''],
  ['CURT_HEALTH, not finite', { finite: false }, ['NaN or Inf'], '', ''],
  ['CONCISE_HEALTH', CONCISE, ['NaN ×1', 'finite ×4,999,999'], '5,000,000 elements', 'size 5M'],
  [
    'FULL_HEALTH',
    FULL,
    ['NaN ×1', 'zero ×9', 'positive ×4,999,990'],
    'bfloat16, rank 2, 5,000,000 elements',
    'bf16 2-D',
  ],
  ['SHAPE', { dtype: 'uint8', rank: 2, shape: [null, 3], size: 6 }, [], 'uint8 [?, 3]', 'u8 [?,3]'],
  ['SHAPE, scalar', { dtype: 'bool', rank: 0, shape: [], size: 1 }, [], 'bool scalar', 'bool scalar'],
])('says what %s knows, and no more', (_, fields, shares, type, briefType) => {
  const health = { ...NOTHING, ...fields };
  expect(sharesOf(health).map((share) => describeShare(share))).toEqual(shares);
  expect(describeType(health)).toBe(type);
  expect(describeTypeBriefly(health)).toBe(briefType);
});

it.each<[Partial<Health>, string[], boolean]>([
  [{ finite: true, nan: 0, neg_inf: 0, pos_inf: 0, negative: 0, min: 0, max: 1 }, ['finite ×6'], true],
  [{ finite: false, holds: ['nan'] }, ['NaN'], false],
  [{ finite: false, nan: 0, pos_inf: 0, holds: ['neg_inf'], max: 2 }, ['-Inf', 'finite'], false],
  [{ finite: false, nan: 0, holds: ['neg_inf', 'pos_inf'] }, ['-Inf', '+Inf'], false],
])('invents no count and no proportion from the extremes %j', (fields, texts, isToScale) => {
  const shares = sharesOf({ ...NOTHING, size: 6, ...fields });
  expect(shares.map((share) => describeShare(share))).toEqual(texts);
  expect(hasProportions(shares)).toBe(isToScale);
});
