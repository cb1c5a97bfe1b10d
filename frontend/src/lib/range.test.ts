import { expect, it } from 'vitest';
import type { Health } from '../api/types';
import { describeExtreme, extremesOf, formatValue } from './range';

it.each([
  [0, '0'],
  [1e-45, '1e-45'],
  [-0.01234, '-0.012'],
  [1, '1'],
  [0.99999, '~1'],
  [65504, '65504'],
  [1e10, '1e10'],
  [-3.4028e38, '-3.4e38'],
])('writes %d as %s', (value, text) => {
  expect(formatValue(value, 2)).toBe(text);
});

it.each<[Partial<Health>, string[]]>([
  [{ min: 0, max: 0.5 }, ['min 0', 'max 0.5']],
  [{ min: 2, max: 2 }, ['all 2']],
  [{ min: 2, max: 2, size: 1 }, ['value 2']],
  [{ min: 2, max: 2, finite: false }, ['min 2', 'max 2']],
  [{ min: null, max: 3, finite: false }, ['max 3']],
  [{ min: null, max: null }, []],
])('names the extremes of %j', (fields, texts) => {
  expect(extremesOf({ finite: true, size: 4, ...fields } as Health).map(describeExtreme)).toEqual(texts);
});

it.each([
  ['float16', true],
  ['float32', false],
  ['int32', false],
])('judges -60000 by the limit of %s', (dtype, isNear) => {
  const extremes = extremesOf({ dtype, min: -60_000, max: 1 } as Health);
  expect(extremes.map(({ nearsLimit }) => nearsLimit)).toEqual([isNear, false]);
});
