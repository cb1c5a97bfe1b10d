import type { Range } from '../../api/client';
import type { Finding, Lane, Tracks } from '../../api/types';
import { countOf, findingTitle, formatCount } from '../../lib/format';
import { formatSpan } from '../../lib/position';
import { lookOf } from '../../lib/states';
import { GUTTER_PX, type Geometry } from './geometry';
import { bucketAt } from './viewport';

export const SNAP_PX = 6;

/** What lies under the pointer. */
export interface Target {
  words: string[];
  finding?: Finding;
  ref?: string;
  events?: Range & { near: number; lane?: string };
}

export function targetAt(
  x: number,
  y: number,
  geometry: Geometry,
  tracks: Tracks,
  findings: Finding[],
): Target | undefined {
  if (x < GUTTER_PX - SNAP_PX || x > geometry.right + SNAP_PX) return undefined;
  const isNear = (position: number) => Math.abs(geometry.xOf(position) - x) <= SNAP_PX;
  const lane = tracks.lanes[geometry.laneAt(y)];
  const finding = lane
    ? undefined
    : findings[tracks.markers.find(({ position }) => isNear(position + 0.5))?.finding ?? -1];
  if (finding) {
    const words = [findingTitle(finding), finding.cause.replaceAll('_', ' '), formatSpan(finding)];
    return { finding, words: [...words, finding.harmful ? 'harmful' : 'harmless'] };
  }

  const position = geometry.positionAt(x);
  const worst = lane?.worst ?? tracks.steps.map((_, i) => Math.max(...tracks.lanes.map((each) => each.worst[i] ?? 0)));
  const i = bucketAt(worst, (position - tracks.begin) / tracks.bucket, SNAP_PX / geometry.eventPx / tracks.bucket);
  if (i === undefined) return undefined;
  const begin = tracks.begin + i * tracks.bucket;
  const events = { begin, end: begin + tracks.bucket, near: Math.floor(position), lane: lane?.id };
  const step = tracks.steps[i] ?? -1;
  const words = [step < 0 ? '' : `Step ${formatCount(step)}`];
  const gap = tracks.gaps.find((each) => isNear(each.position));
  if (gap && !worst[i]) return { events, words: [`${countOf(gap.steps, 'step')} left out here`] };
  if (!lane) return { events, words };

  const calls = lane.id === 'functions' ? tracks.calls : [];
  const call = calls.find((each) => each.begin <= position && position < each.end);
  if (call?.ref && !worst[i]) return { ref: call.ref, words: [...words, `call of ${call.name}`] };
  return {
    events,
    words: [...words, lane.title, ...describeBucket(lane, i, tracks.bucket === 1 ? tracks.names[i] : undefined)],
  };
}

function describeBucket({ events, alerts, harmless, worst }: Lane, i: number, name: string | undefined): string[] {
  if (name !== undefined && events[i]) return [name, worst[i] ? lookOf(worst[i]).label : ''];
  return [
    countOf(events[i] ?? 0, 'event'),
    alerts[i] ? `${formatCount(alerts[i])} with ${alerts[i] > 1 ? 'NaN or Inf' : lookOf(worst[i]).label}` : '',
    harmless[i] ? `${formatCount(harmless[i])} harmless` : '',
  ];
}
