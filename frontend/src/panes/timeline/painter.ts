import type { Finding, Lane, Tracks } from '../../api/types';
import type { Surface, Theme } from '../../lib/canvas';
import { findingTitle, formatCount } from '../../lib/format';
import { FINE, lookOf, STATE_LOOKS } from '../../lib/states';
import { AXIS_PX, GUTTER_PX, HEAD_PX, MARKERS_PX, type Geometry } from './geometry';
import { roundStride } from './viewport';

export interface Scene {
  geometry: Geometry;
  tracks: Tracks;
  findings: Finding[];
}

const MIN_MARK_PX = 3;
const MIN_NAMED_PX = 34;
const MIN_STEP_PX = 14;
const LABEL_SPACING_PX = 80;
const MARKER_PX = 5;

export function paintTimeline(surface: Surface, scene: Scene): void {
  new Painter(surface.context, surface.theme, scene.geometry, scene.tracks).paint(scene);
}

class Painter {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly theme: Theme,
    private readonly geometry: Geometry,
    private readonly tracks: Tracks,
  ) {}

  paint({ findings }: Scene): void {
    const { geometry, tracks } = this;
    const shown = [...tracks.lanes.entries()].filter(([row]) => {
      const top = geometry.topOf(row);
      return top + geometry.lanePx > HEAD_PX && top < geometry.height;
    });
    this.within(0, HEAD_PX, () =>
      shown.forEach(([row, lane]) => this.label(lane.title, geometry.topOf(row), geometry.lanePx)),
    );
    this.within(GUTTER_PX, HEAD_PX, () => shown.forEach(([row, lane]) => this.paintLane(lane, geometry.topOf(row))));
    this.label(tracks.steps.some((step) => step >= 0) ? 'Step' : '', 0, AXIS_PX);
    this.label(findings.length ? 'Findings' : '', AXIS_PX, MARKERS_PX);
    this.within(GUTTER_PX - MARKER_PX, 0, () => {
      this.paintSteps();
      this.paintMarkers(findings);
    });
  }

  private within(left: number, top: number, paint: () => void): void {
    const { context, geometry } = this;
    context.save();
    context.beginPath();
    context.rect(left, top, geometry.right + (top ? 0 : MARKER_PX) - left, geometry.height - top);
    context.clip();
    paint();
    context.restore();
  }

  private label(text: string, top: number, height: number): void {
    const { context } = this;
    context.textAlign = 'right';
    context.fillStyle = this.theme('muted');
    context.fillText(text, GUTTER_PX - 8, top + height / 2 + 0.5, GUTTER_PX - 12);
    context.textAlign = 'left';
  }

  private paintLane(lane: Lane, laneTop: number): void {
    const { context, geometry, tracks } = this;
    const [top, height] = [laneTop + 1, geometry.lanePx - 2];
    context.fillStyle = this.theme('inset');
    context.fillRect(GUTTER_PX, top, geometry.plotPx, height);
    const isOfCalls = lane.id === 'functions';
    const hasBoxes = isOfCalls && tracks.calls.length > 0;
    const hasNames = !isOfCalls && tracks.names.length > 0 && geometry.eventPx >= MIN_NAMED_PX;
    const isCells = tracks.bucket === 1 && geometry.eventPx >= 5 && !isOfCalls;

    context.fillStyle = this.theme('zero');
    if (hasBoxes) for (const { begin, end } of tracks.calls) this.fill(begin, end, top, height, 1, true);
    else this.fillBuckets((i) => Boolean(lane.events[i]), top, height, 1, isCells);
    // A mark has full strength however few alerts it stands for: the single one matters most.
    STATE_LOOKS.forEach(({ color, band }, state) => {
      if (state === FINE) return;
      const [from, to] = hasBoxes ? [1 - MIN_MARK_PX / height, 1] : hasNames ? [0, 1] : band;
      context.fillStyle = this.theme(color);
      const [bandTop, bandHeight] = [top + Math.round(from * height), Math.round((to - from) * height)];
      this.fillBuckets((i) => lane.worst[i] === state, bandTop, bandHeight, MIN_MARK_PX, isCells);
    });

    const middle = top + height / 2 + 0.5;
    for (const { begin, end, name } of hasBoxes ? tracks.calls : []) this.name(name, begin, end, middle - 1, 'text');
    for (const [i, name] of hasNames ? tracks.names.entries() : []) {
      const state = lane.worst[i];
      const text = state ? `${name} · ${lookOf(state).label}` : name;
      if (lane.events[i]) this.name(text, tracks.begin + i, tracks.begin + i + 1, middle, state ? 'surface' : 'text');
    }
  }

  /** Neighbours are one rectangle, unless they are `apart`. */
  private fillBuckets(holds: (i: number) => boolean, top: number, height: number, minPx: number, apart: boolean): void {
    const { begin, end, bucket, steps } = this.tracks;
    for (let first = 0; first < steps.length; first++) {
      if (!holds(first)) continue;
      let last = first;
      while (!apart && last + 1 < steps.length && holds(last + 1)) last++;
      this.fill(begin + first * bucket, Math.min(end, begin + (last + 1) * bucket), top, height, minPx, apart);
      first = last;
    }
  }

  private fill(begin: number, end: number, top: number, height: number, minPx: number, apart: boolean): void {
    const { geometry } = this;
    const [from, to] = [Math.round(geometry.xOf(begin)), Math.round(geometry.xOf(end))];
    if (to < GUTTER_PX || from > geometry.right) return;
    const [left, right] = [Math.max(from, 0), Math.min(to, geometry.width)];
    const width = Math.max(minPx, right - left - (apart && right - left > MIN_MARK_PX ? 1 : 0));
    // A mark at the very end must not be pushed out of sight.
    this.context.fillRect(from < geometry.right - minPx ? left : geometry.right - minPx, top, width, height);
  }

  private name(text: string, begin: number, end: number, y: number, color: string): void {
    const { context, geometry } = this;
    const left = Math.max(geometry.xOf(begin), GUTTER_PX);
    const room = Math.min(geometry.xOf(end), geometry.right) - left;
    if (room < MIN_NAMED_PX) return;
    const { width } = context.measureText(text);
    const fitting = width <= room - 8 ? text : `${text.slice(0, Math.floor((text.length * (room - 16)) / width))}…`;
    context.fillStyle = this.theme(color);
    context.fillText(fitting, left + 4, y);
  }

  private paintSteps(): void {
    const { context, geometry, tracks } = this;
    const starts = tracks.steps
      .map((step, i) => ({ step, x: Math.round(geometry.xOf(tracks.begin + i * tracks.bucket)) }))
      .filter(({ step }, i) => step !== tracks.steps[i - 1]);
    // The step that began out of sight keeps its label at the edge.
    const inSight = starts.filter(({ x }, i) => x <= geometry.right && (starts[i + 1]?.x ?? Infinity) > GUTTER_PX);
    const stepPx = geometry.plotPx / Math.max(1, this.stepsWithEvents(inSight.map(({ step }) => step)));
    const stride = roundStride(LABEL_SPACING_PX / 2 / stepPx);
    let freeFrom = -Infinity;
    inSight.forEach(({ step, x }, i) => {
      const round = Math.floor(step / stride) * stride;
      const isLabelled = step < 0 || stride === 1 || round === step || round > (inSight[i - 1]?.step ?? Infinity);
      if (x > GUTTER_PX && (isLabelled || stepPx >= MIN_STEP_PX)) {
        context.fillStyle = this.theme('border');
        // No line may cross the labels of the findings, or that of an earlier step.
        if (isLabelled && x >= freeFrom - 8) context.fillRect(x - 1, 2, 1, AXIS_PX - 2);
        if (stepPx >= MIN_STEP_PX) context.fillRect(x - 1, HEAD_PX, 1, geometry.height);
      }
      const text = step < 0 ? 'set-up' : formatCount(stepPx < 3 ? round : step);
      const [left, width] = [Math.max(x, GUTTER_PX) + 3, context.measureText(text).width];
      const room = (i === 0 && x < GUTTER_PX + 1 ? (inSight[1]?.x ?? Infinity) : Infinity) - left;
      if (!isLabelled || left < freeFrom || left + width > geometry.right + MARKER_PX) return;
      if (width > room && (step < 0 || stride === 1)) return;
      context.fillStyle = this.theme('muted');
      context.fillText(text, left, AXIS_PX / 2 + 1);
      freeFrom = left + width + 10;
    });
    context.strokeStyle = this.theme('text');
    context.setLineDash([2, 2]);
    for (const { position } of tracks.gaps) {
      const x = Math.round(geometry.xOf(position)) - 0.5;
      context.stroke(new Path2D(`M${x} ${HEAD_PX}V${geometry.height}`));
    }
    context.setLineDash([]);
  }

  /** Steps that were left out take no room. */
  private stepsWithEvents(steps: number[]): number {
    const { view } = this.geometry;
    const gaps = this.tracks.gaps.filter(({ position }) => position > view.begin && position < view.end);
    const leftOut = gaps.reduce((sum, gap) => sum + gap.steps, 0);
    return Math.max(steps.length, (steps.at(-1) ?? 0) - (steps[0] ?? 0) + 1 - leftOut);
  }

  /** Harmful findings are solid and come first, so that they get the room for their labels. */
  private paintMarkers(findings: Finding[]): void {
    const { context, geometry } = this;
    const middle = AXIS_PX + MARKERS_PX / 2;
    const markers = this.tracks.markers.flatMap(({ position, finding: number }) => {
      const [finding, x] = [findings[number], geometry.xOf(position + 0.5)];
      return finding && x >= GUTTER_PX && x <= geometry.right ? { finding, x } : [];
    });
    const taken = markers.map(({ x }) => [x - MARKER_PX, x + MARKER_PX] as const);
    const isFree = (left: number, right: number) =>
      left >= GUTTER_PX && right <= geometry.right && taken.every(([from, to]) => right <= from || left >= to);
    context.lineWidth = 1.5;
    for (const { finding, x } of markers.toReversed()) {
      const shape = new Path2D(`M${x - MARKER_PX + 0.5} ${middle - 3.5}h${2 * MARKER_PX - 1}L${x} ${middle + 4.5}z`);
      context.strokeStyle = this.theme(finding.harmful ? 'nan' : 'harmless');
      context.fillStyle = this.theme(finding.harmful ? 'nan' : 'surface');
      context.fill(shape);
      context.stroke(shape);
    }
    for (const { finding, x } of markers) {
      const text = findingTitle(finding) + (finding.harmful ? '' : ', harmless');
      const { width } = context.measureText(text);
      const left = [x + MARKER_PX + 4, x - MARKER_PX - 4 - width].find((each) => isFree(each, each + width));
      if (left === undefined) continue;
      context.fillStyle = this.theme(finding.harmful ? 'nan' : 'harmless');
      context.fillText(text, left, middle + 0.5);
      taken.push([left - 4, left + width + 4]);
    }
  }
}
