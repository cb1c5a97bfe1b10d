import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { guard } from 'lit/directives/guard.js';
import type { Layer, Layers } from '../../api/types';
import { besidePointer, freshSurface, Painted } from '../../lib/canvas';
import { formatCount } from '../../lib/format';
import { formatValue } from '../../lib/range';
import { SizeController } from '../../lib/size-controller';
import { HARMLESS, lookOf } from '../../lib/states';
import { baseStyles, controlStyles } from '../../styles/shared';
import { arrowKeys } from '../../widgets/arrow-keys';
import { tail } from '../../widgets/text';
import { Columns, describeSteps, gapStyles, NAMES_PX, renderGaps, SUMMARY_PX, type Steps } from './columns';

const ROW_PX = 18;
const ORDINARY_GROWTH = 0.3; // In powers of ten. Healthy layers double too.

function mostGrowth({ growth }: Layer): number {
  return Math.max(0, ...growth.map((decades) => decades ?? 0));
}

/** In powers of ten: where the colour is strongest. */
export function fullScale({ layers }: Layers): number {
  return Math.max(3, Math.ceil(Math.max(...layers.map(mostGrowth))));
}

export function formatGrowth(decades: number): string {
  return `×${formatValue(10 ** Math.min(decades, 308), decades < 1 ? 2 : 1)}`;
}

function titleOf({ name, phase }: Layer): string {
  return phase === 'backward' ? `${name} ∇` : phase === 'update' ? `${name}, update` : name;
}

/** Layers by steps. The darker a cell, the more the layer has grown since its first step. */
@customElement('tfdbg-layer-heatmap')
export class LayerHeatmap extends LitElement {
  @property({ attribute: false }) layers!: Layers;
  @property({ attribute: false }) step?: number | null;
  @property({ attribute: false }) onPick!: (maker: number, steps: Steps) => void;
  /** Changes with the theme, so that the canvas is painted again. */
  @property({ attribute: false }) look?: unknown;
  @property({ attribute: false }) toScale = true;
  @state() private hover?: { x: number; y: number };
  @query('canvas') private canvas!: HTMLCanvasElement;
  private readonly size = new SizeController(this);
  private readonly painted = new Painted();

  private get steps(): Steps[] {
    const { first_steps, last_steps } = this.layers;
    return first_steps.map((first_step, i) => ({ first_step, last_step: last_steps[i] ?? first_step }));
  }

  private get columns(): Columns {
    return new Columns(this.steps, this.size.width, this.toScale);
  }

  override render() {
    const { columns } = this;
    const selected = columns.holding(this.step);
    const box = selected === undefined ? undefined : columns.boxOf(selected, 2);
    return html`
      <ul aria-label="Layers" @keydown=${arrowKeys({ activate: true })}>
        ${guard([this.layers], () => this.layers.layers.map((layer, row) => this.renderName(layer, row)))}
      </ul>
      <canvas
        aria-hidden="true"
        style="width: ${columns.plotPx}px; height: ${this.layers.layers.length * ROW_PX}px"
        @pointermove=${({ offsetX: x, offsetY: y }: PointerEvent) => (this.hover = { x, y })}
        @pointerleave=${() => (this.hover = undefined)}
        @click=${({ offsetX, offsetY }: MouseEvent) => this.pick(this.layerAt(offsetY), columns.at(offsetX))}
      ></canvas>
      <p class="axis muted" aria-hidden="true">
        <span class="title">Step</span>
        ${columns.labels.map(({ step, x }) => html`<span style="left: ${NAMES_PX + x}px">${formatCount(step)}</span>`)}
      </p>
      ${renderGaps(columns)}
      ${box && html`<div class="selected" style="left: ${NAMES_PX + box.left}px; width: ${box.width}px"></div>`}
      ${this.renderTooltip()}
    `;
  }

  private renderName(layer: Layer, row: number) {
    const pick = () => this.pick(layer, this.tellingColumn(layer));
    return html`<li>
      <button tabindex=${row ? -1 : 0} @click=${pick}>${tail(titleOf(layer))}</button
      ><span class="summary muted clip" @click=${pick}>${this.summary(layer)}</span>
    </li>`;
  }

