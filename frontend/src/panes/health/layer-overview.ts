import { css, html, LitElement } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import { freshSurface, Painted } from '../../lib/canvas';
import { SizeController } from '../../lib/size-controller';
import { CellPainter, type Span } from './cell-painter';
import type { Grid } from './grid';

function evenly(count: number, length: number): Span[] {
  return Array.from({ length: count }, (_, i) => [
    Math.round((i * length) / count),
    Math.round(((i + 1) * length) / count),
  ]);
}

/** All the layers in small, with a frame around those in view. Places in it are shares of its height. */
@customElement('tfdbg-layer-overview')
export class LayerOverview extends LitElement {
  @property({ attribute: false }) grid!: Grid;
  @property({ attribute: false }) shown: Span = [0, 1];
  @property({ attribute: false }) marked: number[] = [];
  @property({ attribute: false }) onGo!: (place: number) => void;
  @query('canvas') private canvas!: HTMLCanvasElement;
  private readonly size = new SizeController(this);
  private readonly painted = new Painted();

  override render() {
    const [from, to] = this.shown;
    return html`<canvas title="All the layers" @pointerdown=${this.onPointer} @pointermove=${this.onPointer}></canvas>
      <div class="frame" style="top: ${100 * from}%; height: ${100 * (to - from)}%"></div>
      ${this.marked.map((place) => html`<div class="mark" style="top: ${100 * place}%"></div>`)}`;
  }

  private onPointer(event: PointerEvent): void {
    if (event.buttons !== 1) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.onGo(event.offsetY / this.size.height);
  }

  override updated(): void {
    const { grid } = this;
    const { width, height } = this.size;
    const surface = this.painted.isStale(grid, width, height) && freshSurface(this.canvas, width, height);
    if (!surface) return;
    const painter = new CellPainter(surface, grid, evenly(grid.overview[0]?.peak.length ?? 0, width));
    const bands = evenly(grid.overview.length, height);
    grid.overview.forEach((band, i) => painter.paintSeries(band, bands[i] ?? [0, 0]));
  }

  static override styles = css`
    canvas {
      display: block;
      width: 100%;
      height: 100%;
      cursor: grab;
      touch-action: none;
    }
    div {
      position: absolute;
      pointer-events: none;
    }
    .frame {
      inset-inline: 0;
      min-height: 3px;
      border-radius: 1px;
      box-shadow:
        0 0 0 1px var(--surface),
        0 0 0 2.5px var(--text);
    }
    .mark {
      left: -10px;
      border: 4px solid transparent;
      border-left: 7px solid var(--caution);
      translate: 0 -50%;
    }
  `;
}
