import { mdiChevronLeft, mdiChevronRight, mdiDownload } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { api, urlOf } from '../../api/client';
import type { Histogram, KeptTensor, TensorSummary } from '../../api/types';
import { countOf, opTitle } from '../../lib/format';
import { formatValue } from '../../lib/range';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { FOR_VALUES } from '../../widgets/advice';
import { valueOf } from '../../widgets/fields';
import '../../widgets/health-pill';
import { icon, iconButton } from '../../widgets/icon';
import { Slice } from './slice';
import './tensor-heatmap';
import './tensor-table';

function renderHistogram({ low, high, counts }: Histogram) {
  const most = Math.max(...counts);
  const edge = (bin: number) => formatValue(low + (bin / counts.length) * high - (bin / counts.length) * low, 3);
  const bars = counts.map((count, bin) => {
    // On a log scale, so that a single outlier has a bar.
    const height = count ? 8 + (92 * Math.log(count)) / (Math.log(most) || Infinity) : 0;
    const title = `${edge(bin)} to ${edge(bin + 1)}: ${countOf(count, 'element')}`;
    return html`<span title=${title}><span style="height: ${most === 1 ? 100 * count : height}%"></span></span>`;
  });
  const label = `Histogram of the finite elements, from ${formatValue(low)} to ${formatValue(high)}`;
  return html`<div class="histogram" role="img" aria-label=${label}>
    <div class="bins">${bars}</div>
    <p class="muted">
      <span>${formatValue(low, 2)}</span><span class="clip">log count</span><span>${formatValue(high, 2)}</span>
    </p>
  </div>`;
}

/** The elements of a tensor whose values were kept. */
@customElement('tfdbg-tensor-view')
export class TensorView extends StoreElement {
  @state() private chosen?: { ref: string | undefined; id: string };
  @state() private sliced?: { id: string; slice: Slice };

  private readonly kept = this.resource(api.tensors);
  private readonly summary = this.resource(api.tensor);
  private readonly heatmap = this.resource(api.heatmap);

  private get tensor(): KeptTensor | undefined {
    const tensors = this.kept.latest?.tensors ?? [];
    const chosen = this.chosen?.ref === this.kept.latestParams?.ref ? this.chosen?.id : undefined;
    return tensors.find(({ id }) => id === chosen) ?? tensors.find(({ own }) => own);
  }

  override willUpdate(): void {
    const ref = this.store.selectedRef;
    this.ask(this.kept, ref === undefined ? undefined : { ref });
    const id = this.tensor?.id;
    this.ask(this.summary, id === undefined ? undefined : { tensor: id });
    const summary = this.summary.current;
    if (id !== undefined && summary && this.sliced?.id !== id) {
      // From a result to its input, the same element stays in focus: that is where the cause is.
      const before = this.sliced?.slice;
      const isAlike = before?.shape.join() === summary.shape.join() && (this.chosen?.id === id || !summary.first_bad);
      this.sliced = { id, slice: before && isAlike ? before : Slice.through(summary.shape, summary.first_bad) };
    }
    this.ask(this.heatmap, id === undefined ? undefined : this.sliced?.slice.plane(this.sliced.id));
  }

  override render() {
    const { tensor, sliced } = this;
    const tensors = this.kept.latest?.tensors;
    const [summary, error] = [this.summary.latest, this.kept.error ?? this.summary.error];
    if (!tensors) return error ? html`<p class="message">${error.message}</p>` : nothing;
    const bar = tensors.length ? this.renderBar(tensors, summary) : nothing;
    if (error)
      return html`${bar}
        <p class="message">${error.message}</p>`;
    if (!tensor) return html`${bar}${this.renderAbsence(tensors.length > 0)}`;
    return html`${bar}${summary && sliced && this.renderTensor(summary, sliced.id, sliced.slice)}`;
  }

  private renderAbsence(hasOthers: boolean) {
    const { store } = this;
    if (!hasOthers) {
      const isWhole = store.run?.modes.includes('FULL_TENSOR') || store.run?.excerpt;
      return html`<p class="message">
        <strong
          >${isWhole ? 'The values of this op were not kept.' : 'This recording keeps summaries, not values.'}</strong
        >
        ${store.run?.excerpt && html`<span>A pack holds only the values along its findings, if any.</span>`}
        <span>${FOR_VALUES}</span>
      </p>`;
    }
    return html`<div class="message">
      <strong>The values of this op were not kept.</strong>
      <span>The guard keeps those at the origin, the batch and the weights. They are in the list above.</span>
      <span
        ><button class="chip" @click=${() => store.selectFinding(store.diagnosis?.findings[0])}>
          Go to the origin
        </button></span
      >
    </div>`;
  }

  private renderBar(tensors: KeptTensor[], summary: TensorSummary | undefined) {
    const { tensor, store } = this;
    const groups = [...new Set(tensors.map(({ group }) => group))];
    const option = ({ id, label }: KeptTensor) =>
      html`<option value=${id} .selected=${live(id === tensor?.id)}>${label}</option>`;
    const jump = (backwards: number) => (summary?.first_bad ? () => this.seekBad(backwards) : undefined);
    const name = `${tensor?.own && store.detail ? opTitle(store.detail.event) : ''} ${tensor?.label ?? ''}`;
    return html`<div class="bar">
      <select
        class="tensors"
        aria-label="Tensor"
        @change=${(event: Event) => (this.chosen = { ref: this.kept.latestParams?.ref, id: valueOf(event) })}
      >
        ${tensor ? nothing : html`<option .selected=${live(true)} disabled>Choose a tensor</option>`}
        ${groups.map((name) => html`<optgroup label=${name}>${tensors.filter(({ group }) => group === name).map(option)}</optgroup>`)}
      </select>
      <span class="spacer"></span>
      ${
        tensor && summary
          ? html`<span class="stepper muted">
                Bad element ${iconButton(mdiChevronLeft, 'Previous bad element', jump(1))}
                ${iconButton(mdiChevronRight, 'Next bad element', jump(0))}
              </span>
              <a
                class="chip"
                download
                aria-label="Download as .npy"
                href=${urlOf('views/npy', { run: store.run?.name, tensor: tensor.id, name })}
              >
                ${icon(mdiDownload)}.npy
              </a>`
          : nothing
      }
    </div>`;
  }

