const NUMBER = /(-?\d+\.\d+)(e[+-]\d+)?/g;
export const NUMBER_CHARACTERS = 14; // As in -1.2345678e-38, so that every float32 is shown in full.

/** Drops a long number's last digits, and never its exponent. They are not rounded, or 0.999… would read as 1. */
export function shortened(text: string): string {
  if (text.startsWith('"')) return text;
  return text.replace(NUMBER, (whole, digits: string, exponent: string | undefined = '') =>
    whole.length > NUMBER_CHARACTERS
      ? `${digits.slice(0, Math.max(digits.indexOf('.') + 2, NUMBER_CHARACTERS - exponent.length - 1))}…${exponent}`
      : whole,
  );
}
