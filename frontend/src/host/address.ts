// TensorBoard's frame has no address of its own, so the place lives in the parent's.
import { hashWithPlace, placeInHash, type Place } from '../state/place';

// Browsers throttle changes of address, and a held arrow key would make thirty a second.
const WRITE_DELAY_MS = 150;
let pendingWrite: number | undefined;

export function readPlace(): Place {
  return placeInHash(parent.location.hash);
}

export function writePlace(place: Place): void {
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => {
    pendingWrite = undefined;
    const url = new URL(parent.location.href);
    url.hash = hashWithPlace(url.hash, place);
    // Unlike history.replaceState, this tells TensorBoard, which would otherwise write its older copy back.
    parent.location.replace(url);
  }, WRITE_DELAY_MS);
}

/** Reports a link pasted into the address bar, and Back and Forward. */
export function watchPlace(onChange: (place: Place) => void): void {
  parent.addEventListener('hashchange', () => {
    if (pendingWrite === undefined) onChange(readPlace());
  });
}
