import type { Series } from '../../api/types';
import type { Surface } from '../../lib/canvas';
import { clamp } from '../../lib/clamp';
import { HARMLESS, lookOf } from '../../lib/states';
import type { Grid, GridRow } from './grid';

const SHADES = 96;
const STRIPE_PX = 6;
const LIMIT_PX = 3;

export type Span = [from: number, to: number];

/** Evenly spaced colours, between stops that are written as "#rrggbb, #rrggbb". */
function shadesOf(ramp: string): string[] {
  const stops = (ramp.match(/\w{6}/g) ?? []).map((hex) => [0, 2, 4].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  return Array.from({ length: SHADES }, (_, i) => {
    const place = (i / (SHADES - 1)) * (stops.length - 1);
    const [from = [], to = []] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    return `rgb(${from.map((part, k) => Math.round(part + ((to[k] ?? 0) - part) * (place % 1))).join(' ')})`;
  });
}

/** Paints rows of cells. `columns` are their edges in CSS px. */
export class CellPainter {
  private readonly shades: string[];

  constructor(
    private readonly surface: Surface,
    private readonly grid: Grid,
    private readonly columns: Span[],
  ) {
    this.shades = shadesOf(surface.theme(grid.ramp));
  }

  /** The run that it is compared with has the lower half. */
  paintRow({ own, other, marksAt }: GridRow, [top, bottom]: Span): void {
    const middle = other ? Math.round((top + bottom) / 2) : bottom;
    this.paintSeries(own, [top, middle]);
    if (other) this.paintSeries(other, [middle, bottom]);
    const { theme } = this.surface;
    this.columns.forEach((column, i) => {
      for (const mark of marksAt?.(i) ?? []) {
        if (mark === 'stuck') this.stripe(column, [top, middle]);
        else this.fill(theme('limit'), column, mark === 'high' ? [top, top + LIMIT_PX] : [middle - LIMIT_PX, middle]);
      }
    });
  }

  paintSeries({ peak, states }: Series, [top, bottom]: Span): void {
    const { theme } = this.surface;
    this.columns.forEach((column, i) => this.fill(this.colorOf(peak[i] ?? null), column, [top, bottom]));
    // After all the sizes, since narrow columns share pixels.
    this.columns.forEach((column, i) => {
      if (!states[i]) return;
      const { color, band } = lookOf(states[i]);
      const [from, to] = states[i] === HARMLESS || peak[i] === null ? band : [0.25, 0.75];
      this.fill(theme(color), column, [top + from * (bottom - top), top + to * (bottom - top)]);
    });
  }

  private colorOf(value: number | null): string {
    if (value === null) return this.surface.theme('hover');
    const shade = this.grid.shade(value);
    if (shade === 'zero') return this.surface.theme('all-zero');
    return this.shades[Math.round(clamp(shade, 0, 1) * (SHADES - 1))] ?? '';
  }

  private fill(color: string, [left, right]: Span, [top, bottom]: Span): void {
    this.surface.context.fillStyle = color;
    this.surface.context.fillRect(left, top, Math.max(1, right - left), Math.max(1, bottom - top));
  }

  /** Upright, since slanted ones stand for steps without a record. */
  private stripe([left, right]: Span, height: Span): void {
    for (let x = Math.ceil(left / STRIPE_PX) * STRIPE_PX; x < right; x += STRIPE_PX) {
      this.fill(this.surface.theme('surface'), [x, x + 2], height);
    }
  }
}
