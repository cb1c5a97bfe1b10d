import { mdiChevronDown, mdiChevronLeft, mdiChevronRight, mdiChevronUp } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { map } from 'lit/directives/map.js';
import { range } from 'lit/directives/range.js';
import { api } from '../../api/client';
import type { Health } from '../../api/types';
import { clamp } from '../../lib/clamp';
import { formatCount } from '../../lib/format';
import { SizeController } from '../../lib/size-controller';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles } from '../../styles/shared';
import { iconButton } from '../../widgets/icon';
import { NUMBER_CHARACTERS, shortened } from './cell-text';
import type { Slice } from './slice';

const [ROW_PX, INDEX_PX, CHARACTER_PX, PADDING_PX] = [22, 56, 7, 10];
const ROWS_OF_CHROME = 2; // The pagers, and the columns' numbers.
const [PAGE_ROWS, PAGE_COLUMNS] = [16, 8];
const KIND_OF: Record<string, string> = { NaN: 'nan', '-Inf': 'neg_inf', '+Inf': 'pos_inf' };

/** The first index of a window of `room` that holds `focus`: moved just enough if it is near, else centred on it. */
function windowStart(start: number, focus: number, room: number): number {
  const nearest = clamp(start, focus - room + 1, focus);
  return Math.abs(nearest - start) <= 1 ? nearest : focus - Math.floor(room / 2);
}

/** Wide enough for any of the tensor's numbers. */
function columnPx({ dtype, min, max }: Health): number {
  const digits = Math.log10(Math.max(1, Math.abs(min ?? 0), Math.abs(max ?? 0))) + 2;
  const isLong = dtype === 'string' || dtype?.startsWith('complex');
  const characters = isLong ? 2 * NUMBER_CHARACTERS + 4 : dtype?.includes('float') ? NUMBER_CHARACTERS : digits;
  return Math.max(6, Math.ceil(characters)) * CHARACTER_PX + PADDING_PX;
}

/** The elements around the one in focus. It holds only those in sight, so the size of the tensor does not matter. */
@customElement('tfdbg-tensor-table')
export class TensorTable extends StoreElement {
  @property() tensor = '';
  @property({ attribute: false }) health!: Health;
  @property({ attribute: false }) slice!: Slice;
  @property({ attribute: false }) onMove!: (slice: Slice) => void;
  @state() private corner = { row: 0, column: 0 };

  private readonly size = new SizeController(this);
  private readonly cells = this.resource(api.cells);
  private revealed?: string;

  private get room(): { rows: number; columns: number } {
    return {
      rows: clamp(Math.floor(this.size.height / ROW_PX) - ROWS_OF_CHROME, 1, Math.min(this.slice.rows, 4 * PAGE_ROWS)),
      columns: clamp(
        Math.floor((this.size.width - INDEX_PX) / columnPx(this.health)),
        1,
        Math.min(this.slice.columns, 4 * PAGE_COLUMNS),
      ),
    };
  }

  private get first(): { row: number; column: number } {
    return { row: Math.round(this.corner.row), column: Math.round(this.corner.column) };
  }

  override willUpdate(): void {
    const { slice, room } = this;
    let { row, column } = this.corner;
    const wanted = JSON.stringify([slice, room]);
    if (wanted !== this.revealed) {
      this.revealed = wanted;
      [row, column] = [
        windowStart(this.first.row, slice.row, room.rows),
        windowStart(this.first.column, slice.column, room.columns),
      ];
    }
    this.corner = {
      row: clamp(row, 0, slice.rows - room.rows),
      column: clamp(column, 0, slice.columns - room.columns),
    };
    const page = (first: number, size: number) => Math.max(0, Math.floor(first / size) - 1) * size;
    this.ask(this.cells, {
      ...slice.plane(this.tensor),
      row: page(this.first.row, PAGE_ROWS),
      rows: room.rows + 3 * PAGE_ROWS,
      column: page(this.first.column, PAGE_COLUMNS),
      columns: room.columns + 3 * PAGE_COLUMNS,
    });
  }

  override render() {
    const { slice, room, first } = this;
    const [rows, columns] = [
      range(first.row, first.row + room.rows),
      [...range(first.column, first.column + room.columns)],
    ];
    if (this.cells.error)
      return html`<p class="message" role="alert">The elements could not be loaded. ${this.cells.error.message}</p>`;
    const isInSight = columns.includes(slice.column) && slice.row >= first.row && slice.row < first.row + room.rows;
    return html`<header class="muted">
        <span class="value mono clip" title="The selected element, in full"
          >${this.textAt(slice.row, slice.column)}</span
        >
        ${this.renderPager('row', mdiChevronUp, mdiChevronDown)}
        ${this.renderPager('column', mdiChevronLeft, mdiChevronRight)}
      </header>
      <table
        role="grid"
        tabindex="0"
        aria-label="Elements"
        aria-rowcount=${slice.rows + 1}
        aria-colcount=${slice.columns + 1}
        aria-busy=${!this.cells.current}
        aria-activedescendant=${isInSight ? `at-${slice.row}-${slice.column}` : nothing}
        style="max-width: ${INDEX_PX + room.columns * 1.6 * columnPx(this.health)}px"
        @keydown=${this.onKeyDown}
        @wheel=${this.onWheel}
      >
        <tr aria-rowindex="1">
          <td class="index"></td>
          ${columns.map((column) => html`<th scope="col">${slice.columnAxis < 0 ? 'value' : formatCount(column)}</th>`)}
        </tr>
        ${map(
          rows,
          (row) =>
            html`<tr aria-rowindex=${row + 2}>
              <th scope="row">${formatCount(row)}</th>
              ${columns.map((column) => this.renderCell(row, column))}
            </tr>`,
        )}
      </table>`;
  }

