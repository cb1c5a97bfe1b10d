import { expect, it } from 'vitest';
import { LogAxis } from './log-axis';

const RANGES = [[0], [1], [12, 3.4e38], [1e-45, 3.4e38], [5e-324, 1.7e308], [300, 65504]];

it.each(RANGES.flatMap((values) => [40, 80, 320].map((height) => ({ values, height }))))(
  'has ticks that can be read on both sides of $values, in $height px',
  ({ values, height }) => {
    const axis = new LogAxis(values, 0, height);
    const ticks = axis.exponents.map((exponent) => axis.yOfExponent(exponent));
    expect([ticks[0], ticks.at(-1)]).toEqual([height, 0]);
    expect(height / (ticks.length - 1)).toBeGreaterThanOrEqual(20);
    for (const value of values) expect(Math.abs(axis.yOf(value) - height / 2)).toBeLessThanOrEqual(height / 2);
  },
);
