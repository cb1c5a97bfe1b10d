import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { PathStep } from '../../api/types';
import { formatLocation, opName, opTitle } from '../../lib/format';
import { isBad, sharesOf } from '../../lib/health';
import { StoreElement } from '../../state/store-element';
import { baseStyles, rowStyles } from '../../styles/shared';
import { arrowKeys } from '../../widgets/arrow-keys';
import '../../widgets/health-pill';
import { tail } from '../../widgets/text';

/** The ops that a finding's value went through, from its origin to where it ended. */
@customElement('tfdbg-finding-path')
export class FindingPath extends StoreElement {
  private revealedRef?: string;

  override render() {
    const { finding } = this.store;
    if (!finding) return nothing;
    return html`
      <ol aria-label="Path of the finding" @keydown=${arrowKeys({ activate: true })}>
        ${finding.path.map((step) => this.renderStep(step))}
      </ol>
    `;
  }

  private renderStep(step: PathStep) {
    const { ref, health, remark } = step;
    const worst = health && sharesOf(health).find(isBad);
    const location = formatLocation(step);
    return html`<li>
      <button class="row" aria-current=${ref === this.store.selectedRef} @click=${() => this.store.select(ref, 'path')}>
        <span class="dot" style=${worst ? `background: var(--${worst.kind}); border: 0` : nothing}></span>
        <span class="text">
          <span class="line">
            <strong class="clip">${opTitle(step)}</strong>
            ${remark ? html`<span class="tag clip" title=${remark}>${remark}</span>` : nothing}
          </span>
          <span class="line where muted">
            ${location ? tail(location, 'location mono') : nothing} ${tail(opName(step), 'name')}
          </span>
        </span>
        <tfdbg-health-pill .health=${health}></tfdbg-health-pill>
      </button>
    </li>`;
  }

  override updated(): void {
    if (this.revealedRef === this.store.selectedRef) return;
    this.revealedRef = this.store.selectedRef;
    const row = this.renderRoot.querySelector<HTMLElement>('[aria-current=true]');
    // Not scrollIntoView, which would also scroll a short window away from the verdict.
    if (row)
      this.scrollTop = Math.min(
        row.offsetTop,
        Math.max(this.scrollTop, row.offsetTop + row.offsetHeight - this.clientHeight),
      );
  }

  static override styles = [
    baseStyles,
    rowStyles,
    css`
      :host {
        position: relative;
        overflow: auto;
        scrollbar-width: thin;
        scrollbar-color: var(--finite) transparent;
      }
      .row {
        position: relative;
        gap: 10px;
        height: 42px;
      }
      /* A rail joins the dots, to show that the value flows down the list. */
      .row::before {
        content: '';
        position: absolute;
        inset: 0 auto 0 18px;
        width: 2px;
        background: var(--border);
      }
      li:first-child > .row::before {
        top: 50%;
      }
      li:last-child > .row::before {
        bottom: 50%;
      }
      .dot {
        z-index: 1;
        flex: none;
        width: 10px;
        height: 10px;
        margin-left: 2px;
        border: 2px solid var(--positive);
        border-radius: 50%;
        background: var(--surface);
      }
      .text {
        flex: 1;
        min-width: 0;
        line-height: 17px;
      }
      .line {
        display: flex;
        align-items: baseline;
        gap: 8px;
      }
      .tag {
        flex: 0 100 auto;
        line-height: 15px;
      }
      .where {
        font-size: 12px;
      }
      .name {
        flex: 1 1 0;
      }
    `,
  ];
}