  private renderTensor({ health, histogram }: TensorSummary, id: string, slice: Slice) {
    const heatmap = this.heatmap.latestParams?.tensor === id ? this.heatmap.latest : undefined;
    const onMove = (moved: Slice) => (this.sliced = { id, slice: moved });
    if (!health.size)
      return html`<p class="message">This tensor is empty. Its shape is [${slice.shape.join(', ')}].</p>`;
    return html`<div class="body">
      <tfdbg-health-pill detailed .health=${health}></tfdbg-health-pill>
      ${
        health.size > 1 && health.dtype !== 'string'
          ? html`<div class="charts" style="max-height: ${Math.max(96, 40 * slice.rows)}px">
              ${
                heatmap
                  ? html`<tfdbg-tensor-heatmap
                      .heatmap=${heatmap}
                      .slice=${slice}
                      .onMove=${onMove}
                      .look=${document.documentElement.className}
                    ></tfdbg-tensor-heatmap>`
                  : html`<span></span>`
              }
              ${histogram && renderHistogram(histogram)}
            </div>`
          : nothing
      }
      ${slice.shape.length ? renderAxes(slice, onMove) : nothing}
      <tfdbg-tensor-table .tensor=${id} .slice=${slice} .onMove=${onMove}></tfdbg-tensor-table>
    </div>`;
  }

  private seekBad(backwards: number): void {
    const { sliced } = this;
    if (!sliced) return;
    this.store.seek(
      (run, signal) => api.badElement({ run, tensor: sliced.id, at: sliced.slice.at.join(), backwards }, signal),
      ({ at }) => {
        if (at && this.sliced === sliced) this.sliced = { id: sliced.id, slice: sliced.slice.focusing(at) };
      },
    );
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    css`
      .tensors {
        max-width: 45%;
      }
      .stepper,
      .axes,
      label {
        display: flex;
        align-items: center;
        font-size: 12px;
      }
      .stepper .icon-button {
        color: var(--text);
      }
      .body {
        display: flex;
        flex: 1;
        flex-direction: column;
        gap: 8px;
        min-height: 0;
        padding: 8px 12px;
        overflow: hidden auto;
      }
      .charts {
        display: grid;
        flex: 2 0 96px;
        grid-template: minmax(0, 1fr) / minmax(0, 2fr) minmax(0, 1fr);
        gap: 16px;
      }
      .histogram {
        display: grid;
        grid-template: minmax(0, 1fr) 20px / minmax(0, 1fr);
      }
      .histogram p {
        display: flex;
        justify-content: space-between;
        gap: 6px;
        padding-top: 4px;
        font-size: 11px;
        white-space: nowrap;
      }
      .bins,
      .bins > span {
        display: flex;
        flex: 1;
      }
      .bins > :only-child {
        flex: 0 0 12px;
        margin: 0 auto;
      }
      .bins {
        border-bottom: 1px solid var(--finite);
      }
      .bins span span {
        flex: 1;
        align-self: flex-end;
        background: var(--positive);
        forced-color-adjust: none;
      }
      .bins > span:hover span {
        background: var(--text);
      }
      .axes {
        flex-wrap: wrap;
        gap: 4px;
      }
      label {
        gap: 4px;
        margin-left: 6px;
      }
      .axes :is(input, select) {
        height: 24px;
        color: var(--text);
      }
      .axes input {
        padding: 0 0 0 6px;
      }
      tfdbg-tensor-table {
        flex: 3 0 112px;
      }
    `,
  ];
}

/** An index for every axis, and the choice of the two that are shown. */
function renderAxes(slice: Slice, onMove: (slice: Slice) => void) {
  const index = (size: number, axis: number) =>
    html`<input
      type="number"
      min="0"
      max=${size - 1}
      aria-label="Index on axis ${axis}"
      style="width: calc(${String(size - 1).length}ch + 28px)"
      .value=${String(slice.at[axis])}
      @input=${(event: Event) => valueOf(event) && onMove(slice.focusing(slice.at.with(axis, Math.trunc(Number(valueOf(event))))))}
      @blur=${(event: Event) => ((event.target as HTMLInputElement).value = String(slice.at[axis]))}
    />`;
  const chooser = (side: 'rows' | 'columns', title: string, shown: number) =>
    html`<label>
      ${title}
      <select @change=${(event: Event) => onMove(slice.showing(side, Number(valueOf(event))))}>
        ${slice.shape.map((size, axis) => html`<option value=${axis} .selected=${live(axis === shown)}>axis ${axis} (${size})</option>`)}
      </select>
    </label>`;
  return html`<div class="axes muted" role="group" aria-label="Slice">
    Element ${slice.shape.map(index)}<span class="spacer"></span>
    ${slice.shape.length > 1 ? [chooser('rows', 'Rows', slice.rowAxis), chooser('columns', 'Columns', slice.columnAxis)] : nothing}
  </div>`;
}
