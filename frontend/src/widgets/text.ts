import { html, type TemplateResult } from 'lit';
import { splitAtCode } from '../lib/inline-code';

/** A name or path that loses its start, not its end, when it does not fit. */
export function tail(text: string, classes = ''): TemplateResult {
  return html`<span class="tail ${classes}" title=${text}><bdi dir="ltr">${text}</bdi></span>`;
}

/** One of the server's sentences, with the Python in it set as code. */
export function prose(text: string): (string | TemplateResult)[] {
  return splitAtCode(text).map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));
}
