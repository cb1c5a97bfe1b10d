/** `low` wins when the bounds cross, as they do for an empty list. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
