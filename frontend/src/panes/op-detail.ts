import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { EventDetail, EventRow, Link } from '../api/types';
import { eventSubtitle, formatCount, opName, opTitle } from '../lib/format';
import { formatEventMoment } from '../lib/position';
import { StoreElement } from '../state/store-element';
import { baseStyles, paneStyles, rowStyles } from '../styles/shared';
import { arrowKeys } from '../widgets/arrow-keys';
import '../widgets/health-pill';
import { tail } from '../widgets/text';

/** The selected op: what it made, what it was given, and where its value went. */
@customElement('tfdbg-op-detail')
export class OpDetail extends StoreElement {
  private shownRef?: string;
  /** Asking the element would force a layout. */
  private isScrolled = false;

  override render() {
    const { detail, detailError } = this.store;
    if (!detail) {
      return html`
        <header><h2>Selected op</h2></header>
        <p class="message">${detailError?.message ?? 'Select an event to see its inputs and consumers.'}</p>
      `;
    }
    const { event } = detail;
    return html`
      <header tabindex="-1">
        <h2 class="clip">${opTitle(event)}</h2>
        ${tail(eventSubtitle(event), 'name muted')} ${this.renderContext(detail)}
      </header>
      <div class="body" @scroll=${() => (this.isScrolled = true)} @keydown=${arrowKeys()}>
        ${this.renderOutputs(event)} ${detail.forward ? this.renderLinks('Gradient of', [detail.forward], 1) : nothing}
        ${this.renderLinks('Inputs', detail.inputs, detail.input_count)}
        ${this.renderLinks('Consumers', detail.consumers, detail.consumer_count)}
      </div>
    `;
  }

  override updated(): void {
    const ref = this.store.detail?.event.ref;
    if (ref !== this.shownRef && this.isScrolled) this.renderRoot.querySelector('.body')?.scrollTo(0, 0);
    this.shownRef = ref;
  }

  private renderContext({ event, device }: EventDetail) {
    const moment = formatEventMoment(event);
    return html`
      ${event.graph_name ? html`<span class="tag optional" title="Graph ${event.graph_name}">${tail(event.graph_name)}</span>` : nothing}
      ${device ? html`<span class="tag optional" title=${device}>${shortDevice(device)}</span>` : nothing}
      ${moment ? html`<span class="tag moment">${moment}</span>` : nothing}
      ${event.iteration === null ? nothing : html`<span class="tag" title="Of its loop, from 0">iteration ${formatCount(event.iteration)}</span>`}
    `;
  }

  private renderOutputs({ kind, outputs, output_count }: EventRow) {
    const absence = kind === 'op' || output_count ? 'not recorded' : 'none';
    return html`<section aria-label="Outputs">
      <h3 class="label">${output_count > 1 ? 'Outputs' : 'Output'}</h3>
      <ul>
        ${outputs.map(
          ({ slot, health }) =>
            html`<li class="row output">
              ${output_count > 1 ? html`<span class="mono muted" title="Output slot">:${slot ?? '?'}</span>` : nothing}
              <tfdbg-health-pill detailed .health=${health}></tfdbg-health-pill>
            </li>`,
        )}
        ${remainder(outputs.length, output_count, absence)}
      </ul>
    </section>`;
  }

  private renderLinks(title: string, links: Link[], count: number) {
    return html`<section aria-label=${title}>
      <h3 class="label">${title}</h3>
      <ul>
        ${links.map((link) => html`<li>${this.renderLink(link)}</li>`)}
        ${remainder(links.length, count, 'none recorded')}
      </ul>
    </section>`;
  }

  private renderLink(link: Link) {
    const { ref, op_type, op_name, health, remark } = link;
    const content = html`
      ${op_type ? html`<strong class="clip">${op_type}</strong>` : nothing}
      ${op_type || op_name ? tail(opName(link), 'name muted') : nothing}
      ${
        health || !remark
          ? html`<tfdbg-health-pill .health=${health}></tfdbg-health-pill>`
          : html`<span class="remark muted">${remark}</span>`
      }
    `;
    if (ref === null) return html`<div class="row">${content}</div>`;
    return html`<button class="row" title=${remark ?? nothing} @click=${() => this.follow(ref)}>${content}</button>`;
  }

  /** The link is about to vanish, so the keyboard focus moves to the head of the pane and is not lost. */
  private follow(ref: string): void {
    this.renderRoot.querySelector('header')?.focus();
    this.store.reveal(ref);
  }

  static override styles = [
    baseStyles,
    paneStyles,
    rowStyles,
    css`
      header:focus-visible {
        outline: none;
      }
      h2,
      strong {
        flex: 0 1 auto;
      }
      .name {
        flex: 1 1 0;
      }
      .tag:not(.moment) {
        display: flex;
        max-width: 140px;
      }
      section {
        display: grid;
        grid-template-columns: 96px minmax(0, 1fr);
        padding: 2px 0;
      }
      section + section {
        border-top: 1px solid var(--border);
      }
      h3.label {
        padding-left: 12px;
        line-height: 28px;
        white-space: nowrap;
      }
      .row {
        padding-left: 6px;
        border-radius: 4px 0 0 4px;
      }
      .output {
        align-items: flex-start;
        padding-block: 5px;
      }
      .output tfdbg-health-pill {
        flex: 1;
        min-width: 0;
      }
      button strong {
        text-decoration: underline var(--finite);
        text-underline-offset: 3px;
      }
      button:hover strong {
        color: var(--accent-text);
        text-decoration-color: currentcolor;
      }
      .remark {
        font-size: 12px;
      }
      @container (width < 480px) {
        .optional {
          display: none;
        }
        section {
          grid-template-columns: 78px minmax(0, 1fr);
        }
        h3.label {
          font-size: 12px;
          letter-spacing: 0;
          text-transform: none;
        }
      }
    `,
  ];
}

/** Such as "CPU:0", or in a job "worker 1 CPU:0". */
function shortDevice(device: string): string {
  const [, job, task, unit] = /^\/job:([^/]+)\/replica:\d+\/task:(\d+)\/device:(.+)$/.exec(device) ?? [];
  return job && job !== 'localhost' ? `${job} ${task ?? ''} ${unit ?? ''}` : (unit ?? device);
}

function remainder(shown: number, count: number, absence: string) {
  if (!shown) return html`<li class="row muted">${absence}</li>`;
  return count > shown ? html`<li class="row muted">and ${formatCount(count - shown)} more</li>` : nothing;
}
