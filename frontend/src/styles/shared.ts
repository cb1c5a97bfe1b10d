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
  .unseen {
    position: absolute;
    overflow: hidden;
    width: 1px;
    height: 1px;
    clip-path: inset(50%);
    white-space: nowrap;
  }
`;

/** A view inside a pane: a bar of fields and buttons, and what they control. */
export const controlStyles = css`
  .bar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 6px;
    min-height: 37px;
    padding: 5px 8px;
    border-bottom: 1px solid var(--border);
  }
  .spacer {
    flex: 1;
  }
  input,
  select,
  .chip {
    min-width: 0;
    height: 26px;
    padding: 0 8px;
    border: 1px solid var(--border);
    border-radius: 5px;
    background: var(--surface);
    color: inherit;
    font: inherit;
    font-size: 12px;
  }
  select {
    padding: 0 2px 0 4px;
    text-overflow: ellipsis;
  }
  input::placeholder {
    color: var(--muted);
  }
  .chip {
    display: inline-flex;
    align-items: center;
    gap: 4px;
    text-decoration: none;
    white-space: nowrap;
  }
  .chip:hover {
    background: var(--hover);
  }
  .chip[aria-pressed='true'],
  .is-set {
    border-color: var(--accent);
    background: var(--selected);
  }
  .message {
    display: grid;
    gap: 8px;
    margin: auto;
    padding: 16px 24px;
    max-width: 520px;
    color: var(--muted);
    text-align: center;
    overflow-wrap: anywhere;
  }
  .message strong {
    color: var(--text);
  }
  .tooltip {
    position: absolute;
    z-index: 2;
    padding: 2px 8px;
    border-radius: 4px;
    background: var(--text);
    color: var(--surface);
    font-size: 12px;
    white-space: nowrap;
    pointer-events: none;
  }
`;

/** Fills a tab's panel, as a column. */
export const viewStyles = css`
  :host {
    position: relative;
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }
`;

export const tabStyles = css`
  header {
    gap: 0;
    padding: 0 4px 0 0;
  }
  [role='tablist'] {
    display: flex;
    flex: 1;
    align-self: stretch;
    min-width: 0;
  }
  [role='tab'] {
    overflow: hidden;
    padding: 0 clamp(6px, 2cqw, 12px);
    color: var(--muted);
    font-weight: 500;
    text-overflow: ellipsis;
  }
  [role='tab']:hover {
    color: var(--text);
  }
  [role='tab'][aria-selected='true'] {
    color: var(--text);
    box-shadow: inset 0 -2px var(--accent);
  }
  [role='tabpanel'] {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    min-height: 0;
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
