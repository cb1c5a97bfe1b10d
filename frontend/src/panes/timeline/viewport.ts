// Positions are in events: event i covers [i, i + 1). An anchor is a share of the plot's width.
import type { Range } from '../../api/client';
import { clamp } from '../../lib/clamp';

const MIN_SPAN = 4;
const BUCKETS_PER_BLOCK = 32;

export function spanOf({ begin, end }: Range): number {
  return end - begin;
}

function placed(begin: number, span: number, total: number): Range {
  const inside = clamp(begin, 0, total - span);
  return { begin: inside, end: inside + span };
}

/** Magnifies by `factor`, keeping the event under `anchor` where it is. */
export function zoomed(view: Range, factor: number, anchor: number, total: number): Range {
  const span = clamp(spanOf(view) / factor, Math.min(MIN_SPAN, total), total);
  return placed(view.begin + anchor * (spanOf(view) - span), span, total);
}

export function panned(view: Range, events: number, total: number): Range {
  return placed(view.begin + events, spanOf(view), total);
}

/** Centres the view on an event, unless it already shows it. */
export function revealing(view: Range, position: number, total: number): Range {
  if (position + 1 > view.begin && position < view.end) return view;
  return placed(position + 0.5 - spanOf(view) / 2, spanOf(view), total);
}

/**
 * What to fetch in order to draw a view with at most `maxBuckets` buckets across it. Bucket sizes are powers of two
 * and the range is whole blocks with a margin, so a small pan or zoom needs no request, and bars do not shimmer.
 */
export function bucketRange(view: Range, maxBuckets: number, total: number): Range & { bucket: number } {
  const bucket = 2 ** Math.max(0, Math.ceil(Math.log2(spanOf(view) / maxBuckets)));
  const block = bucket * BUCKETS_PER_BLOCK;
  const begin = Math.max(0, Math.floor(view.begin / block) - 1) * block;
  return { begin, end: Math.min(total, (Math.ceil(view.end / block) + 1) * block), bucket };
}

/** The bucket that a pointer means. A thin alert within `reach` buckets wins, since it is hard to hit exactly. */
export function bucketAt(worst: number[], at: number, reach: number): number | undefined {
  const under = Math.floor(at);
  let best = under;
  for (let near = Math.floor(at - reach); reach > 0.5 && near <= at + reach; near++) {
    const [theirs, ours] = [Math.min(worst[near] ?? -1, 2), Math.min(worst[best] ?? -1, 2)];
    if (theirs > ours || (theirs === ours && Math.abs(near + 0.5 - at) < Math.abs(best + 0.5 - at))) best = near;
  }
  return worst[best] === undefined ? undefined : best;
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
export function roundStride(least: number): number {
  const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return decade * ([1, 2, 5].find((factor) => decade * factor >= least) ?? 10);
}
