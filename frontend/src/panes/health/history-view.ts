import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { api } from '../../api/client';
import type { HistoryPoint, Layers, TensorHistory } from '../../api/types';
import { countOf, formatCount } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { FOR_HEALTH, FOR_SIZES } from '../../widgets/advice';
import { tail } from '../../widgets/text';
import { Columns, holds, isUneven } from './columns';
import { formatGrowth, fullGrowth, growthGrid, stepsOf } from './grid';
import { describePoint, hasSizes } from './history-chart';
import './layer-heatmap';
import { legendStyles, markKey, rampKey } from './legend';

const MOST_STEPS_TO_SCALE = 2000;

/** The selected tensor across the steps, and beneath it all the layers. */
@customElement('tfdbg-history-view')
export class HistoryView extends StoreElement {
  @state() private chosenScale?: boolean;
  @state() private pickedRow?: { row: number; ref: string };
  private readonly history = this.resource(api.history);
  private readonly layers = this.resource(api.layers);

  private get toScale(): boolean {
    const points = this.history.latest?.points ?? [];
    return !isUneven(points) || (this.chosenScale ?? (points.at(-1)?.last_step ?? 0) <= MOST_STEPS_TO_SCALE);
  }

  /** The marked one. It is the selection's, unless the user has picked a step whose events were not kept. */
  private get step(): number | null | undefined {
    return this.store.pickedStep ?? this.store.detail?.event.training_step;
  }

  override willUpdate(): void {
    const ref = this.store.selectedRef;
    this.ask(this.history, ref === undefined ? undefined : { ref });
    this.ask(this.layers, this.history.latest && { sheet: this.history.latest.sheet });
  }

  override render() {
    const { latest: history, error } = this.history;
    const layers = this.layers.latest;
    if (error) return html`<p class="message">${error.message}</p>`;
    if (history?.has_record && !history.checked && layers?.layers.length === 0) {
      return html`<p class="message"><strong>No values were recorded.</strong><span>${FOR_HEALTH}</span></p>`;
    }
    return html`<div class="body" aria-busy=${!this.history.current || !this.layers.current}>
      ${history && this.renderHistory(history)}
      ${this.layers.error && !this.store.isReport ? html`<p class="note" role="alert">The layers could not be loaded. ${this.layers.error.message}</p>` : layers?.layers.length ? this.renderLayers(layers) : nothing}
      ${history && this.renderPicked(history)}
    </div>`;
  }

  private renderHistory(history: TensorHistory) {
    const hasGaps = new Columns(history.points, 0, true).gaps.length > 0;
    const remarks = [
      history.stage && `in ${history.stage}`,
      history.dtype,
      !history.complete && 'sizes are of some steps only',
      hasGaps && 'hatched steps have no record',
    ];
    return html`<section class="tensor" aria-label="This tensor">
      <div class="heading">
        <h3>${tail(history.name)}</h3>
        <span class="muted clip">${remarks.filter(Boolean).join(' · ')}</span>
        ${
          isUneven(history.points)
            ? html`<button
                class="chip"
                aria-pressed=${!this.toScale}
                title="Older steps were merged. This gives the single ones as much room as the merged ones."
                @click=${() => (this.chosenScale = !this.toScale)}
              >
                Magnify single steps
              </button>`
            : nothing
        }
      </div>
      ${
        history.checked
          ? html`<tfdbg-history-chart
                class=${hasSizes(history) ? 'tall' : ''}
                .history=${history}
                .toScale=${this.toScale}
                .step=${this.step}
                .onPick=${(point: HistoryPoint) => this.pick(point)}
              ></tfdbg-history-chart>
              ${hasSizes(history) ? nothing : html`<p class="note muted">${this.whyNoSizes(history)}</p>`}`
          : this.renderAbsence(history)
      }
    </section>`;
  }

  private renderAbsence({ has_record, given }: TensorHistory) {
    return html`<p class="note muted">
      ${has_record ? 'The values of this tensor were not recorded. Only floats are.' : 'This op has no recorded values, so it has no history.'}
      ${given && html`<button class="chip" @click=${() => this.store.select(given.ref, 'health')}>Show what it got from ${given.label}</button>`}
    </p>`;
  }

