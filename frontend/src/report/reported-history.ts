import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Layers, TensorHistory } from '../api/types';
import { countOf } from '../lib/format';
import { hasSizes, HistoryChart } from '../panes/history/history-chart';
import { formatGrowth, fullScale } from '../panes/history/layer-heatmap';
import { baseStyles } from '../styles/shared';
import { FOR_SIZES } from '../widgets/advice';
import { tail } from '../widgets/text';

/** Its steps can be read off, but lead nowhere. */
@customElement('tfdbg-reported-chart')
export class ReportedChart extends HistoryChart {
  constructor() {
    super();
    this.onPick = () => undefined;
  }

  static override styles = [
    ...HistoryChart.styles,
    css`
      svg {
        cursor: default;
      }
    `,
  ];
}

/** The selected tensor across the steps, and beneath it all the layers. */
@customElement('tfdbg-reported-history')
export class ReportedHistory extends LitElement {
  @property({ attribute: false }) history?: TensorHistory;
  @property({ attribute: false }) layers?: Layers;
  @property({ attribute: false }) step?: number | null;
  @property({ attribute: false }) isDark = false;

  override render() {
    const { history, layers } = this;
    return html`${history?.checked ? this.renderHistory(history) : nothing}
    ${layers?.layers.length ? this.renderLayers(layers) : nothing}`;
  }

  private renderHistory(history: TensorHistory) {
    const remarks = [history.dtype, history.complete ? '' : 'sizes are of some steps only'];
    const isFinite = history.points.some(({ state }) => !state);
    return html`<section aria-label="History">
      <h2>History ${tail(history.name)}<span class="muted">${remarks.filter(Boolean).join(' · ')}</span></h2>
      <tfdbg-reported-chart
        class=${hasSizes(history) ? 'tall' : ''}
        .history=${history}
        .step=${this.step}
      ></tfdbg-reported-chart>
      ${!hasSizes(history) && isFinite ? html`<p class="muted">Its sizes were not recorded. ${FOR_SIZES}</p>` : nothing}
    </section>`;
  }

  private renderLayers(layers: Layers) {
    return html`<section aria-label="Growth by layer">
      <h2>Growth by layer<span class="muted">from ×1 (grey) to ${formatGrowth(fullScale(layers))}</span></h2>
      <tfdbg-layer-heatmap inert .layers=${layers} .step=${this.step} .look=${this.isDark}></tfdbg-layer-heatmap>
      ${layers.left_out ? html`<p class="muted">${countOf(layers.left_out, 'calmer layer')} left out.</p>` : nothing}
    </section>`;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: contents;
      }
      section {
        padding-bottom: 8px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        break-inside: avoid;
      }
      h2 {
        display: flex;
        align-items: center;
        gap: 10px;
        height: 34px;
        padding: 0 12px;
        font-weight: 500;
        white-space: nowrap;
      }
      h2 > * {
        font-weight: 400;
      }
      h2 .muted {
        margin-left: auto;
      }
      .muted {
        font-size: 12px;
      }
      p {
        padding: 4px 12px 0;
      }
      tfdbg-reported-chart {
        height: 76px;
      }
      .tall {
        height: 220px;
      }
    `,
  ];
}
