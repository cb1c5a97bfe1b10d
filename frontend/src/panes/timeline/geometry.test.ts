import { describe, expect, it } from 'vitest';
import { Geometry, GUTTER_PX } from './geometry';

const LANES = 3;
const showing = (begin: number, end: number) => new Geometry(1096, 120, { begin, end }, LANES, 0);

describe('the cursor', () => {
  it('is a line among many events, and a frame among few', () => {
    expect(showing(0, 1e6).cursorAt(5e5, LANES)).toMatchObject({ left: GUTTER_PX + 499, width: 2 });
    expect(showing(0, 10).cursorAt(5, LANES)).toMatchObject({ left: GUTTER_PX + 499, width: 101 });
  });

  it('keeps clear of the names of the lanes', () => {
    expect(showing(0.5, 10.5).cursorAt(0, LANES)).toMatchObject({ left: GUTTER_PX - 1, width: 51 });
  });

  it.each([7, 22])('is missing for event %i, which is out of sight', (position) => {
    expect(showing(10, 20).cursorAt(position, LANES)).toBeUndefined();
  });
});
