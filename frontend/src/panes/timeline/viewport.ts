// Positions are in events: event i covers [i, i + 1). An anchor is a share of the canvas's width.
import type { Timeline } from '../../api/types';
import { clamp } from '../../lib/clamp';

export interface Viewport {
  begin: number;
  end: number;
}

const MIN_SPAN = 4;
const BUCKETS_PER_BLOCK = 64;

export function spanOf({ begin, end }: Viewport): number {
  return end - begin;
}

function placed(begin: number, span: number, total: number): Viewport {
  const inside = clamp(begin, 0, total - span);
  return { begin: inside, end: inside + span };
}

/** Magnifies by `factor`, keeping the event under `anchor` where it is. */
export function zoomed(view: Viewport, factor: number, anchor: number, total: number): Viewport {
  const span = clamp(spanOf(view) / factor, Math.min(MIN_SPAN, total), total);
  return placed(view.begin + anchor * (spanOf(view) - span), span, total);
}

export function panned(view: Viewport, events: number, total: number): Viewport {
  return placed(view.begin + events, spanOf(view), total);
}

/** Centres the view on an event, unless it already shows it. */
export function revealing(view: Viewport, index: number, total: number): Viewport {
  if (index + 1 > view.begin && index < view.end) return view;
  return placed(index + 0.5 - spanOf(view) / 2, spanOf(view), total);
}

/**
 * What to fetch in order to draw a view with at most `maxBuckets` buckets across it. Bucket sizes are powers of two
 * and the range is whole blocks with a margin, so a small pan or zoom needs no request, and bars do not shimmer.
 */
export function bucketRange(view: Viewport, maxBuckets: number, total: number): Viewport & { buckets: number } {
  const bucket = 2 ** Math.max(0, Math.ceil(Math.log2(spanOf(view) / maxBuckets)));
  const block = bucket * BUCKETS_PER_BLOCK;
  const begin = Math.max(0, Math.floor(view.begin / block) - 1) * block;
  const end = Math.min(total, (Math.ceil(view.end / block) + 1) * block);
  return { begin, end, buckets: Math.ceil((end - begin) / bucket) };
}

export interface Bucket extends Viewport {
  calls: number;
  alerts: number;
  nan: number;
  neg_inf: number;
  pos_inf: number;
  firstAlert: number | null;
}

export function bucketsOf(timeline: Timeline): Bucket[] {
  return timeline.alerts.map((alerts, i) => ({
    begin: timeline.edges[i] ?? 0,
    end: timeline.edges[i + 1] ?? 0,
    calls: timeline.calls[i] ?? 0,
    alerts,
    nan: timeline.nan[i] ?? 0,
    neg_inf: timeline.neg_inf[i] ?? 0,
    pos_inf: timeline.pos_inf[i] ?? 0,
    firstAlert: timeline.first_alert[i] ?? null,
  }));
}

/** The bucket that a pointer means. A thin alert within `reach` events wins, since it is hard to hit exactly. */
export function bucketAt(buckets: Bucket[], position: number, reach: number): Bucket | undefined {
  const distance = ({ begin, end }: Bucket) => Math.max(0, begin - position, position - end);
  const under = buckets.find(({ begin, end }) => begin <= position && position < end);
  if (under && (under.alerts || spanOf(under) > 2 * reach)) return under;
  const near = buckets.filter((bucket) => bucket.alerts && distance(bucket) <= reach);
  return near.sort((a, b) => distance(a) - distance(b))[0] ?? under;
}
