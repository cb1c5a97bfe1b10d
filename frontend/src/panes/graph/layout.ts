// Loaded on demand, with dagre.
import { Graph, layout } from '@dagrejs/dagre';
import type { Edge, Neighbourhood } from '../../api/types';

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** The middle of each node. */
  nodes: Map<string, Point>;
  edges: (Edge & { points: Point[] })[];
}

/** Values flow downwards. */
export function layOut({ nodes, edges }: Neighbourhood, width: number, height: number): Layout {
  const graph = new Graph();
  graph.setGraph({ nodesep: 16, ranksep: 34, edgesep: 8, marginx: 20, marginy: 24 });
  for (const { id } of nodes) graph.setNode(id, { width, height });
  // A heavy edge is kept short and straight.
  for (const { start, end, on_path, kind } of edges)
    graph.setEdge(start, end, { weight: on_path || kind !== 'wire' ? 8 : 1 });
  layout(graph);
  const size = graph.graph() as { width: number; height: number };
  return {
    width: size.width,
    height: size.height,
    nodes: new Map(nodes.map(({ id }) => [id, graph.node(id) as Point])),
    edges: edges.map((edge) => ({ ...edge, points: (graph.edge(edge.start, edge.end) as { points: Point[] }).points })),
  };
}
