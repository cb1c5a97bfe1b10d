// Draws in CSS px. The caller has scaled the context to the device's.
import { ticks } from 'd3-array';
import type { RunSummary } from '../../api/types';
import { formatCount } from '../../lib/format';
import { CLASS_LABEL } from '../../lib/health';
import { spanOf, type Bucket, type Viewport } from './viewport';

type AlertLane = 'nan' | 'neg_inf' | 'pos_inf' | 'bad';

export interface Scene {
  width: number;
  view: Viewport;
  buckets: Bucket[];
  lanes: AlertLane[];
  /** The names of events by index, for cells that are wide enough to hold one. */
  names: Map<number, string>;
  selected: number | undefined;
  /** Resolves a custom property of the theme. */
  theme: (name: string) => string;
}

export const HEIGHT_PX = 78;
export const GUTTER_PX = 52;
export const RIGHT_MARGIN_PX = 12;
export const MIN_NAMED_CELL_PX = 48;
const EVENTS_TOP_PX = 4;
const EVENTS_HEIGHT_PX = 18;
const LANES_TOP_PX = 24;
const AXIS_TOP_PX = 60;
const MIN_MARK_PX = 3;
const MARK_HEIGHT_PX = 8;
const TICK_SPACING_PX = 110;

export function plotWidth(width: number): number {
  return Math.max(1, width - GUTTER_PX - RIGHT_MARGIN_PX);
}

/** A lane for each kind of alert that this recording can tell apart. An empty lane would say "none". */
export function lanesFor({ modes, windowed }: Pick<RunSummary, 'modes' | 'windowed'>): AlertLane[] {
  if (modes.every((mode) => mode === 'NO_TENSOR' || mode === 'SHAPE')) return [];
  return modes.includes('CURT_HEALTH') && !windowed ? ['bad'] : ['nan', 'neg_inf', 'pos_inf'];
}

export function paintTimeline(context: CanvasRenderingContext2D, scene: Scene): void {
  const painter = new Painter(context, scene);
  context.font = `11px ${scene.theme('sans')}`;
  context.textBaseline = 'middle';
  painter.paintLaneLabels();
  painter.paintAxis();
  context.beginPath();
  context.rect(GUTTER_PX - 4, 0, plotWidth(scene.width) + 8, HEIGHT_PX);
  context.clip();
  painter.paintEvents();
  painter.paintAlerts();
  painter.paintSelection();
}

class Painter {
  private readonly eventPx: number;
  private readonly lanePx: number;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly scene: Scene,
  ) {
    this.eventPx = plotWidth(scene.width) / spanOf(scene.view);
    this.lanePx = (AXIS_TOP_PX - LANES_TOP_PX) / scene.lanes.length;
  }

  paintLaneLabels(): void {
    const { context, scene } = this;
    context.textAlign = 'right';
    context.fillStyle = scene.theme('muted');
    context.fillText('Events', GUTTER_PX - 7, EVENTS_TOP_PX + EVENTS_HEIGHT_PX / 2 + 1);
    scene.lanes.forEach((lane, i) => {
      context.fillText(
        lane === 'bad' ? 'NaN/Inf' : CLASS_LABEL[lane],
        GUTTER_PX - 7,
        LANES_TOP_PX + (i + 0.5) * this.lanePx,
      );
    });
  }

  paintAxis(): void {
    const { context, scene } = this;
    context.textAlign = 'center';
    context.fillStyle = scene.theme('muted');
    for (const index of ticks(scene.view.begin, scene.view.end, scene.width / TICK_SPACING_PX)) {
      const x = Math.round(this.xOf(index + 0.5));
      if (!Number.isInteger(index) || x > scene.width - RIGHT_MARGIN_PX) continue;
      const text = formatCount(index);
      context.fillRect(x, AXIS_TOP_PX, 1, 3);
      context.fillText(text, Math.min(x, scene.width - 4 - context.measureText(text).width / 2), AXIS_TOP_PX + 10);
    }
  }

  /** Function calls are darker than eager ops, so that the rhythm of the training steps shows. */
  paintEvents(): void {
    const { context, scene } = this;
    const [eager, call, text] = [scene.theme('zero'), scene.theme('finite'), scene.theme('text')];
    context.textAlign = 'left';
    for (const bucket of scene.buckets) {
      const [x, width] = this.extentOf(bucket, 1);
      context.fillStyle = bucket.calls ? call : eager;
      context.fillRect(x, EVENTS_TOP_PX, width, EVENTS_HEIGHT_PX);
      const name = scene.names.get(bucket.begin);
      if (name === undefined || spanOf(bucket) > 1) continue;
      context.fillStyle = text;
      context.fillText(this.shortened(name, width - 8), x + 5, EVENTS_TOP_PX + EVENTS_HEIGHT_PX / 2 + 1);
    }
  }

  /** A mark has full strength however few alerts it stands for: the single one matters most. */
  paintAlerts(): void {
    const { context, scene } = this;
    if (!scene.lanes.length) {
      context.fillStyle = scene.theme('muted');
      context.textAlign = 'center';
      context.fillText(
        'No values were recorded, so NaN and Inf cannot be marked.',
        scene.width / 2,
        (LANES_TOP_PX + AXIS_TOP_PX) / 2,
      );
    }
    scene.lanes.forEach((lane, i) => {
      const top = LANES_TOP_PX + i * this.lanePx;
      context.fillStyle = scene.theme('inset');
      context.fillRect(GUTTER_PX, top, plotWidth(scene.width), this.lanePx - 2);
      context.fillStyle = scene.theme(lane);
      for (const bucket of scene.buckets) {
        if (!(lane === 'bad' ? bucket.alerts : bucket[lane])) continue;
        const [x, width] = this.extentOf(bucket, MIN_MARK_PX);
        context.fillRect(x, top + (this.lanePx - 2 - MARK_HEIGHT_PX) / 2, width, MARK_HEIGHT_PX);
      }
    });
  }

  paintSelection(): void {
    const { context, scene } = this;
    if (scene.selected === undefined) return;
    const [x, width] = this.extentOf({ begin: scene.selected, end: scene.selected + 1 }, MIN_MARK_PX + 2);
    context.strokeStyle = scene.theme('accent');
    context.lineWidth = 2;
    context.beginPath();
    // The outline stays outside the event, so that it does not cover a thin alert.
    context.roundRect(x - 1, EVENTS_TOP_PX - 2, width + 2, AXIS_TOP_PX - EVENTS_TOP_PX + 1, 3);
    context.stroke();
  }

  private xOf(position: number): number {
    return GUTTER_PX + (position - this.scene.view.begin) * this.eventPx;
  }

  /** The left edge and width of a range on whole pixels, with a gap between cells that are wide enough for one. */
  private extentOf({ begin, end }: Viewport, minWidth: number): [number, number] {
    const left = Math.round(this.xOf(begin));
    const width = Math.round(this.xOf(end)) - left - (this.eventPx >= 6 ? 1 : 0);
    return width >= minWidth ? [left, width] : [left - Math.round((minWidth - width) / 2), minWidth];
  }

  private shortened(text: string, maxWidth: number): string {
    const { width } = this.context.measureText(text);
    if (width <= maxWidth) return text;
    return `${text.slice(0, Math.max(1, Math.floor((text.length * maxWidth) / width) - 2))}…`;
  }
}
