import { css, html, LitElement, nothing, svg } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { HistoryPoint, TensorHistory } from '../../api/types';
import { besidePointer } from '../../lib/canvas';
import { clamp } from '../../lib/clamp';
import { formatCount } from '../../lib/format';
import { describeShare, isBad, sharesOf } from '../../lib/health';
import { formatValue } from '../../lib/range';
import { SizeController } from '../../lib/size-controller';
import { HARMLESS, lookOf } from '../../lib/states';
import { baseStyles, controlStyles } from '../../styles/shared';
import { Columns, describeSteps, gapStyles, NAMES_PX, renderGaps } from './columns';
import { formatPower, LogAxis } from './log-axis';

const TOP_PX = 16;
const AXIS_PX = 20;
const COUNTS_PX = 34;

/** Null where only their presence is known. */
function badCount({ health }: HistoryPoint): number | null {
  const shares = health ? sharesOf(health).filter(isBad) : [];
  return shares.length && shares.every(({ count }) => count !== null)
    ? shares.reduce((sum, { count }) => sum + (count ?? 0), 0)
    : null;
}

export function hasSizes({ points }: TensorHistory): boolean {
  return points.some(({ peak }) => peak !== null);
}

export function describePoint(point: HistoryPoint): string {
  const { peak, state, health } = point;
  const shares = health && sharesOf(health).filter(isBad);
  const bad = shares?.map((share) => describeShare(share)) ?? (state ? ['NaN or Inf'] : []);
  const words = [describeSteps(point), peak === null ? '' : `largest ${formatValue(peak)}`, ...bad];
  return [...words, state === HARMLESS ? 'harmless' : ''].filter(Boolean).join(' · ');
}

/** One tensor's largest absolute value, and its NaN and Inf, step by step. */
@customElement('tfdbg-history-chart')
export class HistoryChart extends LitElement {
  @property({ attribute: false }) history!: TensorHistory;
  @property({ attribute: false }) step?: number | null;
  @property({ attribute: false }) onPick!: (point: HistoryPoint) => void;
  @property({ attribute: false }) toScale = true;
  @state() private hoverX?: number;
  /** The column that the keys have reached. In a report, the selection does not follow them. */
  @state() private cursor?: number;
  private readonly size = new SizeController(this);

  private get columns(): Columns {
    return new Columns(this.history.points, this.size.width, this.toScale);
  }

  override render() {
    const { columns, history, size } = this;
    const axisTop = size.height - AXIS_PX;
    const countsTop = hasSizes(history) ? axisTop - COUNTS_PX : TOP_PX;
    const selected = columns.holding(this.step);
    const pointed = this.hoverX === undefined ? this.cursor : columns.at(this.hoverX - NAMES_PX);
    const band = (column: number | undefined, look: string) => {
      if (column === undefined) return nothing;
      const { left, width } = columns.boxOf(column, 2);
      return svg`<rect class=${look} x=${left} y="2" width=${width} height=${Math.max(0, axisTop - 2)}></rect>`;
    };
    return html`
      ${renderGaps(columns)}
      <svg
        role="slider"
        tabindex="0"
        aria-label="History of ${history.name}"
        aria-valuemin=${history.points[0]?.first_step ?? 0}
        aria-valuemax=${history.points.at(-1)?.last_step ?? 0}
        aria-valuenow=${history.points[this.cursor ?? -1]?.first_step ?? this.step ?? 0}
        aria-valuetext=${this.describe(this.cursor ?? selected)}
        @pointermove=${(event: PointerEvent) => (this.hoverX = event.clientX - this.getBoundingClientRect().left)}
        @pointerleave=${() => (this.hoverX = undefined)}
        @click=${(event: MouseEvent) => this.pick(columns.at(event.clientX - this.getBoundingClientRect().left - NAMES_PX))}
        @keydown=${this.onKeyDown}
        @pointerdown=${() => (this.cursor = undefined)}
        @blur=${() => (this.cursor = undefined)}
      >
        <g transform="translate(${NAMES_PX})">
          ${band(pointed, 'pointed')} ${band(selected, 'selected')}
          ${hasSizes(history) ? this.renderSizes(countsTop - 10) : nothing} ${this.renderCounts(countsTop, axisTop)}
          <line class="rule" x2=${columns.plotPx} y1=${axisTop} y2=${axisTop}></line>
          <text class="end" x="-16" y=${axisTop + 11}>Step</text>
          ${columns.labels.map(({ step, x }) => svg`<text class="middle" x=${x} y=${axisTop + 11}>${formatCount(step)}</text>`)}
        </g>
      </svg>
      ${
        pointed === undefined
          ? nothing
          : html`<div
              class="tooltip"
              style="top: 4px; ${besidePointer(NAMES_PX + columns.middleOf(pointed), size.width)}"
            >
              ${this.describe(pointed)}
            </div>`
      }
    `;
  }