  private renderTooltip() {
    const { hover, columns } = this;
    const [layer, column] = hover ? [this.layerAt(hover.y), columns.at(hover.x)] : [];
    const steps = this.steps[column ?? -1];
    if (!hover || !layer || !steps || column === undefined) return nothing;
    const [growth = null, state] = [layer.growth[column], layer.states[column]];
    const words = [describeSteps(steps), growth === null ? '' : formatGrowth(growth), state ? lookOf(state).label : ''];
    const place = `top: ${Math.max(0, hover.y - 26)}px; ${besidePointer(NAMES_PX + hover.x, this.size.width)}`;
    return html`<div class="tooltip" style=${place}>${words.filter(Boolean).join(' · ')}</div>`;
  }

  private layerAt(y: number): Layer | undefined {
    return this.layers.layers[Math.floor(y / ROW_PX)];
  }

  /** Where it began to grow or, if it did not, went bad. */
  private onset(layer: Layer): { column: number; grew: boolean } {
    const bad = layer.states.findIndex((state) => state > HARMLESS);
    const grown = layer.growth_began ?? -1;
    return grown >= 0 && (bad < 0 || grown < bad) ? { column: grown, grew: true } : { column: bad, grew: false };
  }

  private tellingColumn(layer: Layer): number {
    const { column } = this.onset(layer);
    return column < 0 ? (this.columns.holding(this.step) ?? 0) : column;
  }

  private summary(layer: Layer): string {
    const { column, grew } = this.onset(layer);
    if (column < 0) return layer.states.includes(HARMLESS) ? 'harmless' : '';
    return `${grew ? 'rose' : 'bad'} at ${formatCount(this.layers.first_steps[column] ?? 0)}`;
  }

  private pick(layer: Layer | undefined, column: number | undefined): void {
    const [maker, steps] = [layer?.makers[column ?? -1], this.steps[column ?? -1]];
    if (maker !== undefined && steps) this.onPick(maker, steps);
  }

  override updated(): void {
    const { layers, columns } = this;
    if (!this.painted.isStale(layers, this.size.width, this.toScale)) return;
    const surface = freshSurface(this.canvas, columns.plotPx, layers.layers.length * ROW_PX);
    if (!surface) return;
    const { context, theme } = surface;
    const scale = fullScale(layers);
    const fill = (color: string, row: number, column: number, [from, to] = [0, 1]) => {
      const box = columns.boxOf(column, 0);
      const [left, right] = [Math.round(box.left), Math.round(box.left + box.width)];
      context.fillStyle = theme(color);
      context.fillRect(
        left,
        row * ROW_PX + 1 + from * (ROW_PX - 2),
        Math.max(1, right - left),
        (to - from) * (ROW_PX - 2),
      );
    };
    layers.layers.forEach(({ growth, states }, row) => {
      context.fillStyle = theme('hover');
      context.fillRect(0, row * ROW_PX + 1, columns.plotPx, ROW_PX - 2);
      growth.forEach((decades, column) => {
        if (!decades) return;
        // Narrow columns share pixels, whose colours must not add up.
        context.globalAlpha = 1;
        fill('hover', row, column);
        // The root makes the beginning visible, which is what matters.
        context.globalAlpha = Math.sqrt(Math.max(0, decades - ORDINARY_GROWTH) / scale);
        fill('warm', row, column);
      });
      context.globalAlpha = 1;
      states.forEach((state, column) => {
        const { color, band } = lookOf(state);
        if (state) fill(color, row, column, state === HARMLESS || !layers.has_sizes ? band : [0.25, 0.75]);
      });
    });
  }

  static override styles = [
    baseStyles,
    controlStyles,
    gapStyles,
    css`
      :host {
        position: relative;
        display: block;
        --gap-bottom: ${ROW_PX}px;
      }
      li,
      button {
        display: flex;
        align-items: center;
        justify-content: space-between;
        height: ${ROW_PX}px;
        font-size: 11px;
      }
      .axis {
        position: relative;
        height: ${ROW_PX}px;
        font-size: 11px;
      }
      .axis span {
        position: absolute;
        translate: -50%;
      }
      .axis .title {
        left: ${NAMES_PX - 28}px;
      }
      button {
        width: ${NAMES_PX}px;
      }
      button:hover,
      .summary:hover {
        color: var(--accent-text);
      }
      .tail {
        max-width: ${NAMES_PX - 18}px;
        margin-left: 12px;
      }
      .summary {
        width: ${SUMMARY_PX - 8}px;
        cursor: pointer;
      }
      canvas,
      .selected {
        position: absolute;
        top: 0;
      }
      canvas {
        left: ${NAMES_PX}px;
        cursor: pointer;
      }
      .selected {
        bottom: ${ROW_PX}px;
        outline: 1px solid var(--accent);
        pointer-events: none;
      }
    `,
  ];
}
