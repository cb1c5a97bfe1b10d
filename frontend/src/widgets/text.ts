import { html, type TemplateResult } from 'lit';

/** A name or path that loses its start, not its end, when it does not fit. */
export function tail(text: string, classes = ''): TemplateResult {
  return html`<span class="tail ${classes}" title=${text}><bdi dir="ltr">${text}</bdi></span>`;
}

/** One of the server's sentences, with the parts between backticks set as code. */
export function prose(text: string): (string | TemplateResult)[] {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));
}
