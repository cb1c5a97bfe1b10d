import { describe, expect, it } from 'vitest';
import { bucketAt, bucketRange, panned, revealing, zoomed, roundStride } from './viewport';

describe('zoomed', () => {
  it('keeps the event under the anchor in place', () => {
    expect(zoomed({ begin: 0, end: 1000 }, 2, 0.2, 1000)).toEqual({ begin: 100, end: 600 });
  });

  it('stops at the whole run and at a few events', () => {
    expect(zoomed({ begin: 900, end: 1000 }, 0.01, 0.5, 1000)).toEqual({ begin: 0, end: 1000 });
    expect(zoomed({ begin: 0, end: 10 }, 100, 0, 1000)).toEqual({ begin: 0, end: 4 });
    expect(zoomed({ begin: 0, end: 1 }, 2, 0.5, 1)).toEqual({ begin: 0, end: 1 });
  });
});

it('pans no further than the ends of the run', () => {
  expect(panned({ begin: 10, end: 30 }, -50, 100)).toEqual({ begin: 0, end: 20 });
  expect(panned({ begin: 10, end: 30 }, 500, 100)).toEqual({ begin: 80, end: 100 });
});

it('moves to an event only if it is out of sight', () => {
  expect(revealing({ begin: 10, end: 31 }, 30, 100)).toEqual({ begin: 10, end: 31 });
  expect(revealing({ begin: 10, end: 31 }, 50, 100)).toEqual({ begin: 40, end: 61 });
});

describe('bucketRange', () => {
  it.each([1, 7, 333, 65_537, 10_000_000])('covers a view of %i events with a bounded number of buckets', (span) => {
    const view = { begin: 1234.5, end: 1234.5 + span };
    const { begin, end, bucket } = bucketRange(view, 300, 20_000_000);
    expect(begin).toBeLessThanOrEqual(view.begin);
    expect(end).toBeGreaterThanOrEqual(view.end);
    expect((end - begin) / bucket).toBeLessThanOrEqual(300 + 4 * 32);
  });

  it('asks for the same range after a small pan', () => {
    const range = (begin: number) => bucketRange({ begin, end: begin + 50_000 }, 300, 1_000_000);
    expect(range(500_100)).toEqual(range(500_000));
  });
});

describe('bucketAt', () => {
  const worst = [0, 0, 5, 0, 1, 0, 0];

  it('snaps to a thin alert within reach, and to a harmful one first', () => {
    expect([3.9, 5.5, 6.5].map((at) => bucketAt(worst, at, 1))).toEqual([2, 4, 6]);
  });

  it('does not snap away from a bucket that is wide enough to aim at', () => {
    expect(bucketAt(worst, 3.05, 0.1)).toBe(3);
  });

  it('finds nothing past the end', () => {
    expect(bucketAt(worst, 9, 1)).toBeUndefined();
  });
});

it('rounds strides up to 1, 2 or 5 times a power of ten', () => {
  expect([0.01, 1, 1.1, 3, 7, 200, 201].map(roundStride)).toEqual([1, 1, 2, 5, 10, 200, 500]);
});
