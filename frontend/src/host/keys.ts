import { isVisible } from './visibility';

/** Reports keys pressed in this frame and, so that no click is needed first, on TensorBoard's idle page around it. */
export function watchKeys(onKey: (event: KeyboardEvent) => void): void {
  document.addEventListener('keydown', onKey);
  if (parent === window) return;
  parent.document.addEventListener('keydown', (event) => {
    const { target } = event as { target: Partial<Element> | null };
    if (isVisible() && (target === parent.document.body || target?.role === 'tab')) onKey(event);
  });
}
