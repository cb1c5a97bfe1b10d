import { expect, it } from 'vitest';
import { hashWithPlace, placeInHash } from './place';

it.each(['a b', 'a+b', 'x&y=z#1', '实验/é', '100%', ''])('carries the run name %j through the hash', (run) => {
  expect(placeInHash(hashWithPlace('#tfdbg', { run, ref: 't1' }))).toEqual({ run, ref: 't1' });
});

it("replaces its own keys and leaves TensorBoard's alone", () => {
  const hash = '#tfdbg&p.tfdbg.run=old&regexInput=a%20b&p.tfdbg.ref=t9';
  expect(hashWithPlace(hash, { run: 'new' })).toBe('#tfdbg&regexInput=a%20b&p.tfdbg.run=new');
});

it('survives a mangled address', () => {
  expect(placeInHash('#tfdbg&p.tfdbg.view=nonsense&p.tfdbg.run=%zz')).toEqual({ run: '%zz' });
});
