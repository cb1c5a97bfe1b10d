import { css, html, nothing, type TemplateResult } from 'lit';
import type { Row } from '../api/types';
import { eventSubtitle, formatCount, opTitle } from '../lib/format';
import { HARMLESS } from '../lib/states';
import './health-pill';
import { tail } from './text';

/** The contents of an event's row in a list. */
export function eventRow({ event, state, place, device }: Row): TemplateResult {
  const output = event.outputs.find(({ health }) => health?.finite === false) ?? event.outputs[0];
  const tag = (text: string, title = '') => html`<span class="tag" title=${title || nothing}>${text}</span>`;
  return html`
    <strong class="clip">${opTitle(event)}</strong>
    ${tail(eventSubtitle(event, place), 'name muted')}
    ${state === HARMLESS ? tag('harmless', 'This value did no harm') : nothing}
    ${event.output_count > 1 && event.kind === 'execution' ? tag(`${formatCount(event.output_count)} outputs`) : nothing}
    ${event.iteration === null ? nothing : tag(`iter ${formatCount(event.iteration)}`, 'Iteration of its loop, from 0')}
    ${device && tag(device)}
    <span class="step muted">${event.step === null ? nothing : `step ${formatCount(event.step)}`}</span>
    <tfdbg-health-pill .health=${output?.health ?? null}></tfdbg-health-pill>
  `;
}

export const eventRowStyles = css`
  .row {
    white-space: nowrap;
  }
  .name {
    flex: 1 1 0;
  }
  .step {
    flex: none;
    font-size: 12px;
  }
  .step + tfdbg-health-pill {
    --type-width: 80px;
  }
  @container (width < 600px) {
    .step + tfdbg-health-pill {
      --type-display: none;
    }
  }
  @container (width < 440px) {
    .step {
      display: none;
    }
  }
`;
