/** Resolves a custom property of the theme. */
export type Theme = (name: string) => string;

export interface Surface {
  context: CanvasRenderingContext2D;
  theme: Theme;
}

/** Clears a canvas, and sets it up for drawing in CSS px at the device's resolution. */
export function freshSurface(canvas: HTMLCanvasElement | null, width: number, height: number): Surface | undefined {
  const context = canvas?.getContext('2d');
  if (!canvas || !context || width <= 0 || height <= 0) return undefined;
  // Setting the size also clears the canvas and its state.
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const known = new Map<string, string>();
  const theme: Theme = (name) => {
    if (!known.has(name)) known.set(name, style.getPropertyValue(`--${name}`));
    return known.get(name) ?? '';
  };
  context.font = `11px ${theme('sans')}`;
  context.textBaseline = 'middle';
  return { context, theme };
}

/** Tells whether a canvas still shows what it should, since a pane renders far more often than that changes. */
export class Painted {
  private inputs: unknown[] = [];

  /** True once for each change. */
  isStale(...inputs: unknown[]): boolean {
    const now = [...inputs, devicePixelRatio, document.documentElement.className];
    const isStale = now.some((input, i) => input !== this.inputs[i]);
    this.inputs = now;
    return isStale;
  }
}

/** Where a tooltip goes so that it stays inside an element of this width. */
export function besidePointer(x: number, width: number): string {
  return x < width / 2 ? `left: ${x + 14}px` : `right: ${width - x + 10}px`;
}
