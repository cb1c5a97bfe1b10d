import { describe, expect, it } from 'vitest';
import { ROW_PX, ScrollWindow } from './scroll-window';

const HEIGHT_PX = 10 * ROW_PX;

describe.each([11, 100_000, 5_000_000, 2_000_000_000])('a list of %i rows', (rows) => {
  const list = new ScrollWindow(rows, HEIGHT_PX);

  it('has a track that browsers do not clamp', () => {
    expect(list.trackPx).toBeLessThan(17_000_000);
  });

  it('shows its first and last rows at the ends of the scrollbar', () => {
    expect(list.visibleRows(list.offsetAt(0)).begin).toBe(0);
    expect(list.visibleRows(list.offsetAt(list.trackPx - HEIGHT_PX - 0.5)).end).toBe(rows);
  });

  it('can show and fetch any row', () => {
    for (const row of [0, 5, Math.floor(rows / 3), rows - 1]) {
      const offset = list.offsetShowing(row, 0);
      for (const { begin, end } of [list.visibleRows(offset), list.rowsToFetch(offset)]) {
        expect(begin).toBeLessThanOrEqual(row);
        expect(end).toBeGreaterThan(row);
      }
    }
  });
});

it('scrolls not at all to a visible row, by one to the next, and centres a far one', () => {
  const list = new ScrollWindow(1000, HEIGHT_PX);
  expect(list.offsetShowing(9, 0)).toBe(0);
  expect(list.offsetShowing(10, 0)).toBe(ROW_PX);
  expect(list.offsetShowing(500, 0)).toBe(495 * ROW_PX);
});

it('does not scroll a list that fits', () => {
  expect(new ScrollWindow(3, HEIGHT_PX).offsetShowing(2, 0)).toBe(0);
});
