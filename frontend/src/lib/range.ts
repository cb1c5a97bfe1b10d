import type { Health } from '../api/types';

// As in formats/tensors.py, so that the page marks what the diagnosis warns of.
const LARGEST: Record<string, number> = {
  float16: 65504,
  bfloat16: 3.3895e38,
  float32: 3.4028e38,
  float64: 1.7976e308,
  complex64: 3.4028e38,
  complex128: 1.7976e308,
};
const NEAR_LIMIT = 1e-8;
const NEAR_LIMIT_OF_FLOAT16 = 1 / 4;

export interface Extreme {
  name: 'min' | 'max' | 'value' | 'all';
  value: number;
  nearsLimit: boolean;
}

/** The known ends of a tensor's finite elements. An Inf hides the end on its side, and a NaN hides both. */
export function extremesOf({ min, max, dtype, size, finite }: Health): Extreme[] {
  const alarm = (LARGEST[dtype ?? ''] ?? Infinity) * (dtype === 'float16' ? NEAR_LIMIT_OF_FLOAT16 : NEAR_LIMIT);
  const extreme = (name: Extreme['name'], value: number | null): Extreme[] =>
    value === null ? [] : [{ name, value, nearsLimit: Math.abs(value) >= alarm }];
  if (min === max && finite !== false) return extreme(size === 1 ? 'value' : 'all', min);
  return [...extreme('min', min), ...extreme('max', max)];
}

export function describeExtreme({ name, value }: Extreme): string {
  return `${name} ${formatValue(value)}`;
}

export function describeLimit({ dtype }: Health): string {
  return `near the limit of ${dtype ?? ''}, ${formatValue(LARGEST[dtype ?? ''] ?? Infinity)}`;
}

/** Exactly 0 and exactly 1 are what logs and divisions trip over, so nothing else is written as either. */
export function formatValue(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e5)) return value.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e');
  // Whole digits are kept, or the largest float16 would be rounded past its own limit.
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return `${Math.abs(rounded) === 1 && size !== 1 ? '~' : ''}${String(rounded)}`;
}
