// TensorBoard's frame has no address of its own, so the place lives in the parent's.
import { hashWithPlace, placeInHash, samePlace, type Place } from '../state/place';

// Browsers throttle changes of address, and a held arrow key would make thirty a second.
const WRITE_DELAY_MS = 150;
let pendingWrite: number | undefined;
let addsToHistory = false;
/** What we last wrote or followed, to tell our own changes of address from the user's. */
let known: Place = {};

export function readPlace(): Place {
  return placeInHash(parent.location.hash);
}

export function addressOf(place: Place): string {
  const url = new URL(parent.location.href);
  url.hash = hashWithPlace(url.hash, place);
  return url.href;
}

/** A `stop` is a place that Back returns from. Zooming and typing only amend the last one. */
export function writePlace(place: Place, stop: boolean): void {
  clearTimeout(pendingWrite);
  addsToHistory ||= stop;
  pendingWrite = setTimeout(() => {
    const address = addressOf(place);
    known = placeInHash(new URL(address).hash);
    // Unlike the History API, these tell TensorBoard, which would otherwise write its older copy back.
    if (addsToHistory) parent.location.assign(address);
    else parent.location.replace(address);
    addsToHistory = false;
  }, WRITE_DELAY_MS);
}

/** Reports a link pasted into the address bar, and Back and Forward. */
export function watchPlace(onChange: (place: Place) => void): void {
  known = readPlace();
  // It comes with the change itself. `hashchange` is queued, and a write that is due would get in before it.
  parent.addEventListener('popstate', () => {
    if (samePlace(readPlace(), known)) return;
    // A write that still waits is of the place that was left.
    clearTimeout(pendingWrite);
    addsToHistory = false;
    known = readPlace();
    onChange(known);
  });
}
