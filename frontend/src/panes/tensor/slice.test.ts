import { expect, it } from 'vitest';
import { Slice } from './slice';

it.each([[[5]], [[4, 1]], [[2, 300, 3, 200]]])('reads back what it writes, for the shape %j', (shape) => {
  const slice = Slice.through(shape, null).movedTo(3, 7).showing('rows', 0);
  expect(Slice.parse(slice.toString(), shape)).toEqual(slice);
});

it.each(['', '1_0_-1', '1.1_0_0', '1.1_0_2', '1.1_-1_1', 'a.b_0_1'])('makes no slice of a matrix from "%s"', (text) => {
  expect(Slice.parse(text, [4, 4])).toBeUndefined();
});
