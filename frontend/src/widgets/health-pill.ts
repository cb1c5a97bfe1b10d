import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Health } from '../api/types';
import { formatShortCount } from '../lib/format';
import {
  CLASS_LABEL,
  describeAbsence,
  describeShare,
  describeType,
  describeTypeBriefly,
  isBad,
  sharesOf,
  type Share,
} from '../lib/health';
import { baseStyles } from '../styles/shared';

/** A tensor at a glance: its type, a proportional bar of its elements, and in words what is wrong with them. */
@customElement('tfdbg-health-pill')
export class HealthPill extends LitElement {
  @property({ attribute: false }) health: Health | null = null;
  /** Spells out every count. Otherwise the pill has fixed columns that line up in a list. */
  @property({ type: Boolean, reflect: true }) detailed = false;

  override render() {
    const { health } = this;
    const shares = health ? sharesOf(health) : [];
    const type = health ? describeType(health) : '';
    const counts = shares.length ? shares.map((share) => describeShare(share)).join(', ') : describeAbsence(health);
    const description = type ? `${type}: ${counts}` : counts;
    return html`
      <div class="pill" role="img" aria-label=${description} title=${description}>
        <span class="type mono muted clip">${this.detailed ? type : health && describeTypeBriefly(health)}</span>
        <span class="bar">
          ${shares.map(({ kind, count }) => html`<span class=${kind} style="flex-grow: ${count ?? 1}; background: var(--${kind})"></span>`)}
        </span>
        <span class="labels">
          ${shares.length ? nothing : html`<span class="muted">${counts}</span>`}
          ${this.detailed ? shares.map(legendEntry) : briefLabels(shares)}
        </span>
      </div>
    `;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: block;
        flex: none;
      }
      .pill {
        display: flex;
        align-items: center;
        gap: 8px;
        font-size: 12px;
        white-space: nowrap;
      }
      .type {
        min-width: var(--type-width, 0);
        max-width: 150px;
        text-align: right;
      }
      .bar {
        display: flex;
        flex: none;
        gap: 1px;
        width: 64px;
        height: 10px;
        overflow: hidden;
        border-radius: 3px;
        forced-color-adjust: none;
      }
      .bar:not(:has(span)) {
        border: 1px dashed var(--border);
      }
      /* The basis keeps one element among millions in sight. */
      .bar span {
        flex-basis: 3px;
      }
      .bar :is(.nan, .neg_inf, .pos_inf) {
        flex-basis: 5px;
      }
      .labels {
        display: flex;
        gap: 4px;
        width: 78px;
      }
      .alarm {
        font-weight: 500;
      }
      .several {
        font-size: 11px;
        letter-spacing: -0.02em;
      }
      .swatch {
        display: inline-block;
        width: 8px;
        height: 8px;
        margin-right: 5px;
        border-radius: 2px;
      }
      @container (width < 480px) {
        /* In a narrow row the op's name matters more. The tooltip still tells the type. */
        :host(:not([detailed])) .type {
          display: none;
        }
        .bar {
          width: 40px;
        }
      }
      :host([detailed]) .pill {
        flex-wrap: wrap;
        gap: 4px 12px;
      }
      :host([detailed]) .type {
        max-width: 100%;
      }
      :host([detailed]) :is(.type:empty, .bar:not(:has(span))) {
        display: none;
      }
      :host([detailed]) .bar {
        flex: 1 1 80px;
        max-width: 320px;
        height: 12px;
      }
      :host([detailed]) .labels {
        flex-wrap: wrap;
        gap: 0 14px;
        width: 100%;
      }
    `,
  ];
}

function alarm(share: Share, text: string, classes = '') {
  return html`<span class="alarm ${classes}" style="color: var(--${share.kind})">${text}</span>`;
}

function legendEntry(share: Share) {
  const text = describeShare(share);
  return html`<span
    ><span class="swatch" style="background: var(--${share.kind})"></span
    >${isBad(share) ? alarm(share, text) : text}</span
  >`;
}

function briefLabels(shares: Share[]) {
  const bad = shares.filter(isBad);
  if (bad.length > 1) return bad.map((share) => alarm(share, CLASS_LABEL[share.kind], 'several'));
  if (bad[0]) return alarm(bad[0], describeShare(bad[0], formatShortCount));
  if (!shares.length) return nothing;
  // Zeros are what a Log or a division trips over next, so they are worth naming.
  const zeros = shares.find(({ kind }) => kind === 'zero');
  return html`<span class="muted">${zeros ? describeShare(zeros, formatShortCount) : 'finite'}</span>`;
}
