import { html, type TemplateResult } from 'lit';

/** Draws a path from `@mdi/js`. */
export function icon(path: string): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${path}></path></svg>`;
}

/** Without an action the button looks disabled, but keeps the keyboard focus that a disabled one would drop. */
export function iconButton(path: string, label: string, action: (() => void) | undefined): TemplateResult {
  return html`<button class="icon-button" aria-label=${label} title=${label} aria-disabled=${!action} @click=${action}>
    ${icon(path)}
  </button>`;
}