  private renderSizes(bottom: number) {
    const { columns } = this;
    const { points, dtype } = this.history;
    // A limit that is far off would flatten the curve.
    const isInReach = points.some(({ peak }) => (peak ?? 0) ** 4 >= (this.history.limit ?? Infinity));
    const limit = isInReach ? this.history.limit : null;
    const axis = new LogAxis([...points.map(({ peak }) => peak ?? 0), limit ?? 0], TOP_PX, bottom);
    const known = points.flatMap(({ peak }, column) =>
      peak === null ? [] : { column, x: columns.middleOf(column), y: axis.yOf(peak) },
    );
    const afterGaps = new Set(columns.gaps.map(({ before }) => before));
    const line = known.map(
      ({ column, x, y }, i) =>
        `${known[i - 1]?.column === column - 1 && !afterGaps.has(column) ? 'L' : 'M'}${x} ${y}h0`,
    );
    const last = points[known.at(-1)?.column ?? -1]?.peak ?? 0;
    const limitY = limit === null ? -Infinity : axis.yOf(limit);
    return svg`
      <text class="title" x=${12 - NAMES_PX} y=${(TOP_PX + bottom) / 2 - 7}>Largest</text>
      <text class="title" x=${12 - NAMES_PX} y=${(TOP_PX + bottom) / 2 + 7}>|value|</text>
      ${axis.exponents.map((exponent) => {
        const y = Math.round(axis.yOfExponent(exponent)) + 0.5;
        return svg`<line class="rule faint" x2=${columns.plotPx} y1=${y} y2=${y}></line>
          <text class="end" x="-8" y=${y}>${formatPower(exponent)}</text>`;
      })}
      ${
        limit === null
          ? nothing
          : svg`<line class="limit" x2=${columns.plotPx} y1=${limitY} y2=${limitY}></line>
            <text class="limit" x="4" y=${limitY - 8}>Limit of ${dtype}: ${formatValue(limit, 3)}</text>`
      }
      <path class="sizes" d=${line.join('')}></path>
      ${columns.plotPx / points.length >= 7 ? known.map(({ x, y }) => svg`<circle cx=${x} cy=${y} r="2.5"></circle>`) : nothing}
      <text class="value" x=${columns.plotPx + 8} y=${axis.yOf(last)}>${formatValue(last, 3)}</text>
    `;
  }

  private renderCounts(top: number, bottom: number) {
    const { columns } = this;
    const { points } = this.history;
    const most = Math.max(0, ...points.map((point) => badCount(point) ?? 0));
    const bars = points.map((point, column) => {
      if (!point.state) return nothing;
      // On a log scale, so that one element among millions has a bar.
      const count = badCount(point);
      const height = (bottom - top) * (count === null ? 0.5 : 0.25 + (0.75 * Math.log1p(count)) / Math.log1p(most));
      const box = columns.boxOf(column, 2);
      const width = box.width > 5 ? box.width - 1.5 : box.width;
      return svg`<rect class="count" style="color: var(--${lookOf(point.state).color})"
        x=${columns.middleOf(column) - width / 2} width=${width} y=${bottom - height} height=${Math.max(0, height)}></rect>`;
    });
    const summary = most ? `up to ${formatCount(most)}` : points.some(({ state }) => state) ? 'not counted' : 'none';
    return svg`<text class="title" x=${12 - NAMES_PX} y=${(top + bottom) / 2}>NaN or Inf elements</text>
      ${bars}<text x=${columns.plotPx + 8} y=${(top + bottom) / 2}>${summary}</text>`;
  }

  private describe(column: number | undefined): string {
    const point = this.history.points[column ?? -1];
    return point ? describePoint(point) + (point.ref ? '' : ' · events not kept') : '';
  }

  private pick(column: number | undefined): void {
    const point = this.history.points[column ?? -1];
    if (point) this.onPick(point);
  }

  private onKeyDown(event: KeyboardEvent): void {
    const moves: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
    const move = moves[event.key];
    if (move === undefined || event.altKey) return;
    event.preventDefault();
    this.cursor = clamp(
      (this.cursor ?? this.columns.holding(this.step) ?? 0) + move,
      0,
      this.history.points.length - 1,
    );
    this.pick(this.cursor);
  }

  static override styles = [
    baseStyles,
    controlStyles,
    gapStyles,
    css`
      :host {
        position: relative;
        display: block;
        --gap-bottom: ${AXIS_PX}px;
      }
      svg {
        position: absolute;
        width: 100%;
        height: 100%;
        cursor: pointer;
        font-size: 11px;
      }
      svg:focus:not(:focus-visible) {
        outline: none;
      }
      text {
        fill: var(--muted);
        dominant-baseline: central;
      }
      .end {
        text-anchor: end;
      }
      .middle {
        text-anchor: middle;
      }
      .value {
        fill: var(--text);
        font-weight: 500;
      }
      .rule {
        stroke: var(--finite);
      }
      .faint {
        stroke: var(--border);
        opacity: 0.7;
      }
      line.limit {
        stroke: var(--nan);
        stroke-dasharray: 5 3;
      }
      text.limit {
        fill: var(--nan);
      }
      .sizes {
        fill: none;
        stroke: var(--text);
        stroke-width: 1.75;
        stroke-linecap: round;
        stroke-linejoin: round;
      }
      circle {
        fill: var(--text);
      }
      .count {
        fill: currentcolor;
        shape-rendering: crispedges;
      }
      .pointed {
        fill: var(--hover);
      }
      .selected {
        fill: var(--selected);
        stroke: var(--accent);
      }
    `,
  ];
}
