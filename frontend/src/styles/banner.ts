import { css } from 'lit';

/** An answer across the top of the page, with a box beside it. */
export const bannerStyles = css`
  :host {
    display: grid;
  }
  section {
    display: flex;
    align-items: flex-start;
    gap: 12px;
    padding: 12px 12px 12px 16px;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--surface);
    font-size: 14px;
    overflow-wrap: anywhere;
  }
  section > .icon {
    width: 24px;
    height: 24px;
    color: var(--status);
  }
  .story {
    display: grid;
    flex: 7;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    min-width: 0;
  }
  .story > * {
    max-width: 1100px;
  }
  h1 {
    font-size: 17px;
    font-weight: 500;
    line-height: 24px;
  }
  .where {
    display: flex;
    align-items: center;
    gap: 8px;
    margin-top: 2px;
    font-size: 13px;
    white-space: nowrap;
  }
  .where strong {
    color: var(--text);
  }
  .location {
    padding: 1px 8px;
    border-radius: 4px;
    background: var(--selected);
    color: var(--accent-text);
    font-weight: 700;
  }
  .location:hover {
    text-decoration: underline;
  }
  .fix {
    display: grid;
    flex: 6;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    align-content: start;
    min-width: 0;
    max-width: 760px;
    margin-left: 12px;
    align-self: stretch;
    padding: 8px 14px 10px;
    border-radius: 6px;
    background: var(--inset);
  }
  @media (width < 1280px) {
    section {
      font-size: 13px;
    }
    h1 {
      font-size: 15px;
      line-height: 22px;
    }
  }
`;
