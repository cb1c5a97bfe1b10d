// One selection asks several questions. Drawing after each answer would take longer than waiting for them all.
const LONGEST_WAIT_MS = 40;

const waiting = new Set<() => void>();
let unanswered = 0;
let timer: number | undefined;

function announce(): void {
  clearTimeout(timer);
  timer = undefined;
  const listeners = [...waiting];
  waiting.clear();
  for (const listener of listeners) listener();
}

/** Returns what to call when the request has ended, with whoever is to be told. */
export function expectAnswer(): (listener?: () => void) => void {
  unanswered++;
  return (listener) => {
    if (listener) waiting.add(listener);
    if (--unanswered === 0) announce();
    else timer ??= setTimeout(announce, LONGEST_WAIT_MS);
  };
}
