// Where things lie on the timeline's canvas, in CSS px.
import type { Range } from '../../api/client';
import { clamp } from '../../lib/clamp';
import { spanOf } from './viewport';

export const GUTTER_PX = 84;
export const AXIS_PX = 16;
export const MARKERS_PX = 17;
export const HEAD_PX = AXIS_PX + MARKERS_PX;
const RIGHT_MARGIN_PX = 12;
const BOTTOM_MARGIN_PX = 6;
const LEAST_FRAMED_PX = 6;
const [LANE_PX, MAX_LANE_PX] = [16, 40];

export function naturalHeight(lanes: number): number {
  return HEAD_PX + lanes * LANE_PX + BOTTOM_MARGIN_PX;
}

export class Geometry {
  readonly plotPx: number;
  readonly eventPx: number;
  readonly lanePx: number;

  constructor(
    readonly width: number,
    readonly height: number,
    readonly view: Range,
    lanes: number,
    /** How far the lanes are scrolled, when they do not all fit. */
    private readonly scrollPx: number,
  ) {
    this.plotPx = Math.max(1, width - GUTTER_PX - RIGHT_MARGIN_PX);
    this.eventPx = this.plotPx / spanOf(view);
    this.lanePx = clamp(Math.floor((height - HEAD_PX - BOTTOM_MARGIN_PX) / lanes), LANE_PX, MAX_LANE_PX);
  }

  get right(): number {
    return GUTTER_PX + this.plotPx;
  }

  xOf(position: number): number {
    return GUTTER_PX + (position - this.view.begin) * this.eventPx;
  }

  positionAt(x: number): number {
    return this.view.begin + (x - GUTTER_PX) / this.eventPx;
  }

  topOf(lane: number): number {
    return HEAD_PX + lane * this.lanePx - this.scrollPx;
  }

  /** A frame around the event in all lanes or, if it is too narrow for that, a line. Missing out of sight. */
  cursorAt(position: number, lanes: number): { left: number; top: number; width: number; height: number } | undefined {
    const [left, width] = [Math.round(this.xOf(position)), Math.round(this.eventPx)];
    if (left + width < GUTTER_PX || left > this.right) return undefined;
    if (width < LEAST_FRAMED_PX) {
      return { left: Math.round(left + width / 2 - 1), top: HEAD_PX - 3, width: 2, height: this.height - HEAD_PX + 3 };
    }
    const [from, to] = [Math.max(left, GUTTER_PX) - 1, Math.min(left + width, this.right + 1)];
    const bottom = Math.min(this.height, this.topOf(lanes) + 2);
    return { left: from, top: HEAD_PX - 2, width: to - from, height: bottom - HEAD_PX + 2 };
  }

  /** Negative in the head. */
  laneAt(y: number): number {
    return y < HEAD_PX ? -1 : Math.floor((y - HEAD_PX + this.scrollPx) / this.lanePx);
  }
}
