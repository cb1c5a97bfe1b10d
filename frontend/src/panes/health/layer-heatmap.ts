import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { besidePointer, freshSurface, Painted } from '../../lib/canvas';
import { clamp } from '../../lib/clamp';
import { formatCount } from '../../lib/format';
import { SizeController } from '../../lib/size-controller';
import { baseStyles, controlStyles } from '../../styles/shared';
import { tail } from '../../widgets/text';
import { CellPainter, type Span } from './cell-painter';
import { Columns, describeSteps, gapStyles, NAMES_PX, renderGaps, SUMMARY_PX } from './columns';
import type { Grid, GridRow } from './grid';
import './layer-overview';
import { pinStyles, renderPin, type Pin } from './pins';

const AXIS_PX = 20;
const [LEAST_ROW_PX, MOST_ROW_PX, ROOMY_PX] = [18, 36, 240];

/** Layers by steps. It draws only the rows in view, and is as tall as all of them unless it is given less room. */
@customElement('tfdbg-layer-heatmap')
export class LayerHeatmap extends LitElement {
  @property({ attribute: false }) grid!: Grid;
  @property({ attribute: false }) row?: number;
  @property({ attribute: false }) step?: number | null;
  @property({ attribute: false }) pins: Pin[] = [];
  @property({ attribute: false }) onPick!: (row: number, column: number) => void;
  @property({ attribute: false }) onShow?: (begin: number, end: number) => void;
  /** Changes with the theme, so that the canvas is painted again. */
  @property({ attribute: false }) look?: unknown;
  @property({ attribute: false }) toScale = true;
  @state() private hover?: { x: number; y: number };
  @state() private scrollPx = 0;
  @query('canvas') private canvas!: HTMLCanvasElement;
  @query('.rows') private scroller!: HTMLElement;
  private readonly size = new SizeController(this);
  private readonly painted = new Painted();
  private revealed?: number;

  private get columns(): Columns {
    return new Columns(this.grid.steps, this.size.width, this.toScale);
  }

  private get rowPx(): number {
    return clamp(Math.floor(ROOMY_PX / this.grid.total), LEAST_ROW_PX, MOST_ROW_PX);
  }

  private get viewPx(): number {
    return Math.max(0, this.size.height - AXIS_PX);
  }

  private get shown(): Span {
    const { scrollPx, rowPx, viewPx, grid } = this;
    const end = Math.min(grid.total, Math.ceil((scrollPx + viewPx) / rowPx));
    return [Math.min(end, Math.floor(scrollPx / rowPx)), end];
  }

  private rowAt(row: number): GridRow | undefined {
    return this.grid.rows[row - this.grid.begin];
  }

  override render() {
    const { columns, rowPx, grid, row } = this;
    const [begin, end] = this.shown;
    const hasOverview = grid.overview.length > 0 && grid.total * rowPx > this.viewPx + 1;
    const column = columns.holding(this.step);
    const box = column === undefined ? undefined : columns.boxOf(column, 3);
    const across = box && `left: ${NAMES_PX + box.left}px; width: ${box.width}px`;
    const isRowShown = row !== undefined && row >= begin && row < end;
    return html`
      <div
        class="rows"
        role="grid"
        tabindex="0"
        aria-label="Layers"
        aria-rowcount=${grid.total}
        aria-activedescendant=${isRowShown ? `row${row}` : nothing}
        @scroll=${() => (this.scrollPx = this.scroller.scrollTop)}
        @keydown=${this.onKeyDown}
      >
        <div class="all" role="rowgroup" style="height: ${grid.total * rowPx}px; --row: ${rowPx}px">
          ${Array.from({ length: end - begin }, (_, i) => this.renderRow(begin + i, !hasOverview))}
          <canvas
            aria-hidden="true"
            style="top: ${begin * rowPx}px; width: ${columns.plotPx}px; height: ${(end - begin) * rowPx}px"
            @pointermove=${(event: PointerEvent) => (this.hover = this.placeOf(event))}
            @pointerleave=${() => (this.hover = undefined)}
            @click=${this.onClick}
          ></canvas>
          <div aria-hidden="true">
            ${renderGaps(columns)} ${across && html`<div class="step" style=${across}></div>`}
            ${across && isRowShown ? html`<div class="cell" style="${across}; top: ${row * rowPx}px"></div>` : nothing}
            ${this.pins.map((pin) => (pin.row === undefined ? nothing : renderPin(pin, columns, (pin.row + 0.5) * rowPx)))}
          </div>
        </div>
      </div>
      <p class="axis muted" aria-hidden="true">
        <span class="title">Step</span>
        ${columns.labels.map(({ step, x }) => html`<span style="left: ${NAMES_PX + x}px">${formatCount(step)}</span>`)}
      </p>
      ${hasOverview ? this.renderOverview() : nothing} ${this.renderTooltip()}
    `;
  }

