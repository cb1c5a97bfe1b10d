import { html, type TemplateResult } from 'lit';
import { arrowKeys } from './arrow-keys';

/** The tabs of a pane whose panel has the id "panel". Each tab's id is its key. */
export function tabList<Key extends string>(
  label: string,
  titles: [Key, string][],
  open: Key,
  onOpen: (key: Key) => void,
): TemplateResult {
  return html`<div role="tablist" aria-label=${label} @keydown=${arrowKeys({ activate: true, horizontal: true })}>
    ${titles.map(
      ([key, title]) =>
        html`<button
          id=${key}
          role="tab"
          aria-selected=${key === open}
          aria-controls="panel"
          tabindex=${key === open ? 0 : -1}
          @click=${() => onOpen(key)}
        >
          ${title}
        </button>`,
    )}
  </div>`;
}
