const TICK_SPACING_PX = 24;
const STRIDES = [1, 2, 5, 10, 20, 50, 100, 200];

/** Whole powers of ten that take in all the values. Zero, which has no logarithm, lies on the floor. */
export class LogAxis {
  /** The ticks. Both ends of the axis are among them, so there are at least two. */
  readonly exponents: number[];
  private readonly low: number;
  private readonly high: number;

  constructor(
    values: number[],
    private readonly topPx: number,
    private readonly bottomPx: number,
  ) {
    const exponents = values.filter((value) => value > 0).map(Math.log10);
    const low = exponents.length ? Math.floor(Math.min(...exponents) - 0.01) : 0;
    const high = Math.max(low + 1, ...exponents.map((exponent) => Math.ceil(exponent)));
    const room = Math.max(2, Math.floor((bottomPx - topPx) / TICK_SPACING_PX));
    const stride = STRIDES.find((each) => each * room >= high - low) ?? high - low;
    const count = Math.ceil((high - low) / stride);
    // On round exponents, if that takes no more room.
    const round = Math.floor(low / stride) * stride;
    this.low = round + count * stride >= high ? round : low;
    this.high = this.low + count * stride;
    this.exponents = Array.from({ length: count + 1 }, (_, i) => this.low + i * stride);
  }

  yOf(value: number): number {
    return this.yOfExponent(Math.max(Math.log10(value), this.low));
  }

  yOfExponent(exponent: number): number {
    return this.bottomPx - ((exponent - this.low) / (this.high - this.low)) * (this.bottomPx - this.topPx);
  }
}

export function formatPower(exponent: number): string {
  return exponent >= -2 && exponent <= 3 ? String(Number(`1e${exponent}`)) : `1e${exponent}`;
}