  private renderRow(index: number, hasSummary: boolean) {
    const row = this.rowAt(index);
    if (!row) return nothing;
    const pick = () => this.onPick(index, row.telling ?? this.currentColumn);
    return html`<div
      id="row${index}"
      role="row"
      class=${this.pins.some((pin) => pin.row === index) ? 'pinned' : ''}
      aria-rowindex=${index + 1}
      aria-selected=${index === this.row}
      style="top: ${index * this.rowPx}px"
    >
      <span role="rowheader" @click=${pick}
        >${tail(row.label)}
        ${row.part ? html`<span class="part muted clip" title=${row.part}>${row.part}</span>` : nothing}</span
      >
      <span role="gridcell" class="muted clip" @click=${pick}>${hasSummary ? row.summary : ''}</span>
    </div>`;
  }

  private renderOverview() {
    const { grid, scrollPx, viewPx } = this;
    const allPx = grid.total * this.rowPx;
    return html`<tfdbg-layer-overview
      aria-hidden="true"
      .grid=${grid}
      .shown=${[scrollPx / allPx, (scrollPx + viewPx) / allPx]}
      .marked=${this.pins.flatMap(({ row }) => (row === undefined ? [] : (row + 0.5) / grid.total))}
      .onGo=${(place: number) => (this.scroller.scrollTop = place * allPx - viewPx / 2)}
    ></tfdbg-layer-overview>`;
  }

  private renderTooltip() {
    const { hover } = this;
    const [index, column = -1] = hover ? this.cellAt(hover) : [-1];
    const [row, steps] = [this.rowAt(index), this.grid.steps[column]];
    if (!hover || !row || !steps) return nothing;
    const words = [describeSteps(steps), ...row.describe(column)];
    const place = `top: ${hover.y - 26}px; ${besidePointer(NAMES_PX + hover.x, this.size.width)}`;
    return html`<div class="tooltip" style=${place}>${words.filter(Boolean).join(' · ')}</div>`;
  }

  /** From the top left of the cells in view. */
  private placeOf({ clientX, clientY }: MouseEvent): { x: number; y: number } {
    const { left, top } = this.getBoundingClientRect();
    return { x: clientX - left - NAMES_PX, y: clientY - top };
  }

  private cellAt({ x, y }: { x: number; y: number }): [row: number, column?: number] {
    return [Math.floor((y + this.scrollPx) / this.rowPx), this.columns.at(x)];
  }

  private get currentColumn(): number {
    return this.columns.nearest(this.step ?? Infinity);
  }

  private onClick(event: MouseEvent): void {
    const [row, column] = this.cellAt(this.placeOf(event));
    if (column !== undefined && this.rowAt(row)) this.onPick(row, column);
  }

  private onKeyDown(event: KeyboardEvent): void {
    const [begin, end] = this.shown;
    const page = Math.max(1, end - begin - 1);
    const moves: Record<string, [down: number, right: number]> = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      Home: [0, -Infinity],
      End: [0, Infinity],
    };
    const move = moves[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    const { steps, rows, begin: first } = this.grid;
    const row = this.row === undefined ? begin : this.row + move[0];
    this.onPick(clamp(row, first, first + rows.length - 1), clamp(this.currentColumn + move[1], 0, steps.length - 1));
  }

