import { afterEach, expect, it, vi } from 'vitest';
import type { Overview } from '../api/types';
import type { Place } from './place';
import { Store } from './store';

afterEach(() => vi.unstubAllGlobals());

function overviewOf(names: string[], state = 'ready'): Overview {
  const runs = names.map((name) => ({ name, state, start_time: 0, revision: names.length }));
  return { runs, default_run: names[0], searching: false } as Overview;
}

/** A store whose server finds one fault in every run, and knows every ref but "gone". */
function openStore(place: Place = {}, state = 'ready'): Store {
  vi.stubGlobal('fetch', (url: string) => {
    const ref = new URLSearchParams(url.split('?')[1]).get('ref');
    if (ref === 'gone') return Promise.resolve(Response.json({ error: 'No such ref.' }, { status: 404 }));
    const diagnosis = { findings: [{ harmful: true, ref: 'fault', path: [] }] };
    return Promise.resolve(Response.json(ref ? { event: { ref } } : { run: { state: 'ready' }, diagnosis }));
  });
  const store = new Store(place, () => undefined);
  store.receiveOverview(overviewOf(['first'], state));
  return store;
}

it('follows the default run until the user chooses something', () => {
  const store = openStore();
  store.receiveOverview(overviewOf(['second', 'first']));
  expect(store.run?.name).toBe('second');

  store.select('mine');
  store.receiveOverview(overviewOf(['third', 'second', 'first']));
  expect([store.run?.name, store.selectedRef]).toEqual(['second', 'mine']);
});

it('falls back to the fault when the address names an event that is gone', async () => {
  const store = openStore({ run: 'first', ref: 'gone' });
  await expect.poll(() => store.detail?.event.ref).toBe('fault');
});

it('waits for an event of the address while its run is still being read', async () => {
  const store = openStore({ run: 'first', ref: 'gone' }, 'reading');
  await expect.poll(() => store.detailError).toBeDefined();
  expect(store.selectedRef).toBe('gone');
});

it('does not apply a choice in a missing run to another one', async () => {
  const store = openStore({ run: 'absent', ref: 'mine' });
  expect(store.missingRun).toBe('absent');
  await expect.poll(() => store.detail?.event.ref).toBe('fault');
});
