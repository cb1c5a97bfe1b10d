import { css, html, nothing } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { api, type Range } from '../../api/client';
import { besidePointer, freshSurface, Painted } from '../../lib/canvas';
import { clamp } from '../../lib/clamp';
import { eventCount, opTitle } from '../../lib/format';
import { formatEventMoment } from '../../lib/position';
import { SizeController } from '../../lib/size-controller';
import type { Command } from '../../state/store';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles } from '../../styles/shared';
import { Aim } from './aim';
import { Geometry, GUTTER_PX, naturalHeight } from './geometry';
import { paintTimeline } from './painter';
import { targetAt, type Target } from './targets';
import { bucketRange, panned, revealing, spanOf, zoomed } from './viewport';

const MIN_BUCKET_PX = 2;
const DRAG_THRESHOLD_PX = 4;
const WHEEL_PX_PER_DOUBLING = 200;
const WHEEL_LINE_PX = 16;
const USUAL_LANES = 5;
const MOST_LANES_UNASKED = 9;
const PAN_SHARE = 0.2;

/** The run's events from left to right, in lanes. */
@customElement('tfdbg-timeline-canvas')
export class TimelineCanvas extends StoreElement {
  @state() private hover?: { x: number; y: number };
  @state() private scrollPx = 0;
  @query('canvas') private canvas!: HTMLCanvasElement;

  private readonly size = new SizeController(this);
  private readonly aim = new Aim();
  private readonly tracks = this.resource(api.tracks);
  private readonly painted = new Painted();
  private selected?: { ref: string; position: number };
  private drag?: { startX: number; startView: Range; moved: boolean; click?: () => void };

  private readonly actions: Partial<Record<Command, () => void>> = {
    'zoom-in': () => this.zoomBy(2),
    'zoom-out': () => this.zoomBy(1 / 2),
    'zoom-all': () => this.show({ begin: 0, end: this.total }),
    'pan-left': () => this.show(panned(this.view, -PAN_SHARE * spanOf(this.view), this.total)),
    'pan-right': () => this.show(panned(this.view, PAN_SHARE * spanOf(this.view), this.total)),
  };

  private get total(): number {
    return eventCount(this.store.run);
  }

  private get view(): Range {
    const { zoom } = this.store;
    // A range from the address may not fit this run.
    return zoom ? zoomed(zoom, 1, 0.5, this.total) : { begin: 0, end: this.total };
  }

  private get laneCount(): number {
    return this.tracks.latest?.lanes.length ?? USUAL_LANES;
  }

  private get geometry(): Geometry {
    return new Geometry(this.size.width, this.size.height, this.view, this.laneCount, this.scrollPx);
  }

  private show(view: Range): void {
    const wasWhole = !this.store.zoom;
    this.store.rememberZoom(spanOf(view) < this.total ? view : undefined);
    if (wasWhole === !this.store.zoom) this.requestUpdate();
    else queueMicrotask(() => this.store.redraw());
  }

  /** Zooms around the selection if it is in sight, else around the middle. */
  private zoomBy(factor: number): void {
    const anchor = ((this.selected?.position ?? NaN) + 0.5 - this.view.begin) / spanOf(this.view);
    this.show(zoomed(this.view, factor, anchor >= 0 && anchor <= 1 ? anchor : 0.5, this.total));
  }

  override willUpdate(): void {
    if (!this.size.width || !this.total) return;
    for (const [command, action] of Object.entries(this.actions)) if (this.store.take(command as Command)) action();
    const { detail, zoom } = this.store;
    if (detail && detail.event.ref !== this.selected?.ref) {
      const view = revealing(this.view, detail.position, this.total);
      // On opening a link, its zoom stands even if the selection lies outside it.
      if (zoom && this.selected && view.begin !== this.view.begin) this.show(view);
      this.selected = { ref: detail.event.ref, position: detail.position };
    }
    this.ask(this.tracks, bucketRange(this.view, this.geometry.plotPx / MIN_BUCKET_PX, this.total));
    this.style.setProperty('--natural-height', `${naturalHeight(Math.min(this.laneCount, MOST_LANES_UNASKED))}px`);
  }

  override render() {
    const event = this.store.detail?.event;
    return html`
      <div
        class="lanes"
        tabindex="-1"
        @scroll=${(event: Event) => (this.scrollPx = (event.target as Element).scrollTop)}
      >
        <div style="height: max(100%, ${naturalHeight(this.laneCount)}px)">
          <canvas
            role="slider"
            tabindex="0"
            aria-label="Timeline"
            aria-description="Arrow keys move the selection. W and S zoom, A and D pan, and 0 shows the whole run."
            aria-valuemin="0"
            aria-valuemax=${this.total - 1}
            aria-valuenow=${this.selected?.position ?? 0}
            aria-valuetext=${event ? [opTitle(event), formatEventMoment(event)].filter(Boolean).join(', ') : nothing}
            aria-busy=${!this.tracks.current}
            style="width: ${this.size.width}px; height: ${this.size.height}px"
            @pointerdown=${this.onPointerDown}
            @pointermove=${this.onPointerMove}
            @pointerup=${this.onPointerUp}
            @pointercancel=${() => (this.drag = undefined)}
            @pointerleave=${() => (this.hover = undefined)}
            @dblclick=${this.onDoubleClick}
            @wheel=${this.onWheel}
            @keydown=${this.onKeyDown}
          ></canvas>
        </div>
      </div>
      ${this.renderCursor()} ${this.renderTooltip()}
    `;
  }

