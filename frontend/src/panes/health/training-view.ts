import { css, html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import { api } from '../../api/client';
import type { HealthMap, SignalRow, Spot } from '../../api/types';
import { formatCount, formatLocation } from '../../lib/format';
import { formatLine } from '../../state/place';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { Columns, describeSteps, holds } from './columns';
import { healthGrid, MOSTLY, signalRow, stepsOf } from './grid';
import './layer-heatmap';
import { legendStyles, markKey, rampKey } from './legend';
import { formatPower } from './log-axis';
import './loss-chart';
import type { Pin } from './pins';

/** Rows are fetched in whole pages, with one to spare on each side. */
const PAGE_ROWS = 16;
const CURVES = { loss: 'Loss', loss_scale: 'Loss scale' } as const;

/** What the legend calls a value, and what comes before one. */
const QUANTITIES: Record<Spot['measure'] | 'guarded', [title: string, lead: string]> = {
  activation: ['Largest |value|', 'largest '],
  gradient: ['Largest |gradient|', 'largest gradient '],
  weight: ['Largest |weight|', 'largest '],
  update: ['‖update‖ / ‖weight‖', 'relative update '],
  guarded: ['Root mean square', 'root mean square '],
};

/** One measure of a training's layers, beneath its loss. */
@customElement('tfdbg-training-view')
export class TrainingView extends StoreElement {
  @property({ attribute: false }) training = 0;
  @property({ attribute: false }) measure: Spot['measure'] = 'activation';
  @property({ attribute: false }) pins: Pin[] = [];
  /** What is selected until the user picks a cell. */
  @property({ attribute: false }) opening?: Pin;
  @state() private begin = 0;
  @state() private end = 3 * PAGE_ROWS;
  private readonly map = this.resource(api.health);
  /** It may be scrolled out of the rows that are fetched. */
  private lastPicked?: { key: string; row: SignalRow };

  /** A row's number, or the name of a curve. */
  private get picked(): string | undefined {
    const { store, opening } = this;
    return store.setting('moment') === undefined && opening ? String(opening.row ?? 'loss') : store.setting('row');
  }

  private get step(): number | null | undefined {
    return this.store.pickedStep ?? this.opening?.step ?? this.store.detail?.event.training_step;
  }

  override willUpdate(): void {
    const { training, measure, begin, end } = this;
    this.ask(this.map, { training, measure, begin, end, ...this.store.againstParams });
  }

  override render() {
    const { latest: map, current, error } = this.map;
    if (error) return html`<p class="message">${error.message}</p>`;
    if (!map) return html`<div aria-busy="true"></div>`;
    const otherRun = this.store.against?.title;
    const row = Number(this.picked);
    return html`<div class="body" aria-busy=${!current}>
        ${this.renderCurve(map, 'loss')} ${this.renderCurve(map, 'loss_scale')}
        <tfdbg-layer-heatmap
          .grid=${guard([map, otherRun], () => healthGrid(map, { lead: this.quantity[1], otherRun }))}
          .row=${Number.isInteger(row) && row >= 0 && row < map.total ? row : undefined}
          .step=${this.step}
          .pins=${this.pins}
          .look=${document.documentElement.className}
          .onPick=${(index: number, column: number) => this.pick(map, String(index), column)}
          .onShow=${this.onShow}
        ></tfdbg-layer-heatmap>
        ${this.renderLegend(map)}
      </div>
      <p class="picked" role="status">${this.renderPicked(map)}</p>`;
  }

  private renderCurve(map: HealthMap, name: keyof typeof CURVES) {
    if (!map[name]) return nothing;
    return html`<tfdbg-loss-chart
      class=${name}
      .label=${CURVES[name]}
      .row=${map[name]}
      .steps=${stepsOf(map)}
      .step=${this.step}
      .otherRun=${this.store.against?.title}
      .pins=${name === 'loss' ? this.pins.filter(({ row }) => row === undefined) : []}
      .onPick=${(column: number) => this.pick(map, name, column)}
    ></tfdbg-loss-chart>`;
  }

  private get quantity(): [title: string, lead: string] {
    return QUANTITIES[this.measure === 'weight' && this.store.run?.guarded ? 'guarded' : this.measure];
  }

  private renderLegend({ low, high, loss, rows }: HealthMap) {
    const { measure } = this;
    const { against } = this.store;
    const stuck = `At least ${100 * MOSTLY}% of its units were 0, or at the ends of their range`;
    const isOverlaid = Boolean(loss?.other ?? rows.some(({ other }) => other));
    return html`<p class="legend">
      <span>${this.quantity[0]}</span>${rampKey('size-ramp', formatPower(low), formatPower(high))}
      ${markKey('zero', 'all 0')} ${measure === 'activation' ? markKey('stuck', 'dead or saturated', stuck) : nothing}
      ${measure === 'update' ? nothing : markKey('limit', 'dtype’s limit', 'Above a cell, near the largest number. Below it, near the smallest.')}
      ${markKey('bad', 'NaN or Inf')}
      ${against && isOverlaid ? markKey('other', `${against.title}, which also has the lower half of each row`) : nothing}
    </p>`;
  }

  private renderPicked(map: HealthMap) {
    const { picked, step, store } = this;
    const key = [this.measure, picked, map.first_steps.length, map.first_steps[1]].join();
    const row = rowNamed(map, picked) ?? (this.lastPicked?.key === key ? this.lastPicked.row : undefined);
    this.lastPicked = row && this.map.current ? { key, row } : this.lastPicked;
    const column = new Columns(stepsOf(map), 0, true).holding(step);
    const steps = stepsOf(map)[column ?? -1];
    if (!row || !steps || column === undefined) {
      return html`<span class="muted">Click a cell, or move with the arrow keys, to see its value and its line.</span>`;
    }
    const isCurve = picked === 'loss' || picked === 'loss_scale';
    const name = isCurve ? CURVES[picked] : `${row.layer} ${row.name}`;
    const cell = signalRow(row, { lead: isCurve ? '' : this.quantity[1], otherRun: store.against?.title });
    const words = [describeSteps(steps), ...cell.describe(column), formatLocation(row)];
    const kept = store.detail?.event.training_step ?? null;
    const remark =
      kept === null || holds(steps, kept) ? '' : `The other views show step ${formatCount(kept)}, which was kept.`;
    return html`<strong>${name}</strong> · ${words.filter(Boolean).join(' · ')}
      <span class="muted">${store.isReport ? '' : remark}</span>`;
  }

  private readonly onShow = (begin: number, end: number) => {
    this.begin = Math.max(0, Math.floor(begin / PAGE_ROWS) - 1) * PAGE_ROWS;
    this.end = (Math.ceil(end / PAGE_ROWS) + 1) * PAGE_ROWS;
  };

  /** The cell and its line show at once. An event of that tensor follows, if one was kept. */
  private pick(map: HealthMap, name: string, column: number): void {
    const { store, training, measure } = this;
    const [row, step] = [rowNamed(map, name), map.first_steps[column]];
    if (!row || step === undefined) return;
    const cell = { training: String(training), measure, row: name, moment: String(step), source: formatLine(row) };
    store.selectCell(cell);
    store.seek(
      (run, signal) => api.signal({ run, training, signal: row.signal, step }, signal),
      (found) => found && store.selectCell(cell, found.ref),
    );
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    legendStyles,
    css`
      .body {
        display: flex;
        flex: 1 1 auto;
        flex-direction: column;
        min-height: 0;
        padding-top: 4px;
      }
      .loss {
        flex: 1 0 76px;
        max-height: 180px;
      }
      .loss_scale {
        flex: 0 0 44px;
      }
      tfdbg-layer-heatmap {
        margin-top: 4px;
      }
      .legend {
        padding: 2px 12px 6px;
      }
      .picked {
        flex: none;
        height: 46px;
        padding: 5px 12px;
        overflow: hidden;
        border-top: 1px solid var(--border);
        font-size: 12px;
      }
      .picked .muted {
        display: block;
      }
    `,
  ];
}

function rowNamed(map: HealthMap, name: string | undefined): SignalRow | null | undefined {
  return name === 'loss' || name === 'loss_scale' ? map[name] : map.rows[Number(name) - map.begin];
}
