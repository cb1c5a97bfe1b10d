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
  hasProportions,
  isBad,
  sharesOf,
  type Share,
} from '../lib/health';
import { describeExtreme, describeLimit, extremesOf, formatValue, type Extreme } from '../lib/range';
import { baseStyles } from '../styles/shared';

const STRIPE_PX = 3;
const BRIEF_DIGITS = 2;

/** A tensor at a glance: its type, a bar of its elements, their range, and in words what is wrong with them. */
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
    const extremes = health ? extremesOf(health) : [];
    const remarks = [
      ...(health?.holds.length ? ['elements not counted'] : []),
      ...(health && extremes.some(({ nearsLimit }) => nearsLimit) ? [describeLimit(health)] : []),
    ];
    const facts = [counts, extremes.map(describeExtreme).join(', '), ...remarks].filter(Boolean).join('; ');
    const description = type ? `${type}: ${facts}` : facts;
    return html`
      <div class="pill" role="img" aria-label=${description} title=${description}>
        <span class="type mono muted clip">${this.detailed ? type : health && describeTypeBriefly(health)}</span>
        <span class="bar">${hasProportions(shares) ? shares.map(segment) : stripes(shares)}</span>
        <span class="labels">
          ${shares.length || extremes.length ? nothing : html`<span class="muted">${counts}</span>`}
          ${
            this.detailed
              ? [
                  shares.map(legendEntry),
                  extremes.map((each) => html`<span><span class="muted">${each.name}</span> ${figure(each)}</span>`),
                  remarks.map((remark) => html`<span class="muted">${remark}</span>`),
                ]
              : briefLabels(shares, extremes)
          }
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
        display: var(--type-display, block);
        min-width: var(--type-width, 0);
        max-width: 150px;
        text-align: right;
      }
      .bar {
        display: flex;
        flex: none;
        gap: 1px;
        width: var(--bar-width, 52px);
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
        width: var(--labels-width, 104px);
      }
      .range {
        font-size: 11px;
      }
      .exact-zero {
        color: var(--text);
        font-weight: 700;
      }
      .near-limit {
        color: var(--caution);
        font-weight: 700;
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
          width: var(--bar-width, 40px);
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

function segment({ kind, count }: Share) {
  return html`<span class=${kind} style="flex-grow: ${count ?? 1}; background: var(--${kind})"></span>`;
}

/** Stripes say which classes are there, and not how much of each. */
function stripes(shares: Share[]) {
  const bands = shares.filter(isBad).flatMap(({ kind }) => [kind, 'zero']);
  const stops = bands.map((kind, i) => `var(--${kind}) ${i * STRIPE_PX}px ${(i + 1) * STRIPE_PX}px`);
  return html`<span style="flex-grow: 1; background: repeating-linear-gradient(120deg, ${stops.join()})"></span>`;
}

function figure({ value, nearsLimit }: Extreme, digits?: number) {
  const look = nearsLimit ? 'near-limit' : value === 0 ? 'exact-zero' : '';
  return html`<span class=${look}>${formatValue(value, digits)}</span>`;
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

function briefLabels(shares: Share[], extremes: Extreme[]) {
  const bad = shares.filter(isBad);
  if (bad.length > 1) return bad.map((share) => alarm(share, CLASS_LABEL[share.kind], 'several'));
  if (bad[0]) return alarm(bad[0], describeShare(bad[0], formatShortCount));
  // Zeros are what a Log or a division trips over next, so they are worth naming.
  const zeros = shares.find(({ kind }) => kind === 'zero');
  const [low, high] = extremes.map((each) => figure(each, BRIEF_DIGITS));
  if (low && (!zeros || !high || extremes.some(({ nearsLimit }) => nearsLimit))) {
    return html`<span class="range muted clip">${low}${high ? [' … ', high] : nothing}</span>`;
  }
  if (!shares.length) return nothing;
  return html`<span class="muted">${zeros ? describeShare(zeros, formatShortCount) : 'finite'}</span>`;
}
