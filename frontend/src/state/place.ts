const VIEWS = ['path', 'trace', 'execution'] as const;
export type View = (typeof VIEWS)[number];

/** What the user has chosen. Whatever is missing follows the data, so the page needs no click. */
export interface Place {
  run?: string;
  finding?: string;
  ref?: string;
  view?: View;
}

const KEYS = ['run', 'finding', 'ref', 'view'] as const;
const PREFIX = 'p.tfdbg.';

export function placeInHash(hash: string): Place {
  // TensorBoard writes its hash with encodeURIComponent, where "+" is not a space.
  const params = new URLSearchParams(hash.replace(/^#/, '').replaceAll('+', '%2B'));
  const [run, finding, ref, view] = KEYS.map((key) => params.get(PREFIX + key) ?? undefined);
  return { run, finding, ref, view: VIEWS.find((known) => known === view) };
}

/** Replaces our part of TensorBoard's hash, and leaves the rest exactly as it is. */
export function hashWithPlace(hash: string, place: Place): string {
  const theirs = hash
    .replace(/^#/, '')
    .split('&')
    .filter((part) => !part.startsWith(PREFIX));
  const ours = KEYS.flatMap((key) => {
    const value = place[key];
    return value === undefined ? [] : `${PREFIX}${key}=${encodeURIComponent(value)}`;
  });
  return `#${[...theirs, ...ours].join('&')}`;
}

export function samePlace(a: Place, b: Place): boolean {
  return KEYS.every((key) => a[key] === b[key]);
}
