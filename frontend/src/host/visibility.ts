// On another TensorBoard tab the frame stays alive and its document stays "visible". Only its style tells.
const frame = window.frameElement as HTMLElement | null;

export function isVisible(): boolean {
  return !document.hidden && frame?.style.visibility !== 'hidden';
}

export function watchVisibility(onChange: () => void): void {
  document.addEventListener('visibilitychange', onChange);
  if (frame) new MutationObserver(onChange).observe(frame, { attributeFilter: ['style'] });
}
