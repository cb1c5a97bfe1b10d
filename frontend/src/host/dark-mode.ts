/** Calls back now and on every change. TensorBoard announces its theme only as a class on its body. */
export function watchDarkMode(onChange: (dark: boolean) => void): void {
  const body = parent.document.body;
  const report = () => onChange(body.classList.contains('dark-mode'));
  new MutationObserver(report).observe(body, { attributeFilter: ['class'] });
  report();
}
