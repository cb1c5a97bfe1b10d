import { clamp } from '../../lib/clamp';

export const ROW_PX = 28;
// Browsers clamp an element's height, at 17 million px in Firefox, and lose precision well before that.
const MAX_TRACK_PX = 4_000_000;
const PAGE_ROWS = 16;

/**
 * The arithmetic of a list of any length. An offset is a distance in px from the top of the whole list, and is the
 * truth. The scrollbar moves on a track of bounded height, and only approximates the offset of a longer list.
 */
export class ScrollWindow {
  readonly trackPx: number;
  readonly isScaled: boolean;
  private readonly maxOffset: number;

  constructor(
    readonly rowCount: number,
    readonly heightPx: number,
  ) {
    this.trackPx = Math.min(rowCount * ROW_PX, MAX_TRACK_PX);
    this.isScaled = this.trackPx < rowCount * ROW_PX;
    this.maxOffset = Math.max(0, rowCount * ROW_PX - heightPx);
  }

  clampOffset(offset: number): number {
    return clamp(offset, 0, this.maxOffset);
  }

  offsetAt(scrollTop: number): number {
    const maxScrollTop = this.trackPx - this.heightPx;
    // On a zoomed page the scrollbar can stop a fraction short of its end, which scaling would turn into rows.
    if (scrollTop > 0 && scrollTop > maxScrollTop - 1) return this.maxOffset;
    return this.clampOffset(Math.round(this.isScaled ? (scrollTop / maxScrollTop) * this.maxOffset : scrollTop));
  }

  scrollTopAt(offset: number): number {
    return this.isScaled ? (offset / this.maxOffset) * (this.trackPx - this.heightPx) : offset;
  }

  visibleRows(offset: number): { begin: number; end: number } {
    return {
      begin: Math.floor(offset / ROW_PX),
      end: Math.min(this.rowCount, Math.ceil((offset + this.heightPx) / ROW_PX)),
    };
  }

  /** Whole pages around the visible rows, so that most scrolling needs no request. */
  rowsToFetch(offset: number): { begin: number; end: number } {
    const { begin, end } = this.visibleRows(offset);
    return {
      begin: Math.max(0, Math.floor(begin / PAGE_ROWS) - 1) * PAGE_ROWS,
      end: (Math.ceil(end / PAGE_ROWS) + 1) * PAGE_ROWS,
    };
  }

  /** The offset that shows a row: scrolled just enough if the row is at an edge, centred on it if it is far. */
  offsetShowing(row: number, offset: number): number {
    const top = row * ROW_PX;
    const nearest = clamp(offset, top + ROW_PX - this.heightPx, top);
    if (Math.abs(nearest - offset) <= 2 * ROW_PX) return this.clampOffset(nearest);
    return this.clampOffset((row - Math.floor(this.heightPx / ROW_PX / 2)) * ROW_PX);
  }
}
