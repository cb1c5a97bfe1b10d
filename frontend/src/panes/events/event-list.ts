import { css, html, nothing } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { map } from 'lit/directives/map.js';
import { range } from 'lit/directives/range.js';
import { api, RefusedError, type EventFilter } from '../../api/client';
import type { Row, Rows } from '../../api/types';
import { clamp } from '../../lib/clamp';
import { eventCount, formatCount, inKeptSteps, soFar } from '../../lib/format';
import { SizeController } from '../../lib/size-controller';
import { FILTER_KEYS } from '../../state/place';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, rowStyles } from '../../styles/shared';
import { FOR_HEALTH } from '../../widgets/advice';
import { eventRow, eventRowStyles } from '../../widgets/event-row';
import { ROW_PX, ScrollWindow } from './scroll-window';

const FOOTER_PX = 26;

/** Every event that passes the filter. Only the rows in sight exist, and only pages near them are fetched. */
@customElement('tfdbg-event-list')
export class EventList extends StoreElement {
  @state() private offset = 0;
  @query('.scroller') private scroller?: HTMLElement | null;

  private readonly size = new SizeController(this);
  private readonly page = this.resource(api.rows);
  private readonly selectedRow = this.resource(api.rowOf);
  private window = new ScrollWindow(0, 0);
  /** The last known row of the selection. It outlasts the wait for the next one, so that held keys keep moving. */
  private cursor?: { row: number; listed: boolean };
  /** The selection and the filter for which the list last scrolled. Growth alone must not scroll it again. */
  private revealed?: string;
  /** Where the scrollbar stood when it last agreed with `offset`. */
  private agreedScrollTop = 0;
  private drawnTrackPx = 0;

  /** Takes the focus from a filter, and selects a row if none is. */
  enter(): void {
    this.scroller?.focus();
    if (!this.cursor?.listed && this.window.rowCount)
      this.selectRow(Math.min(this.cursor?.row ?? 0, this.window.rowCount - 1));
  }

  private get filterKey(): string {
    return JSON.stringify(this.store.filter);
  }

  /** The answers that are to this filter, the fresher first. */
  private get pages(): Rows[] {
    const isOfFilter = (asked: EventFilter | undefined) =>
      FILTER_KEYS.every((key) => asked?.[key] === this.store.filter[key]);
    return [
      isOfFilter(this.page.latestParams) ? this.page.latest : undefined,
      isOfFilter(this.selectedRow.latestParams) ? this.selectedRow.latest?.around : undefined,
    ].filter((page) => page !== undefined);
  }

  override willUpdate(): void {
    const { filter, selectedRef: ref, run } = this.store;
    const heightPx = Math.max(0, this.size.height - FOOTER_PX);
    if (!heightPx) return;
    // The rows around the selection come with its number, which saves a jump a second request.
    this.ask(
      this.selectedRow,
      ref === undefined ? undefined : { ...filter, ref, reach: Math.ceil(heightPx / ROW_PX / 2) + 2 },
    );
    const selected = this.selectedRow.current;
    const total =
      this.filterKey === '{}' ? eventCount(run) : ((selected?.around ?? this.pages[0])?.total ?? this.window.rowCount);
    this.window = new ScrollWindow(total, heightPx);

    const wanted = `${ref ?? ''} ${this.filterKey}`;
    if (selected && this.revealed !== wanted) {
      this.revealed = wanted;
      this.cursor = selected;
      this.offset = this.window.offsetShowing(selected.row, this.offset);
    }
    this.offset = this.window.clampOffset(this.offset);
    if (ref !== undefined && !selected && !this.selectedRow.error && this.revealed !== wanted) return;
    const { begin, end } = this.window.visibleRows(this.offset);
    const isCovered =
      selected && selected.around.begin <= begin && end <= selected.around.begin + selected.around.rows.length;
    this.ask(this.page, isCovered ? undefined : { ...filter, ...this.window.rowsToFetch(this.offset) });
  }

  private get error(): Error | undefined {
    return this.selectedRow.current ? this.page.error : (this.selectedRow.error ?? this.page.error);
  }

  private get isBusy(): boolean {
    return !this.selectedRow.current && !this.page.current;
  }

  override render() {
    const { rowCount, trackPx, heightPx } = this.window;
    if (this.error instanceof RefusedError) return html`<p class="message" role="status">${this.error.message}</p>`;
    if (!rowCount) return html`<p class="message" role="status"><span>${this.whyEmpty()}</span></p>`;
    const { begin, end } = this.window.visibleRows(this.offset);
    const active =
      this.cursor?.listed && this.cursor.row >= begin && this.cursor.row < end ? this.cursor.row : undefined;
    const all = eventCount(this.store.run);
    return html`
      <div
        class="scroller"
        role="listbox"
        tabindex="0"
        aria-label="Events"
        aria-busy=${this.isBusy}
        aria-activedescendant=${active === undefined ? nothing : `row-${active}`}
        @scroll=${this.onScroll}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      >
        <div style="height: ${trackPx}px">
          <div class="sight" style="height: ${Math.min(trackPx, heightPx)}px">
            <div style="translate: 0 ${begin * ROW_PX - this.offset}px">
              ${map(range(begin, end), (index) => this.renderRow(index))}
            </div>
          </div>
        </div>
      </div>
      <footer class="muted">
        <label>
          Row
          <input
            inputmode="numeric"
            aria-label="Go to row"
            placeholder=${this.cursor?.listed ? formatCount(this.cursor.row + 1) : '#'}
            style="width: calc(${formatCount(rowCount).length}ch + 14px)"
            @keydown=${this.onRowKey}
          />
        </label>
        <span role="status" class="clip">
          of
          ${formatCount(rowCount)}${rowCount < all ? ` that match, among ${formatCount(all)} events` : ''}${inKeptSteps(this.store.run)}
        </span>
      </footer>
    `;
  }

