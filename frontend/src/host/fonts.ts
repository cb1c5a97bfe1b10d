/** Declares TensorBoard's Roboto faces in this frame too, so the page matches its host without shipping a font. */
export function borrowFonts(): void {
  // TensorBoard gives its fonts absolute paths, which miss under --path_prefix. This is its root in any case.
  const root = new URL('../../../', document.baseURI).href;
  const borrowed = new CSSStyleSheet();
  for (const { sheet } of parent.document.querySelectorAll('style')) {
    for (const { cssText } of sheet?.cssRules ?? []) {
      if (cssText.startsWith('@font-face')) borrowed.insertRule(cssText.replaceAll('url("/', `url("${root}`));
    }
  }
  document.adoptedStyleSheets.push(borrowed);
}
