/** Declares TensorBoard's Roboto faces in this frame too, so the page matches its host without shipping a font. */
export function borrowFonts(): void {
  const borrowed = new CSSStyleSheet();
  for (const sheet of parent.document.styleSheets) {
    const base = sheet.href ?? parent.document.baseURI;
    if (!base.startsWith(`${location.origin}/`)) continue; // Reading another origin's rules would throw.
    for (const { cssText } of sheet.cssRules) {
      if (!cssText.startsWith('@font-face')) continue;
      borrowed.insertRule(cssText.replace(/url\("(.*?)"\)/g, (_, url: string) => `url("${new URL(url, base).href}")`));
    }
  }
  document.adoptedStyleSheets.push(borrowed);
}
