import { css, html, nothing, type TemplateResult } from 'lit';
import type { Row } from '../api/types';
import { eventSubtitle, formatCount, opTitle } from '../lib/format';
import { formatEventMoment } from '../lib/position';
import './health-pill';
import { roleTag, roleTagStyles } from './role-tag';
import { tail } from './text';

/** The contents of an event's row in a list. */
export function eventRow({ event, role, place, device }: Row): TemplateResult {
  const output = event.outputs.find(({ health }) => health?.finite === false) ?? event.outputs[0];
  const tag = (text: string, title = '') => html`<span class="tag" title=${title || nothing}>${text}</span>`;
  return html`
    <strong class="clip">${opTitle(event)}</strong>
    ${tail(eventSubtitle(event, place), 'name muted')} ${role === 'spread' ? nothing : roleTag(role)}
    ${event.output_count > 1 && event.kind === 'execution' ? tag(`${formatCount(event.output_count)} outputs`) : nothing}
    ${event.iteration === null ? nothing : tag(`iter ${formatCount(event.iteration)}`, 'Iteration of its loop, from 0')}
    ${device && tag(device)}
    <span class="step muted">${formatEventMoment(event)}</span>
    <tfdbg-health-pill .health=${output?.health ?? null}></tfdbg-health-pill>
  `;
}

export const eventRowStyles = css`
  ${roleTagStyles}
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
