import { css } from 'lit';

/** Resets, text and controls that every element uses. */
export const baseStyles = css`
  :host,
  * {
    box-sizing: border-box;
  }
  * {
    scrollbar-width: thin;
    scrollbar-color: var(--finite) transparent;
  }
  h1,
  h2,
  h3,
  p,
  ul,
  ol,
  pre {
    margin: 0;
    padding: 0;
    font: inherit;
  }
  ul,
  ol {
    list-style: none;
  }
  button {
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-align: left;
  }
  button,
  summary {
    cursor: pointer;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  code,
  .mono {
    font-family: var(--mono);
    font-size: 0.92em;
  }
  p code,
  li > code {
    padding: 1px 4px;
    border-radius: 4px;
    background: color-mix(in srgb, var(--muted) 12%, transparent);
  }
  strong {
    font-weight: 500;
  }
  .muted {
    color: var(--muted);
  }
  .icon {
    flex: none;
    width: 16px;
    height: 16px;
    fill: currentcolor;
  }

  /* Right-to-left overflow cuts the start of a name and keeps its telling end. */
  .tail {
    min-width: 0;
    overflow: hidden;
    direction: rtl;
    text-align: left;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .clip {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .label {
    color: var(--muted);
    font-size: 11px;
    font-weight: 500;
    letter-spacing: 0.05em;
    text-transform: uppercase;
  }
  .tag {
    flex: none;
    padding: 0 6px;
    border: 1px solid var(--border);
    border-radius: 9px;
    color: var(--muted);
    font-size: 11px;
    line-height: 16px;
    white-space: nowrap;
  }
  .icon-button {
    display: grid;
    flex: none;
    place-items: center;
    width: 26px;
    height: 26px;
    border-radius: 5px;
  }
  .icon-button:hover {
    background: var(--hover);
  }
  .icon-button[aria-disabled='true'] {
    background: none;
    opacity: 0.35;
    cursor: default;
  }
`;

/** A bordered card with a header, a scrolling body and selectable rows. */
export const paneStyles = css`
  :host {
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--surface);
    container-type: inline-size;
  }
  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    height: 34px;
    padding: 0 12px;
    border-bottom: 1px solid var(--border);
    white-space: nowrap;
  }
  h2 {
    font-weight: 500;
  }
  .body {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .message {
    margin: auto;
    padding: 16px 24px;
    max-width: 480px;
    color: var(--muted);
    text-align: center;
    overflow-wrap: anywhere;
  }
`;

export const rowStyles = css`
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    min-height: 28px;
    padding: 0 12px;
  }
  button.row:hover,
  .row[role='option']:hover,
  summary.row:hover {
    background: var(--hover);
  }
  .row.row:is([aria-current='true'], [aria-selected='true']) {
    background: var(--selected);
    box-shadow: inset 3px 0 var(--accent);
  }
  summary.row {
    gap: 4px;
    padding-left: 8px;
    color: var(--muted);
  }
  summary::-webkit-details-marker {
    display: none;
  }
  details[open] > summary .icon {
    rotate: 90deg;
  }
`;
