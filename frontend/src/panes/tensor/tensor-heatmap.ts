import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import type { Heatmap } from '../../api/types';
import { freshSurface, Painted } from '../../lib/canvas';
import { formatCount } from '../../lib/format';
import { formatValue } from '../../lib/range';
import { SizeController } from '../../lib/size-controller';
import { lookOf } from '../../lib/states';
import { baseStyles } from '../../styles/shared';
import type { Slice } from './slice';

const CAPTION_PX = 20;
const MIN_MARK_PX = 4;
const MIN_LABELLED_PX = 26;

function extent({ values }: Heatmap): [low: number, high: number] {
  let [low, high] = [0, 0];
  for (const value of values.flat()) [low, high] = [Math.min(low, value ?? 0), Math.max(high, value ?? 0)];
  return [low, high];
}

/** A whole plane of a tensor at a glance. A click puts the table's focus there. */
@customElement('tfdbg-tensor-heatmap')
export class TensorHeatmap extends LitElement {
  @property({ attribute: false }) heatmap!: Heatmap;
  @property({ attribute: false }) slice!: Slice;
  @property({ attribute: false }) onMove!: (slice: Slice) => void;
  /** Changes with the theme, so that the canvas is painted again. */
  @property({ attribute: false }) look?: unknown;
  @query('canvas') private canvas!: HTMLCanvasElement;
  private readonly size = new SizeController(this);
  private readonly painted = new Painted();

  override render() {
    const { slice, heatmap } = this;
    const { block_rows, block_columns } = heatmap;
    const [low, high] = extent(heatmap);
    const percent = (part: number, whole: number) => `${(100 * part) / whole}%`;
    const focus = `left: ${percent(slice.column + 0.5, slice.columns)}; top: ${percent(slice.row + 0.5, slice.rows)};
      width: ${percent(1, slice.columns)}; height: ${percent(1, slice.rows)}`;
    return html`
      <div class="plot">
        <canvas
          role="img"
          aria-label="Heatmap of ${formatCount(slice.rows)} by ${formatCount(slice.columns)} elements"
          @click=${this.onClick}
        ></canvas>
        <div class="focus" style=${focus}></div>
      </div>
      <p class="muted">
        ${low < 0 ? html`${formatValue(low, 2)}<span class="ramp cool"></span>` : nothing}0
        ${high > 0 ? html`<span class="ramp warm"></span>${formatValue(high, 2)}` : nothing}
        ${
          block_rows * block_columns > 1
            ? html`<span class="block clip"
                >largest of each ${formatCount(block_rows)}×${formatCount(block_columns)}</span
              >`
            : nothing
        }
      </p>
    `;
  }

  private onClick({ offsetX, offsetY }: MouseEvent): void {
    const { slice, canvas } = this;
    const [row, column] = [
      (slice.rows * offsetY) / canvas.clientHeight,
      (slice.columns * offsetX) / canvas.clientWidth,
    ];
    this.onMove(slice.movedTo(Math.floor(row), Math.floor(column)));
  }

  override updated(): void {
    const { heatmap, slice } = this;
    const [width, height] = [this.size.width, this.size.height - CAPTION_PX];
    if (!this.painted.isStale(heatmap, width, height)) return;
    const surface = freshSurface(this.canvas, width, height);
    if (!surface) return;
    const { context, theme } = surface;
    const [low, high] = extent(heatmap);
    const [cellWidth, cellHeight] = [
      (width * heatmap.block_columns) / slice.columns,
      (height * heatmap.block_rows) / slice.rows,
    ];
    const boxOf = (row: number, column: number, least = 0) => {
      const [left, top] = [Math.round(column * cellWidth), Math.round(row * cellHeight)];
      const [across, down] = [Math.round((column + 1) * cellWidth) - left, Math.round((row + 1) * cellHeight) - top];
      return [
        Math.min(left, width - least),
        Math.min(top, height - least),
        Math.max(across, least),
        Math.max(down, least),
      ] as const;
    };
    heatmap.values.forEach((values, row) =>
      values.forEach((value, column) => {
        if (!value) return;
        // Short of full strength, which is kept for NaN and Inf.
        context.globalAlpha = 0.08 + (0.62 * Math.abs(value)) / Math.max(-low, high);
        context.fillStyle = theme(value < 0 ? 'cool' : 'warm');
        context.fillRect(...boxOf(row, column));
      }),
    );
    context.globalAlpha = 1;
    context.textAlign = 'center';
    heatmap.states.forEach((states, row) =>
      states.forEach((state, column) => {
        if (!state) return;
        const [left, top, across, down] = boxOf(row, column, MIN_MARK_PX);
        context.fillStyle = theme(lookOf(state).color);
        context.fillRect(left, top, across, down);
        context.fillStyle = theme('surface');
        if (across >= MIN_LABELLED_PX && down >= 12)
          context.fillText(lookOf(state).label, left + across / 2, top + down / 2);
        else if (Math.min(across, down) >= MIN_MARK_PX)
          context.fillRect(left + across / 2 - 1, top + down / 2 - 1, 2, 2);
      }),
    );
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) ${CAPTION_PX}px / minmax(0, 1fr);
      }
      .plot {
        position: relative;
        outline: 1px solid var(--border);
      }
      canvas {
        position: absolute;
        width: 100%;
        height: 100%;
        cursor: crosshair;
      }
      .focus {
        position: absolute;
        min-width: 8px;
        min-height: 8px;
        outline: 2px solid var(--accent);
        translate: -50% -50%;
        pointer-events: none;
      }
      p {
        display: flex;
        align-items: center;
        gap: 4px;
        padding-top: 4px;
        font-size: 11px;
        white-space: nowrap;
      }
      .ramp {
        flex: none;
        width: 28px;
        height: 8px;
        opacity: 0.7;
      }
      .cool {
        background: linear-gradient(90deg, var(--cool), transparent);
      }
      .warm {
        background: linear-gradient(90deg, transparent, var(--warm));
      }
      .block {
        margin-left: auto;
      }
    `,
  ];
}
