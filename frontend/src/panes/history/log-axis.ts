import { ticks } from 'd3-array';

/** Whole powers of ten that take in all the values. Zero, which has no logarithm, lies on the floor. */
export class LogAxis {
  private readonly low: number;
  private readonly high: number;

  constructor(
    values: number[],
    private readonly topPx: number,
    private readonly bottomPx: number,
  ) {
    const exponents = values.filter((value) => value > 0).map(Math.log10);
    this.low = exponents.length ? Math.floor(Math.min(...exponents) - 0.01) : 0;
    this.high = Math.max(this.low + 1, ...exponents.map((exponent) => Math.ceil(exponent)));
  }

  yOf(value: number): number {
    return this.yOfExponent(Math.max(Math.log10(value), this.low));
  }

  yOfExponent(exponent: number): number {
    return this.bottomPx - ((exponent - this.low) / (this.high - this.low)) * (this.bottomPx - this.topPx);
  }

  get exponents(): number[] {
    return ticks(this.low, this.high, Math.max(2, (this.bottomPx - this.topPx) / 32)).filter(Number.isInteger);
  }
}

export function formatPower(exponent: number): string {
  return exponent >= -2 && exponent <= 3 ? String(Number(`1e${exponent}`)) : `1e${exponent}`;
}