  private whyEmpty() {
    const { run, filter } = this.store;
    if (this.isBusy) return this.error?.message ?? '';
    if (filter.bad && run?.modes.every((mode) => mode === 'NO_TENSOR' || mode === 'SHAPE')) {
      return html`No values were recorded, so no event is known to hold NaN or Inf. ${FOR_HEALTH}`;
    }
    if (filter.step && run?.windowed) {
      return html`No event matches. <code>tfdbg.record</code> keeps the first steps, the last, and those around a new
        NaN or Inf. <code>tfdbg.enable_dump_debug_info</code> can keep them all.`;
    }
    return `No event matches${run ? soFar(run) : ''}.`;
  }

  private rowAt(index: number): Row | undefined {
    return this.pages.map((page) => page.rows[index - page.begin]).find(Boolean);
  }

  private renderRow(index: number) {
    const row = this.rowAt(index);
    return html`
      <div
        id="row-${index}"
        class="row"
        role="option"
        aria-selected=${row !== undefined && row.event.ref === this.store.selectedRef}
        aria-posinset=${index + 1}
        aria-setsize=${this.window.rowCount}
        @click=${() => this.selectRow(index, row)}
      >
        ${row ? eventRow(row) : html`<span class="muted clip">${this.error?.message ?? '…'}</span>`}
      </div>
    `;
  }

  override updated(): void {
    const { scroller } = this;
    if (!scroller) this.agreedScrollTop = 0;
    // The browser moves the scrollbar of a list that has become shorter, and that is not the user's doing.
    const hasShrunk = this.window.trackPx < this.drawnTrackPx;
    this.drawnTrackPx = this.window.trackPx;
    // A scroll whose event is still to come must not be undone.
    if (!scroller || (scroller.scrollTop !== this.agreedScrollTop && !hasShrunk)) return;
    const scrollTop = this.window.scrollTopAt(this.offset);
    if (Math.abs(scroller.scrollTop - scrollTop) >= 1) scroller.scrollTop = scrollTop;
    this.agreedScrollTop = scroller.scrollTop;
  }

  private selectRow(index: number, known = this.rowAt(index)): void {
    const { store } = this;
    const select = (row: Row | undefined) => row && store.select(row.event.ref, 'events');
    this.cursor = { row: index, listed: true };
    this.offset = this.window.offsetShowing(index, this.offset);
    if (known) select(known);
    else {
      const params = { ...store.filter, begin: index, end: index + 1 };
      store.seek(
        (run, signal) => api.rows({ run, ...params }, signal),
        ({ rows }) => select(rows[0]),
      );
    }
  }

  private onScroll({ target }: Event): void {
    const { scrollTop } = target as HTMLElement;
    if (scrollTop === this.agreedScrollTop) return;
    this.agreedScrollTop = scrollTop;
    this.offset = this.window.offsetAt(scrollTop);
  }

  /** On a scaled track the browser's own wheel step would skip rows. */
  private onWheel(event: WheelEvent): void {
    if (!this.window.isScaled || event.ctrlKey) return;
    event.preventDefault();
    this.offset += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_PX);
  }

  private onKeyDown(event: KeyboardEvent): void {
    const pageRows = Math.max(1, Math.floor(this.window.heightPx / ROW_PX) - 1);
    const moves: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -pageRows,
      PageDown: pageRows,
      Home: -Infinity,
      End: Infinity,
    };
    const move = moves[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const { row, listed } = this.cursor ?? { row: this.window.visibleRows(this.offset).begin, listed: false };
    // A selection that the filter hides lies just before `row`.
    this.selectRow(clamp(row + move - (listed || move < 0 ? 0 : 1), 0, this.window.rowCount - 1));
  }

  private onRowKey(event: KeyboardEvent): void {
    const input = event.target as HTMLInputElement;
    const digits = input.value.replace(/\D/g, '');
    if (event.key !== 'Enter' || !digits) return;
    this.selectRow(clamp(Number(digits) - 1, 0, this.window.rowCount - 1));
    input.value = '';
    this.scroller?.focus();
  }

  static override styles = [
    baseStyles,
    rowStyles,
    controlStyles,
    eventRowStyles,
    css`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) auto / minmax(0, 1fr);
      }
      .scroller {
        overflow: hidden auto;
        overflow-anchor: none;
      }
      .scroller:focus-visible {
        outline: none;
      }
      .scroller:focus-visible [aria-selected='true'],
      .scroller:focus-visible:not(:has([aria-selected='true'])) {
        outline: 2px solid var(--accent);
        outline-offset: -2px;
      }
      .sight {
        position: sticky;
        top: 0;
        overflow: clip;
      }
      .row {
        height: ${ROW_PX}px;
        cursor: pointer;
      }
      footer {
        display: flex;
        align-items: center;
        gap: 6px;
        height: ${FOOTER_PX}px;
        padding: 0 12px;
        border-top: 1px solid var(--border);
        font-size: 12px;
        white-space: nowrap;
      }
      footer input {
        height: 20px;
        margin-left: 2px;
        padding: 0 4px;
        color: var(--text);
        text-align: right;
      }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'tfdbg-event-list': EventList;
  }
}
