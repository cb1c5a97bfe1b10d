import { css, html, LitElement, nothing, svg } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Series, SignalRow } from '../../api/types';
import { besidePointer } from '../../lib/canvas';
import { clamp } from '../../lib/clamp';
import { formatValue } from '../../lib/range';
import { SizeController } from '../../lib/size-controller';
import { lookOf } from '../../lib/states';
import { baseStyles, controlStyles } from '../../styles/shared';
import { Columns, describeSteps, NAMES_PX, type Steps } from './columns';
import { signalRow } from './grid';
import { pinStyles, renderPin, type Pin } from './pins';

const MARGIN_PX = 10;
const LOG_FROM_RATIO = 30;

/** The loss or its scale, on the columns of the heatmap beneath it. */
@customElement('tfdbg-loss-chart')
export class LossChart extends LitElement {
  @property() label = '';
  @property({ attribute: false }) row!: SignalRow;
  @property({ attribute: false }) steps!: Steps[];
  @property({ attribute: false }) step?: number | null;
  @property({ attribute: false }) otherRun?: string;
  @property({ attribute: false }) pins: Pin[] = [];
  @property({ attribute: false }) onPick!: (column: number) => void;
  @state() private pointed?: number;
  private readonly size = new SizeController(this);

  private get columns(): Columns {
    return new Columns(this.steps, this.size.width, true);
  }

  override render() {
    const { columns, row, steps, pointed } = this;
    const selected = columns.holding(this.step);
    const box = selected === undefined ? undefined : columns.boxOf(selected, 3);
    return html`
      <svg
        role="slider"
        tabindex="0"
        aria-label=${this.label}
        aria-valuemin=${steps[0]?.first_step ?? 0}
        aria-valuemax=${steps.at(-1)?.last_step ?? 0}
        aria-valuenow=${this.step ?? 0}
        aria-valuetext=${this.describe(selected)}
        @pointermove=${(event: PointerEvent) => (this.pointed = this.columnAt(event))}
        @pointerleave=${() => (this.pointed = undefined)}
        @click=${(event: MouseEvent) => this.pick(this.columnAt(event))}
        @keydown=${this.onKeyDown}
      >
        <g transform="translate(${NAMES_PX})">
          ${box && svg`<rect class="selected" x=${box.left} y="1" width=${box.width} height=${this.size.height}></rect>`}
          ${this.renderCurves()} ${this.renderBadSteps(row.own)}
        </g>
      </svg>
      ${this.pins.map((pin) => renderPin(pin, columns, MARGIN_PX))}
      ${
        pointed === undefined
          ? nothing
          : html`<div
              class="tooltip"
              style="top: 4px; ${besidePointer(NAMES_PX + columns.middleOf(pointed), this.size.width)}"
            >
              ${this.describe(pointed)}
            </div>`
      }
    `;
  }

  private renderCurves() {
    const { columns, label } = this;
    const { own, other } = this.row;
    const { height } = this.size;
    const values = [...own.peak, ...(other?.peak ?? [])].filter((value) => value !== null);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const isLog = low > 0 && high / low > LOG_FROM_RATIO;
    const title = svg`<text class="title" x=${12 - NAMES_PX} y=${height / 2}>${label}<tspan>${isLog ? ' (log)' : ''}</tspan></text>`;
    if (!values.length) return title;
    const scaled = isLog ? Math.log : Number;
    const yOf = (value: number) => {
      const share = high > low ? (scaled(value) - scaled(low)) / (scaled(high) - scaled(low)) : 0.5;
      return height - MARGIN_PX - share * (height - 2 * MARGIN_PX);
    };
    const curve = ({ peak }: Series) =>
      peak
        .map((value, i) =>
          value === null ? '' : `${(peak[i - 1] ?? null) === null ? 'M' : 'L'}${columns.middleOf(i)} ${yOf(value)}h0`,
        )
        .join('');
    const last = own.peak.findLast((value) => value !== null);
    return svg`
      ${title}
      ${[...new Set([low, high])].map(
        (value) => svg`<line x2=${columns.plotPx} y1=${yOf(value)} y2=${yOf(value)}></line>
          <text class="end" x="-12" y=${yOf(value)}>${formatValue(value, high - low < Math.abs(high) / 50 ? 5 : 3)}</text>`,
      )}
      ${other && svg`<path class="other" d=${curve(other)}></path>`}
      <path d=${curve(own)}></path>
      ${last === undefined ? nothing : svg`<text class="title" x=${columns.plotPx + 8} y=${yOf(last)}>${signalRow(this.row, {}).summary}</text>`}
    `;
  }

  private renderBadSteps({ states }: Series) {
    const { columns } = this;
    return states.map((state, column) => {
      if (!state) return nothing;
      const { left, width } = columns.boxOf(column, 2);
      return svg`<rect class="bad" style="fill: var(--${lookOf(state).color})" x=${left} y=${this.size.height - 7} width=${width} height="5"></rect>`;
    });
  }

  private describe(column = -1): string {
    const steps = this.steps[column];
    const words = steps
      ? [describeSteps(steps), ...signalRow(this.row, { otherRun: this.otherRun }).describe(column)]
      : [];
    return words.filter(Boolean).join(' · ');
  }

  private columnAt({ clientX }: MouseEvent): number | undefined {
    return this.columns.at(clientX - this.getBoundingClientRect().left - NAMES_PX);
  }

  private pick(column: number | undefined): void {
    if (column !== undefined) this.onPick(column);
  }

  private onKeyDown(event: KeyboardEvent): void {
    const moves: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
    const move = moves[event.key];
    if (move === undefined || event.altKey) return;
    event.preventDefault();
    this.pick(clamp(this.columns.nearest(this.step ?? 0) + move, 0, this.steps.length - 1));
  }

  static override styles = [
    baseStyles,
    controlStyles,
    pinStyles,
    css`
      :host {
        position: relative;
        display: block;
      }
      svg[role] {
        position: absolute;
        width: 100%;
        height: 100%;
        cursor: pointer;
        font-size: 11px;
      }
      svg:focus:not(:focus-visible) {
        outline: none;
      }
      text,
      tspan {
        fill: var(--muted);
        font-weight: 400;
        dominant-baseline: central;
      }
      .title {
        fill: var(--text);
        font-weight: 500;
      }
      .end {
        text-anchor: end;
      }
      line {
        stroke: var(--border);
      }
      g path {
        fill: none;
        stroke: var(--text);
        stroke-width: 1.5;
        stroke-linecap: round;
        stroke-linejoin: round;
      }
      path.other {
        stroke: var(--other-run);
      }
      .bad {
        shape-rendering: crispedges;
      }
      .selected {
        fill: var(--selected);
        stroke: var(--accent);
      }
    `,
  ];
}
