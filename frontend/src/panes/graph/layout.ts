// Loaded on demand, with dagre.
import { Graph, layout } from '@dagrejs/dagre';
import type { Neighbourhood } from '../../api/types';

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** The middle of each node. */
  nodes: Map<string, Point>;
  edges: { from: string; to: string; points: Point[] }[];
}

/** Values flow downwards. */
export function layOut({ nodes, edges }: Neighbourhood, width: number, height: number): Layout {
  const graph = new Graph();
  graph.setGraph({ nodesep: 16, ranksep: 34, edgesep: 8, marginx: 20, marginy: 24 });
  for (const { id } of nodes) graph.setNode(id, { width, height });
  const onPath = new Set(nodes.filter((node) => node.on_path).map(({ id }) => id));
  // A heavy edge is kept short and straight.
  for (const { start: from, end: to } of edges)
    graph.setEdge(from, to, { weight: onPath.has(from) && onPath.has(to) ? 8 : 1 });
  layout(graph);
  const size = graph.graph() as { width: number; height: number };
  return {
    width: size.width,
    height: size.height,
    nodes: new Map(nodes.map(({ id }) => [id, graph.node(id) as Point])),
    edges: edges.map(({ start: from, end: to }) => ({
      from,
      to,
      points: (graph.edge(from, to) as { points: Point[] }).points,
    })),
  };
}