  private renderPicked({ points }: TensorHistory) {
    const shown = this.store.detail?.event.training_step ?? null;
    const point = points.find((each) => holds(each, this.step));
    if (shown === null || shown === this.step || !point) return nothing;
    return html`<p class="note picked" role="status">
      ${describePoint(point)}.
      <span class="muted"
        >${this.store.isReport ? 'The' : 'Its events were not kept, so the'} other panes show step
        ${formatCount(shown)}.</span
      >
    </p>`;
  }

  private whyNoSizes({ points }: TensorHistory) {
    if (this.layers.latest?.has_sizes ?? this.store.run?.trainings) {
      return points.every(({ state }) => state)
        ? 'It never had a finite size.'
        : 'Sizes are kept for the results of ops, not of calls.';
    }
    return html`This recording has no magnitudes. ${FOR_SIZES}`;
  }

  private renderLayers(layers: Layers) {
    return html`<section class="layers" aria-label="All layers">
      <div class="heading">
        <h3>${layers.has_sizes ? 'Growth by layer' : 'NaN and Inf by layer'}</h3>
        ${layers.has_sizes ? html`<span class="legend">${guard([layers], () => rampKey('growth-ramp', '×1', formatGrowth(fullGrowth(layers))))}${markKey('bad', 'NaN or Inf')}</span>` : nothing}
      </div>
      <tfdbg-layer-heatmap
        .grid=${guard([layers], () => growthGrid(layers))}
        .toScale=${this.toScale}
        .row=${this.pickedRow?.ref === this.store.selectedRef ? this.pickedRow?.row : undefined}
        .step=${this.step}
        .look=${document.documentElement.className}
        .onPick=${(row: number, column: number) => this.pickLayer(layers, row, column)}
      ></tfdbg-layer-heatmap>
      ${layers.left_out ? html`<p class="note muted">${countOf(layers.left_out, 'calmer layer')} left out.</p>` : nothing}
    </section>`;
  }

  private pick({ ref, first_step }: HistoryPoint): void {
    const isKept = ref !== null && !this.store.isReport;
    if (isKept) this.store.select(ref, 'health');
    this.store.amend({ measure: 'history', moment: isKept ? undefined : String(first_step) });
  }

  private pickLayer(layers: Layers, row: number, column: number): void {
    const { store } = this;
    const [maker, steps] = [layers.layers[row]?.makers[column], stepsOf(layers)[column]];
    if (maker === undefined || !steps) return;
    const step = steps.first_step;
    store.seek(
      (run, signal) => api.nearest({ run, step, maker }, signal),
      (found) => {
        const isKept = found.step === null || holds(steps, found.step);
        if (!isKept)
          store.showHint(`The nearest step with an event of this tensor is ${formatCount(found.step ?? 0)}.`);
        this.pickedRow = { row, ref: found.ref };
        store.select(found.ref, 'health');
        store.amend({ measure: 'history', moment: isKept ? undefined : String(step) });
      },
    );
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    legendStyles,
    css`
      .body,
      .layers {
        display: flex;
        flex-direction: column;
        min-height: 0;
      }
      .body {
        flex: 1 1 auto;
        overflow: hidden auto;
      }
      .layers {
        flex: 1 1 auto;
        min-height: 124px;
      }
      .tensor {
        display: flex;
        flex: 1 0 auto;
        flex-direction: column;
        max-height: 412px;
      }
      .tensor:not(:has(.tall)) {
        flex-grow: 0;
      }
      .heading {
        display: flex;
        align-items: center;
        justify-content: space-between;
        gap: 12px;
        flex: none;
        height: 32px;
        padding: 0 12px;
        white-space: nowrap;
      }
      .heading > span {
        font-size: 12px;
      }
      h3 {
        display: flex;
        flex: 1;
        min-width: 0;
        font-weight: 500;
      }
      .chip {
        height: 22px;
      }
      tfdbg-history-chart {
        height: 76px;
      }
      tfdbg-history-chart.tall {
        flex: 1 0 auto;
        height: clamp(160px, 22vh, 380px);
      }
      .note {
        padding: 4px 12px 8px;
        font-size: 12px;
      }
      /* Beneath the heatmap, so that it moves nothing from under the pointer. */
      .picked {
        position: sticky;
        bottom: 0;
        border-top: 1px solid var(--border);
        background: var(--surface);
      }
    `,
  ];
}