  /** It is no part of the canvas, which a new selection would otherwise have to paint again. */
  private renderCursor() {
    const box = this.selected && this.geometry.cursorAt(this.selected.position, this.laneCount);
    if (!box) return nothing;
    const { left, top, width, height } = box;
    return html`<div
      class="cursor"
      style="left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px"
    ></div>`;
  }

  private renderTooltip() {
    const { hover } = this;
    const text = hover && this.targetAt(hover.x, hover.y)?.words.filter(Boolean).join(' · ');
    if (!hover || !text) return nothing;
    const top = clamp(hover.y + 8, 0, this.size.height - 24);
    return html`<div class="tooltip" style="top: ${top}px; ${besidePointer(hover.x, this.size.width)}">${text}</div>`;
  }

  override updated(): void {
    const { geometry, scrollPx } = this;
    const { width, height, view } = geometry;
    const [tracks, findings] = [this.tracks.latest, this.store.diagnosis?.findings];
    if (!this.painted.isStale(tracks, findings, view.begin, view.end, width, height, scrollPx)) return;
    const surface = freshSurface(this.canvas, width, height);
    if (surface && tracks && this.total) paintTimeline(surface, { geometry, tracks, findings: findings ?? [] });
  }

  private targetAt(x: number, y: number): Target | undefined {
    const tracks = this.tracks.latest;
    return tracks && targetAt(x, y, this.geometry, tracks, this.store.diagnosis?.findings ?? []);
  }

  private onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    const click = this.prepareClick(this.targetAt(event.offsetX, event.offsetY));
    this.drag = { startX: event.offsetX, startView: this.view, moved: false, click };
  }

  private prepareClick({ finding, ref, events }: Partial<Target> = {}): (() => void) | undefined {
    const { store } = this;
    if (finding) return () => store.selectFinding(finding);
    if (ref) return () => store.reveal(ref);
    if (!events || !store.run) return undefined;
    const picked = this.aim.pick({ run: store.run.name, ...events }, store.freshness.revision);
    return () => store.seekAndReveal(() => picked);
  }

  private onPointerMove({ offsetX, offsetY }: PointerEvent): void {
    const { drag } = this;
    this.hover = drag ? undefined : { x: offsetX, y: offsetY };
    if (!drag) {
      const [{ run, freshness }, events] = [this.store, this.targetAt(offsetX, offsetY)?.events];
      if (run && events) this.aim.hover({ run: run.name, ...events }, freshness.revision);
      return;
    }
    drag.moved ||= Math.abs(offsetX - drag.startX) > DRAG_THRESHOLD_PX;
    if (drag.moved) this.show(panned(drag.startView, (drag.startX - offsetX) / this.geometry.eventPx, this.total));
  }

  private onPointerUp(): void {
    if (this.drag?.moved === false) this.drag.click?.();
    this.drag = undefined;
  }

  private onDoubleClick({ offsetX }: MouseEvent): void {
    this.zoomAt(offsetX, 4);
  }

  private zoomAt(x: number, factor: number): void {
    this.show(zoomed(this.view, factor, clamp((x - GUTTER_PX) / this.geometry.plotPx, 0, 1), this.total));
  }

  private onWheel(event: WheelEvent): void {
    if (event.offsetX < GUTTER_PX) return; // Over the lanes' names, it scrolls them.
    event.preventDefault();
    const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.show(panned(this.view, ((event.deltaX || event.deltaY) * unitPx) / this.geometry.eventPx, this.total));
    } else {
      this.zoomAt(event.offsetX, 2 ** ((-event.deltaY * unitPx) / WHEEL_PX_PER_DOUBLING));
    }
  }

  private onKeyDown(event: KeyboardEvent): void {
    const move = (events: number) => () => {
      const begin = clamp((this.selected?.position ?? -1) + events, 0, this.total - 1);
      // At once, so that a held key does not wait for each answer.
      if (this.selected) this.selected.position = begin;
      this.store.seekAndReveal((run, signal) => api.pick({ run, begin, end: begin + 1 }, signal));
    };
    const page = Math.ceil(spanOf(this.view) / 10);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowLeft: event.shiftKey ? this.actions['pan-left'] : move(-1),
      ArrowRight: event.shiftKey ? this.actions['pan-right'] : move(1),
      PageUp: move(-page),
      PageDown: move(page),
      Home: move(-Infinity),
      End: move(Infinity),
      '+': this.actions['zoom-in'],
      '=': this.actions['zoom-in'],
      '-': this.actions['zoom-out'],
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  static override styles = [
    baseStyles,
    controlStyles,
    css`
      :host {
        position: relative;
        flex: 1 1 var(--natural-height, ${naturalHeight(USUAL_LANES)}px);
        min-height: 0;
      }
      .lanes {
        position: absolute;
        inset: 0;
        overflow: hidden auto;
      }
      canvas {
        position: sticky;
        top: 0;
        display: block;
        cursor: pointer;
        touch-action: pan-y;
      }
      .cursor {
        position: absolute;
        box-shadow: inset 0 0 0 2px var(--accent);
        forced-color-adjust: none;
        pointer-events: none;
      }
    `,
  ];
}
