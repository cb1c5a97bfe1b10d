import { expect, it } from 'vitest';
import { RefusedError } from '../api/client';
import { Resource } from './resource';

const FIRST = { run: 'r', revision: '1', contact: 1 };

/** A resource whose requests the test answers by hand. */
function manualResource() {
  const requests: { ref: string; settle: (outcome: string | Error) => void }[] = [];
  const resource = new Resource(
    (params: { run: string; ref: string }) =>
      new Promise<string>((resolve, reject) => {
        requests.push({
          ...params,
          settle: (outcome) => (outcome instanceof Error ? reject(outcome) : resolve(outcome)),
        });
      }),
    () => undefined,
  );
  const answer = async (position: number, outcome: string | Error) => {
    requests[position]?.settle(outcome);
    await new Promise((resolve) => setTimeout(resolve));
  };
  return { resource, answer, asked: () => requests.map(({ ref }) => ref) };
}

it('runs one request at a time, and then only the newest', async () => {
  const { resource, answer, asked } = manualResource();
  for (const ref of ['a', 'b', 'c']) resource.want({ run: 'r', ref }, FIRST);

  await answer(0, 'A');
  expect(asked()).toEqual(['a', 'c']);
  expect([resource.latest, resource.current]).toEqual(['A', undefined]);

  await answer(1, 'C');
  expect(resource.current).toBe('C');
});

it('drops a late reply about another run', async () => {
  const { resource, answer } = manualResource();
  resource.want({ run: 'old', ref: 'a' }, FIRST);
  resource.want({ run: 'new', ref: 'a' }, FIRST);
  await answer(1, 'new');
  await answer(0, 'old');
  expect(resource.latest).toBe('new');
});

it('asks again for a new revision only, and keeps its value meanwhile', async () => {
  const { resource, answer, asked } = manualResource();
  const params = { run: 'r', ref: 'a' };
  resource.want(params, FIRST);
  await answer(0, 'A');
  resource.want(params, { run: 'r', revision: '1', contact: 2 });
  expect(asked()).toHaveLength(1);
  resource.want(params, { run: 'r', revision: '2', contact: 3 });
  expect(asked()).toHaveLength(2);
  expect(resource.current).toBe('A');
});

it.each([
  [new Error('lost'), 2],
  [new RefusedError('no such ref'), 1],
])('after %s, has made %i requests by the next contact', async (error, requests) => {
  const { resource, answer, asked } = manualResource();
  resource.want({ run: 'r', ref: 'a' }, FIRST);
  await answer(0, error);
  expect(resource.error).toBe(error);
  expect(asked()).toHaveLength(1);
  resource.want({ run: 'r', ref: 'a' }, { ...FIRST, contact: 2 });
  expect(asked()).toHaveLength(requests);
});
