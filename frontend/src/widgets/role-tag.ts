import { css, html, nothing, type TemplateResult } from 'lit';
import type { Row } from '../api/types';

const MEANINGS: Record<NonNullable<Row['role']>, string> = {
  origin: 'A harmful NaN or Inf was made, or first seen, here',
  'feeds origin': 'The origin made its harmful value from this one',
  spread: 'It came after a fault, and is not known to be harmless',
  harmless: 'This value reached no result, applied gradient or variable',
};

/** What part an alert had in the run's faults. */
export function roleTag(role: Row['role']): TemplateResult | typeof nothing {
  return role ? html`<span class="tag" data-role=${role} title=${MEANINGS[role]}>${role}</span>` : nothing;
}

export const roleTagStyles = css`
  [data-role$='origin'] {
    border-color: var(--nan);
    color: var(--nan);
  }
  [data-role='origin'] {
    background: var(--nan);
    color: var(--surface);
    font-weight: 500;
  }
  [data-role='harmless'] {
    color: var(--harmless);
  }
`;