  override updated(changed: PropertyValues<this>): void {
    this.scrollToSelection(changed.get('grid'));
    const { grid, columns, rowPx } = this;
    const [begin, end] = this.shown;
    if (this.viewPx) this.onShow?.(begin, end);
    if (!this.painted.isStale(grid, this.size.width, this.toScale, begin, end)) return;
    const surface = freshSurface(this.canvas, columns.plotPx, (end - begin) * rowPx);
    if (!surface) return;
    const edges = grid.steps.map((_, column): Span => {
      const { left, width } = columns.boxOf(column, 0);
      return [Math.floor(left), Math.ceil(left + width)];
    });
    const painter = new CellPainter(surface, grid, edges);
    for (let i = 0; i < end - begin; i++) {
      const row = this.rowAt(begin + i);
      if (row) painter.paintRow(row, [i * rowPx + 1, (i + 1) * rowPx - 1]);
    }
  }

  /** With no selection, another measure opens as deep in the model as the last one was. */
  private scrollToSelection(before: Grid | undefined): void {
    const { row, rowPx, viewPx, scroller, scrollPx } = this;
    if (before?.total && before.total !== this.grid.total) {
      scroller.scrollTop = (scrollPx * this.grid.total) / before.total;
      this.revealed = undefined;
    }
    if (!viewPx || row === this.revealed) return;
    const isNear = this.revealed !== undefined && Math.abs((row ?? 0) - this.revealed) * rowPx <= viewPx;
    this.revealed = row;
    if (row === undefined) return;
    const nearest = clamp(scroller.scrollTop, (row + 1) * rowPx - viewPx, row * rowPx);
    scroller.scrollTop = isNear || nearest === scroller.scrollTop ? nearest : (row + 0.5) * rowPx - viewPx / 2;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    gapStyles,
    pinStyles,
    css`
      :host {
        position: relative;
        display: flex;
        flex-direction: column;
        min-height: ${AXIS_PX + LEAST_ROW_PX}px;
        font-size: 11px;
      }
      .rows {
        min-height: 0;
        overflow: hidden auto;
      }
      .all {
        position: relative;
      }
      [role='row'] {
        position: absolute;
        inset-inline: 0;
        display: flex;
        align-items: center;
        height: var(--row);
      }
      [role='row'] > * {
        cursor: pointer;
      }
      [role='row'] > :hover {
        color: var(--accent-text);
      }
      [aria-selected='true'] {
        background: var(--selected);
        box-shadow: inset 3px 0 var(--accent);
      }
      .pinned [role='rowheader'] {
        color: var(--caution);
        font-weight: 700;
      }
      [role='rowheader'] {
        display: flex;
        justify-content: space-between;
        gap: 6px;
        width: ${NAMES_PX}px;
        padding: 0 12px;
      }
      .part {
        flex: none;
        max-width: 45%;
        font-weight: 400;
      }
      [role='gridcell'] {
        position: absolute;
        left: calc(100cqw - ${SUMMARY_PX - 8}px);
        max-width: ${SUMMARY_PX - 8}px;
      }
      canvas {
        position: absolute;
        left: ${NAMES_PX}px;
        cursor: pointer;
      }
      .step,
      .cell {
        position: absolute;
        pointer-events: none;
      }
      .step {
        inset-block: 0;
        outline: 1px solid var(--accent);
      }
      .cell {
        height: var(--row);
        box-shadow:
          0 0 0 2px var(--accent),
          0 0 0 3px var(--surface);
      }
      .axis {
        position: relative;
        flex: none;
        height: ${AXIS_PX}px;
        line-height: ${AXIS_PX}px;
      }
      .axis span {
        position: absolute;
        translate: -50%;
      }
      .axis .title {
        left: ${NAMES_PX - 28}px;
      }
      tfdbg-layer-overview {
        position: absolute;
        inset: 3px 16px ${AXIS_PX + 3}px auto;
        width: ${SUMMARY_PX - 30}px;
      }
    `,
  ];
}