  /** Says that there is more than is in sight, and leads there. */
  private renderPager(side: 'row' | 'column', backIcon: string, onIcon: string) {
    const [first, room, total] = [this.first[side], this.room[`${side}s`], this.slice[`${side}s`]];
    if (room >= total) return nothing;
    const turn = (by: number) => () => (this.corner = { ...this.corner, [side]: first + by });
    const shown = room > 1 ? `s ${formatCount(first)}–${formatCount(first + room - 1)}` : ` ${formatCount(first)}`;
    return html`<span class="pager">
      ${side === 'row' ? 'Row' : 'Column'}${shown} of ${formatCount(total)}
      ${iconButton(backIcon, `Earlier ${side}s`, first > 0 ? turn(-room) : undefined)}
      ${iconButton(onIcon, `More ${side}s`, first + room < total ? turn(room) : undefined)}
    </span>`;
  }

  private textAt(row: number, column: number): string {
    const { latest: cells, latestParams: asked } = this.cells;
    const isOfPlane = JSON.stringify({ ...asked, ...this.slice.plane(this.tensor) }) === JSON.stringify(asked);
    return (isOfPlane ? cells?.values[row - cells.row]?.[column - cells.column] : undefined) ?? '';
  }

  private renderCell(row: number, column: number) {
    const { slice } = this;
    const text = this.textAt(row, column);
    const kind = KIND_OF[text] ?? (/^\(.*(NaN|Inf)/.test(text) ? 'nan' : /^-?0(\.0)?$/.test(text) ? 'muted' : '');
    return html`<td
      id="at-${row}-${column}"
      role="gridcell"
      class=${kind}
      title=${text}
      aria-colindex=${column + 2}
      aria-selected=${row === slice.row && column === slice.column}
      @click=${() => this.onMove(slice.movedTo(row, column))}
    >
      ${shortened(text)}
    </td>`;
  }

  private onWheel(event: WheelEvent): void {
    if (event.ctrlKey) return;
    event.preventDefault();
    const [down, across] = event.shiftKey ? [0, event.deltaX || event.deltaY] : [event.deltaY, event.deltaX];
    const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_PX;
    this.corner = {
      row: this.corner.row + (down * unitPx) / ROW_PX,
      column: this.corner.column + (across * unitPx) / columnPx(this.health),
    };
  }

  private onKeyDown(event: KeyboardEvent): void {
    const moves: Record<string, [number, number] | undefined> = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-this.room.rows, 0],
      PageDown: [this.room.rows, 0],
      Home: [-Infinity, -Infinity],
      End: [Infinity, Infinity],
    };
    const move = moves[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    this.onMove(this.slice.movedTo(this.slice.row + move[0], this.slice.column + move[1]));
  }

  static override styles = [
    baseStyles,
    controlStyles,
    css`
      :host {
        position: relative;
        display: block;
        overflow: hidden;
      }
      table {
        position: absolute;
        width: 100%;
        border-spacing: 0;
        table-layout: fixed;
        font: 11.5px var(--mono);
      }
      header,
      .pager {
        display: flex;
        align-items: center;
        white-space: nowrap;
      }
      header {
        gap: 8px;
        height: ${ROW_PX}px;
        font-size: 11px;
      }
      .value {
        flex: 1;
        color: var(--text);
        font-size: 11px;
      }
      .pager .icon-button {
        width: ${ROW_PX}px;
        height: ${ROW_PX}px;
        color: var(--text);
      }
      th,
      td {
        height: ${ROW_PX}px;
        padding: 0 6px 0 0;
        overflow: hidden;
        border-bottom: 1px solid var(--hover);
        text-align: right;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      th,
      .index {
        background: var(--inset);
        color: var(--muted);
        font: 11px var(--sans);
      }
      .index {
        width: ${INDEX_PX}px;
      }
      [role='gridcell'] {
        cursor: pointer;
      }
      [aria-selected='true'] {
        background: var(--selected);
        box-shadow: inset 0 0 0 1px var(--accent);
      }
      table:focus-visible {
        outline-offset: -1px;
        outline-width: 1px;
      }
      .nan {
        color: var(--nan);
      }
      .neg_inf {
        color: var(--neg_inf);
      }
      .pos_inf {
        color: var(--pos_inf);
      }
      :is(.nan, .neg_inf, .pos_inf) {
        font-weight: 700;
      }
    `,
  ];
}
