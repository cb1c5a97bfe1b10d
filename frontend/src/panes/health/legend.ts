import { css, html, type TemplateResult } from 'lit';

/** A strip of the theme's colours of that name, between the words for its ends. */
export function rampKey(ramp: string, low: string, high: string): TemplateResult {
  return html`<span
    >${low}<i class="ramp" style="background: linear-gradient(90deg, var(--${ramp}))"></i>${high}</span
  >`;
}

export function markKey(
  look: 'zero' | 'stuck' | 'limit' | 'bad' | 'other',
  words: string,
  title = words,
): TemplateResult {
  return html`<span title=${title}><i class=${look}></i>${words}</span>`;
}

export const legendStyles = css`
  .legend {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
    color: var(--muted);
    font-size: 11px;
  }
  .legend > span {
    display: flex;
    align-items: center;
    gap: 4px;
    white-space: nowrap;
  }
  .legend i {
    width: 14px;
    height: 10px;
  }
  .legend .ramp {
    width: 72px;
  }
  .legend .zero {
    background: var(--all-zero);
  }
  .legend .stuck {
    background: repeating-linear-gradient(90deg, var(--all-zero) 0 3px, transparent 3px 5px);
  }
  .legend .limit {
    height: 3px;
    background: var(--limit);
  }
  .legend .bad {
    height: 6px;
    background: var(--bad);
  }
  .legend .other {
    height: 2px;
    background: var(--other-run);
  }
`;
