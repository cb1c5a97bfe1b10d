import { mdiChevronLeft, mdiChevronRight, mdiDownload } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { api, urlOf } from '../../api/client';
import type { Histogram, KeptTensor, KeptTensors, TensorSummary } from '../../api/types';
import { countOf, opName } from '../../lib/format';
import { describeType } from '../../lib/health';
import { formatValue } from '../../lib/range';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { FOR_VALUES } from '../../widgets/advice';
import { valueOf } from '../../widgets/fields';
import '../../widgets/health-pill';
import { icon, iconButton } from '../../widgets/icon';
import { tail } from '../../widgets/text';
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

function renderFailure(what: string, error: Error) {
  return html`<p class="message" role="alert">${what} could not be loaded. ${error.message}</p>`;
}

/** The elements of a tensor whose values were kept. */
@customElement('tfdbg-tensor-view')
export class TensorView extends StoreElement {
  private readonly kept = this.resource(api.tensors);
  private readonly summary = this.resource(api.tensor);
  private readonly heatmap = this.resource(api.heatmap);
  /** The last that was shown whole. It stays until the next has arrived, so that the view does not flicker. */
  private shown?: { tensor: KeptTensor; summary: TensorSummary; slice: Slice };

  private get tensor(): KeptTensor | undefined {
    const tensors = this.kept.current?.tensors ?? [];
    return tensors.find(({ id }) => id === this.store.setting('tensor')) ?? tensors.find(({ own }) => own);
  }

  override willUpdate(): void {
    const ref = this.store.selectedRef;
    this.ask(this.kept, ref === undefined ? undefined : { ref });
    if (!this.kept.latest) this.shown = undefined;
    if (!this.kept.current) return;
    const { tensor } = this;
    this.ask(this.summary, tensor && { tensor: tensor.id });
    const summary = this.summary.current;
    if (!tensor || summary || this.summary.error) {
      this.shown = tensor && summary && { tensor, summary, slice: this.sliceOf(tensor, summary) };
    }
    this.ask(this.heatmap, this.shown?.slice.plane(this.shown.tensor.id));
  }

  private sliceOf({ id }: KeptTensor, { shape, first_bad }: TensorSummary): Slice {
    const { store, shown } = this;
    const chosen = Slice.parse(store.setting('slice'), shape);
    if (chosen) return chosen;
    // From a result to its input, the same element stays in focus: that is where the cause is.
    const isAlike = shown && shown.tensor.id !== id && shown.slice.shape.join() === shape.join();
    if (!isAlike || (first_bad && store.setting('tensor') !== id)) return Slice.through(shape, first_bad);
    queueMicrotask(() => store.amend({ slice: shown.slice.toString() }));
    return shown.slice;
  }

  override render() {
    const { shown } = this;
    const kept = this.kept.latest;
    if (this.kept.error) return renderFailure('The list of tensors', this.kept.error);
    if (!kept) return nothing;
    const { error } = this.summary;
    const isAbsent = !shown && (!this.kept.current || !this.tensor);
    return html`${kept.tensors.length ? this.renderBar(kept.tensors) : nothing}
    ${
      error
        ? renderFailure('The tensor', error)
        : isAbsent
          ? this.renderAbsence(kept)
          : shown && this.renderTensor(shown.summary, shown.tensor.id, shown.slice, kept.losses)
    }`;
  }

