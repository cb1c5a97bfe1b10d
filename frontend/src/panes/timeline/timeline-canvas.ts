import { css, html, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { api, type ListKind } from '../../api/client';
import { clamp } from '../../lib/clamp';
import { countOf, eventCount, formatCount, KIND_NOUN, opTitle } from '../../lib/format';
import { SizeController } from '../../lib/size-controller';
import { Resource } from '../../state/resource';
import { StoreElement } from '../../state/store-element';
import { baseStyles } from '../../styles/shared';
import { GUTTER_PX, HEIGHT_PX, lanesFor, MIN_NAMED_CELL_PX, paintTimeline, plotWidth } from './painter';
import {
  bucketAt,
  bucketRange,
  bucketsOf,
  panned,
  revealing,
  spanOf,
  zoomed,
  type Bucket,
  type Viewport,
} from './viewport';

const MIN_BUCKET_PX = 3;
const DRAG_THRESHOLD_PX = 4;
const SNAP_PX = 5;
const WHEEL_PX_PER_DOUBLING = 200;
const WHEEL_LINE_PX = 16;

/** The events of one kind from left to right, with a lane for each kind of alert. */
@customElement('tfdbg-timeline-canvas')
export class TimelineCanvas extends StoreElement {
  @property() kind: ListKind = 'execution';
  /** Missing while the whole run is shown, so that the view grows with it. */
  @state() private zoomedView?: Viewport;
  @state() private hoverX?: number;
  @query('canvas') private canvas!: HTMLCanvasElement;

  private readonly size = new SizeController(this);
  private readonly timeline = new Resource(api.timeline, () => this.requestUpdate());
  private readonly namedEvents = new Resource(api.events, () => this.requestUpdate());
  private buckets: Bucket[] = [];
  private selected?: number;
  private drag?: { startX: number; startView: Viewport; moved: boolean };

  /** Zooms around the selection if it is in sight, else around the middle. */
  zoomBy(factor: number): void {
    const anchor = ((this.selected ?? NaN) + 0.5 - this.view.begin) / spanOf(this.view);
    this.show(zoomed(this.view, factor, anchor >= 0 && anchor <= 1 ? anchor : 0.5, this.total));
  }

  showWholeRun(): void {
    this.zoomedView = undefined;
  }

  private get total(): number {
    return this.store.run ? eventCount(this.store.run, this.kind) : 0;
  }

  private get view(): Viewport {
    return this.zoomedView ?? { begin: 0, end: this.total };
  }

  private get eventPx(): number {
    return plotWidth(this.size.width) / spanOf(this.view);
  }

  private show(view: Viewport): void {
    this.zoomedView = spanOf(view) < this.total ? view : undefined;
  }

  override willUpdate(): void {
    const { run, freshness } = this.store;
    if (!run || !this.size.width || !this.total) return;
    const selected = this.store.selectedIndex(this.kind);
    if (selected !== undefined && selected !== this.selected) this.show(revealing(this.view, selected, this.total));
    // The mark stays put while the next selection loads, and goes if that one has no place here.
    if (selected !== undefined || this.store.detail?.event.ref === this.store.selectedRef) this.selected = selected;

    const events = { run: run.name, kind: this.kind };
    const range = bucketRange(this.view, plotWidth(this.size.width) / MIN_BUCKET_PX, this.total);
    this.timeline.want({ ...events, ...range }, freshness);
    const hasRoomForNames = this.eventPx >= MIN_NAMED_CELL_PX;
    this.namedEvents.want(hasRoomForNames ? { ...events, begin: range.begin, end: range.end } : undefined, freshness);
    this.buckets = this.timeline.latest ? bucketsOf(this.timeline.latest) : [];
  }

  override render() {
    return html`
      <canvas
        role="slider"
        tabindex="0"
        aria-label="Timeline of ${KIND_NOUN[this.kind]}s"
        aria-description="Arrow keys move the selection. Plus and minus zoom, and 0 shows the whole run."
        aria-valuemin="0"
        aria-valuemax=${this.total - 1}
        aria-valuenow=${this.selected ?? 0}
        aria-busy=${!this.timeline.current}
        @pointerdown=${this.onPointerDown}
        @pointermove=${this.onPointerMove}
        @pointerup=${this.onPointerUp}
        @pointercancel=${() => (this.drag = undefined)}
        @pointerleave=${() => (this.hoverX = undefined)}
        @wheel=${this.onWheel}
        @keydown=${this.onKeyDown}
      ></canvas>
      ${this.renderTooltip()}
    `;
  }

  private renderTooltip() {
    const x = this.hoverX;
    const bucket = x === undefined ? undefined : this.bucketUnder(x);
    if (x === undefined || !bucket) return nothing;
    const { begin, end, alerts } = bucket;
    const parts =
      end - begin > 1
        ? [`#${formatCount(begin)}–${formatCount(end - 1)}`, countOf(alerts, 'alert')]
        : [`#${formatCount(begin)}`, this.names().get(begin), alerts ? 'holds NaN or Inf' : undefined];
    const side = x < this.size.width / 2 ? `left: ${x + 14}px` : `right: ${this.size.width - x + 10}px`;
    return html`<div class="tooltip" style=${side}>${parts.filter(Boolean).join(' · ')}</div>`;
  }

  override updated(): void {
    const context = this.canvas.getContext('2d');
    if (!context || !this.size.width || !this.total) return;
    // Setting the size also clears the canvas and its state.
    this.canvas.width = Math.round(this.size.width * devicePixelRatio);
    this.canvas.height = Math.round(HEIGHT_PX * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this);
    paintTimeline(context, {
      width: this.size.width,
      view: this.view,
      buckets: this.buckets,
      lanes: this.store.run ? lanesFor(this.store.run) : [],
      names: this.names(),
      selected: this.selected,
      theme: (name) => style.getPropertyValue(`--${name}`),
    });
  }

  private names(): Map<number, string> {
    const page = this.namedEvents.latest;
    return new Map(page?.rows.map((row, i) => [page.begin + i, opTitle(row)]));
  }

  private positionAt(x: number): number {
    return this.view.begin + (x - GUTTER_PX) / this.eventPx;
  }

  private bucketUnder(x: number): Bucket | undefined {
    return x < GUTTER_PX - SNAP_PX ? undefined : bucketAt(this.buckets, this.positionAt(x), SNAP_PX / this.eventPx);
  }

  private onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { startX: event.offsetX, startView: this.view, moved: false };
  }

  private onPointerMove({ offsetX }: PointerEvent): void {
    const { drag } = this;
    this.hoverX = drag ? undefined : offsetX;
    if (!drag) return;
    drag.moved ||= Math.abs(offsetX - drag.startX) > DRAG_THRESHOLD_PX;
    if (drag.moved) this.show(panned(drag.startView, (drag.startX - offsetX) / this.eventPx, this.total));
  }

  private onPointerUp({ offsetX }: PointerEvent): void {
    const bucket = this.drag?.moved === false ? this.bucketUnder(offsetX) : undefined;
    this.drag = undefined;
    if (bucket) this.store.selectAt(this.kind, bucket.firstAlert ?? Math.floor(this.positionAt(offsetX)));
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.show(panned(this.view, (event.deltaX * unitPx) / this.eventPx, this.total));
      return;
    }
    const anchor = clamp((event.offsetX - GUTTER_PX) / plotWidth(this.size.width), 0, 1);
    this.show(zoomed(this.view, 2 ** ((-event.deltaY * unitPx) / WHEEL_PX_PER_DOUBLING), anchor, this.total));
  }

  private onKeyDown(event: KeyboardEvent): void {
    const move = (events: number) => () =>
      this.store.selectAt(this.kind, clamp((this.selected ?? -1) + events, 0, this.total - 1));
    const page = Math.ceil(spanOf(this.view) / 10);
    const actions: Record<string, () => void> = {
      ArrowLeft: move(-1),
      ArrowRight: move(1),
      PageUp: move(-page),
      PageDown: move(page),
      Home: move(-Infinity),
      End: move(Infinity),
      '+': () => this.zoomBy(2),
      '=': () => this.zoomBy(2),
      '-': () => this.zoomBy(1 / 2),
      '0': () => this.showWholeRun(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: block;
        position: relative;
      }
      canvas {
        display: block;
        width: 100%;
        height: ${HEIGHT_PX}px;
        cursor: pointer;
        touch-action: pan-y;
      }
      .tooltip {
        position: absolute;
        top: 30px;
        padding: 2px 8px;
        border-radius: 4px;
        background: var(--text);
        color: var(--surface);
        font-size: 12px;
        white-space: nowrap;
        pointer-events: none;
      }
    `,
  ];
}
