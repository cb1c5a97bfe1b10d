import { expect, test } from 'vitest';
import { formatBreakpoint, parseBreakpoint } from './commands';

test('a line is what follows the last colon', () => {
  const breakpoint = parseBreakpoint('line', ' C:\\src\\train.py: 41 ');
  expect(breakpoint).toEqual({ kind: 'line', file: 'C:\\src\\train.py', line: 41 });
  expect(breakpoint && formatBreakpoint(breakpoint)).toBe('C:\\src\\train.py:41');
});

test.each(['train.py', 'train.py:0', ':41', ' '])('%j is no line', (typed) => {
  expect(parseBreakpoint('line', typed)).toBeUndefined();
});

test('a node keeps its slot', () => {
  expect(parseBreakpoint('node', 'loss/Log:0')).toEqual({ kind: 'node', name: 'loss/Log:0' });
});