  private renderAbsence({ tensors, losses }: KeptTensors) {
    const { store } = this;
    const { run, firstHarm } = store;
    const groups = [...new Set(tensors.map(({ group }) => group.toLowerCase().replace(/^at/, 'the values at')))];
    const isWhole = groups.length || losses.length || run?.modes.includes('FULL_TENSOR') || run?.excerpt;
    const isElsewhere = groups.length > 0 && firstHarm && firstHarm.ref !== store.selectedRef;
    return html`<div class="message">
      <strong>
        ${
          losses.length && !isElsewhere
            ? losses.join(' ')
            : isWhole
              ? 'The values of this op were not kept.'
              : 'This recording keeps summaries, not values.'
        }
      </strong>
      ${losses.length && isElsewhere ? html`<span>${losses.join(' ')}</span>` : nothing}
      ${run?.excerpt && html`<span>A pack holds only the values along its findings, if any.</span>`}
      ${
        groups.length
          ? html`<span>The list above has ${new Intl.ListFormat('en').format(groups)}.</span>`
          : losses.length
            ? nothing
            : html`<span>${FOR_VALUES}</span>`
      }
      ${
        isElsewhere
          ? html`<span
              ><button class="chip" @click=${() => store.selectFinding(firstHarm)}>Go to the origin</button></span
            >`
          : nothing
      }
    </div>`;
  }

  private renderBar(tensors: KeptTensor[]) {
    const { store, shown } = this;
    const [tensor, summary] = [this.tensor ?? shown?.tensor, shown?.summary];
    const groups = [...new Set(tensors.map(({ group }) => group))];
    const option = ({ id, label }: KeptTensor) =>
      html`<option value=${id} .selected=${live(id === tensor?.id)}>${label}</option>`;
    const jump = (backwards: number) => (summary?.first_bad ? () => this.seekBad(backwards) : undefined);
    const name = `${tensor?.op_type ?? ''} ${tensor?.label ?? ''}`;
    return html`<div class="bar">
      ${tensor && html`<h3><span class="clip">${tensor.op_type ?? tensor.group}</span> ${tail(opName(tensor), 'muted')}</h3>`}
      <select
        class="tensors"
        aria-label="Tensor"
        @change=${(event: Event) => store.amend({ tensor: valueOf(event), slice: undefined })}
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

  private renderTensor({ health, histogram }: TensorSummary, id: string, slice: Slice, losses: string[]) {
    const { latestParams: asked, latest, error } = this.heatmap;
    const hasAxes = asked?.tensor === id && asked.row_axis === slice.rowAxis && asked.column_axis === slice.columnAxis;
    const heatmap = hasAxes && !error ? latest : undefined;
    const onMove = (moved: Slice) => this.store.amend({ slice: moved.toString() });
    if (!health.size)
      return html`<p class="message">This tensor is empty. Its shape is [${slice.shape.join(', ')}].</p>`;
    return html`<div class="body" aria-busy=${!this.kept.current || !this.summary.current}>
      ${losses.map((loss) => html`<p class="loss muted">${loss}</p>`)}
      ${
        health.dtype === 'string'
          ? html`<p class="loss mono muted">${describeType(health)}</p>`
          : html`<tfdbg-health-pill detailed .health=${health}></tfdbg-health-pill>`
      }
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
                  : html`<span class="muted">${error && `The heatmap could not be loaded. ${error.message}`}</span>`
              }
              ${histogram && renderHistogram(histogram)}
            </div>`
          : nothing
      }
      ${slice.shape.length ? renderAxes(slice, onMove) : nothing}
      <tfdbg-tensor-table .tensor=${id} .health=${health} .slice=${slice} .onMove=${onMove}></tfdbg-tensor-table>
    </div>`;
  }

  private seekBad(backwards: number): void {
    const { shown, store } = this;
    if (!shown) return;
    store.seek(
      (run, signal) => api.badElement({ run, tensor: shown.tensor.id, at: shown.slice.at.join(), backwards }, signal),
      ({ at }) => at && store.amend({ slice: shown.slice.focusing(at).toString() }),
    );
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    css`
      h3 {
        display: flex;
        flex: 100 1 0;
        gap: 6px;
        min-width: 0;
        max-width: max-content;
        padding-left: 4px;
        font-weight: 500;
        white-space: nowrap;
      }
      h3 .clip {
        flex: none;
        max-width: 160px;
      }
      h3 .muted {
        font-weight: 400;
      }
      .tensors {
        flex: none;
        max-width: 28%;
      }
      .loss {
        font-size: 12px;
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
        flex: 2 0 72px;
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
        flex: 3 0 110px;
        margin-top: -6px;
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
