import { css, html, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { range } from 'lit/directives/range.js';
import { repeat } from 'lit/directives/repeat.js';
import { api, type ListKind } from '../../api/client';
import type { EventRow } from '../../api/types';
import { clamp } from '../../lib/clamp';
import { eventCount, eventSubtitle, formatCount, KIND_TITLE, opTitle } from '../../lib/format';
import { SizeController } from '../../lib/size-controller';
import { Resource } from '../../state/resource';
import { StoreElement } from '../../state/store-element';
import { baseStyles, rowStyles } from '../../styles/shared';
import '../../widgets/health-pill';
import { tail } from '../../widgets/text';
import { ROW_PX, ScrollWindow } from './scroll-window';

const WHY_EMPTY: Record<ListKind, string> = {
  trace: 'No graph traces. They come from ops inside a tf.function or a TF1 graph, and none was recorded.',
  execution: 'No executions. They are eager ops and tf.function calls, which a TF1 program does not have.',
};

/** Every execution or every trace of the run. Only the rows in sight exist, and only pages near them are fetched. */
@customElement('tfdbg-event-list')
export class EventList extends StoreElement {
  @property() kind: ListKind = 'trace';
  @state() private offset = 0;
  @query('.scroller') private scroller?: HTMLElement | null;

  private readonly size = new SizeController(this);
  private readonly page = new Resource(api.events, () => this.requestUpdate());
  private window = new ScrollWindow(0, 0);
  /** The last known row of the selection. It outlasts the wait for the next one, so that held keys keep moving. */
  private cursor?: number;
  /** Where the scrollbar stood when it last agreed with `offset`. */
  private agreedScrollTop = 0;

  override willUpdate(): void {
    const { run, freshness } = this.store;
    this.window = new ScrollWindow(run ? eventCount(run, this.kind) : 0, this.size.height);
    if (!run || !this.size.height || !this.window.rowCount) return;

    const selected = this.store.selectedIndex(this.kind);
    if (selected !== undefined && selected !== this.cursor) {
      this.cursor = selected;
      this.offset = this.window.offsetShowing(selected, this.offset);
    }
    this.offset = this.window.clampOffset(this.offset);
    this.page.want({ run: run.name, kind: this.kind, ...this.window.rowsToFetch(this.offset) }, freshness);
  }

  override render() {
    const { rowCount, trackPx, heightPx } = this.window;
    if (!rowCount) {
      return html`<p class="message muted">
        ${this.store.run?.state === 'reading' ? 'None so far.' : WHY_EMPTY[this.kind]}
      </p>`;
    }
    const { begin, end } = this.window.visibleRows(this.offset);
    const cursorInSight = this.cursor !== undefined && this.cursor >= begin && this.cursor < end;
    return html`
      <div
        class="scroller"
        role="listbox"
        tabindex="0"
        aria-label=${KIND_TITLE[this.kind]}
        aria-activedescendant=${cursorInSight ? `row-${this.cursor ?? ''}` : nothing}
        style="--index-width: ${formatCount(rowCount).length}ch"
        @scroll=${this.onScroll}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      >
        <div style="height: ${trackPx}px">
          <div class="sight" style="height: ${Math.min(trackPx, heightPx)}px">
            <div style="translate: 0 ${begin * ROW_PX - this.offset}px">
              ${repeat(
                range(begin, end),
                (index) => index,
                (index) => this.renderRow(index),
              )}
            </div>
          </div>
        </div>
      </div>
    `;
  }

  private renderRow(index: number) {
    const page = this.page.latest;
    const row = page?.rows[index - page.begin];
    const isSelected = row !== undefined && row.ref === this.store.selectedRef;
    // The call around a selected trace, or the trace that stands for a selected call.
    const isRelated = !isSelected && index === this.store.selectedIndex(this.kind);
    return html`
      <div
        id="row-${index}"
        class="row ${isRelated ? 'related' : ''}"
        role="option"
        aria-selected=${isSelected}
        aria-posinset=${index + 1}
        aria-setsize=${this.window.rowCount}
        @click=${() => this.selectRow(index)}
      >
        <span class="index muted">${formatCount(index)}</span>
        ${row ? renderEvent(row) : html`<span class="muted clip">${this.page.error?.message ?? '…'}</span>`}
      </div>
    `;
  }

  override updated(): void {
    const { scroller } = this;
    if (!scroller) return;
    // A scroll whose event is still to come must not be undone.
    if (scroller.scrollTop !== this.agreedScrollTop) return;
    const scrollTop = this.window.scrollTopAt(this.offset);
    if (Math.abs(scroller.scrollTop - scrollTop) >= 1) scroller.scrollTop = scrollTop;
    this.agreedScrollTop = scroller.scrollTop;
  }

  private selectRow(index: number): void {
    const page = this.page.latest;
    const row = page?.rows[index - page.begin];
    this.cursor = index;
    this.offset = this.window.offsetShowing(index, this.offset);
    if (row) this.store.select(row.ref, this.kind);
    else this.store.selectAt(this.kind, index);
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
    const from = this.cursor ?? this.window.visibleRows(this.offset).begin - 1;
    this.selectRow(clamp(from + move, 0, this.window.rowCount - 1));
  }

  static override styles = [
    baseStyles,
    rowStyles,
    css`
      :host {
        display: grid;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr);
      }
      .message {
        margin: auto;
        padding: 24px;
        text-align: center;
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
        white-space: nowrap;
      }
      .related {
        box-shadow: inset 3px 0 var(--accent);
      }
      .index {
        flex: none;
        width: var(--index-width);
        font-size: 12px;
        text-align: right;
      }
      .name {
        flex: 1 1 0;
      }
      .step {
        flex: none;
        font-size: 12px;
      }
      .step + tfdbg-health-pill {
        --type-width: 92px;
      }
      @container (width < 500px) {
        .step {
          display: none;
        }
      }
    `,
  ];
}

function renderEvent(row: EventRow) {
  const output = row.outputs.find(({ health }) => health?.finite === false) ?? row.outputs[0];

  return html`
    <strong class="clip">${opTitle(row)}</strong>
    ${tail(eventSubtitle(row), 'name muted')}
    ${row.alert && output?.health?.finite !== false ? html`<span class="tag" style="color: var(--bad)">NaN or Inf inside</span>` : nothing}
    ${row.output_count > 1 && row.kind === 'execution' ? html`<span class="tag">${formatCount(row.output_count)} outputs</span>` : nothing}
    ${row.iteration === null ? nothing : html`<span class="tag" title="Iteration of its loop, from 0">iter ${formatCount(row.iteration)}</span>`}
    <span class="step muted">${row.step === null ? nothing : `step ${formatCount(row.step)}`}</span>
    <tfdbg-health-pill .health=${output?.health ?? null}></tfdbg-health-pill>
  `;
}
