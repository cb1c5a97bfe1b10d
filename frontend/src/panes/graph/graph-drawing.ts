import { css, html, LitElement, nothing, svg, type PropertyValues } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import type { GraphNode, Neighbourhood } from '../../api/types';
import { clamp } from '../../lib/clamp';
import { countOf, formatShortCount, opName } from '../../lib/format';
import { describeTypeBriefly, isBad, sharesOf } from '../../lib/health';
import { SizeController } from '../../lib/size-controller';
import { baseStyles } from '../../styles/shared';
import '../../widgets/health-pill';
import { tail } from '../../widgets/text';
import type { Layout, Point } from './layout';

export type Side = 'inputs' | 'consumers';
export const NODE_WIDTH_PX = 196;
export const NODE_HEIGHT_PX = 46;
const [LEAST_SCALE, LEAST_UNASKED_SCALE, MOST_SCALE] = [0.2, 0.85, 2];
const EDGE_MARGIN_PX = 16;
const EDGE_LABELS = { gradient: 'its gradient', leap: 'later' };

/** A curve that leaves the bottom of one node and enters the top of the next. */
function edgePath(points: Point[]): string {
  const segments = points.slice(1).map(({ x, y }, i) => {
    const from = points[i] ?? { x, y };
    return `C${from.x} ${(from.y + y) / 2} ${x} ${(from.y + y) / 2} ${x} ${y}`;
  });
  return `M${points[0]?.x ?? 0} ${points[0]?.y ?? 0}${segments.join('')}`;
}

/** A laid-out neighbourhood that can be dragged and zoomed. */
@customElement('tfdbg-graph-drawing')
export class GraphDrawing extends LitElement {
  @property({ attribute: false }) graph!: Neighbourhood;
  @property({ attribute: false }) layout!: Layout;
  @property({ attribute: false }) selected?: GraphNode;
  @property({ attribute: false }) onSelect!: (ref: string) => void;
  @property({ attribute: false }) onOpen!: (node: GraphNode, side: Side) => void;
  /** The point of the layout that is in the middle of the pane, and the magnification. */
  @state() private camera = { x: 0, y: 0, scale: 1 };
  @query('[aria-current=true]') private selectedButton?: HTMLElement | null;

  private readonly size = new SizeController(this);
  private drag?: Point;
  private framed?: string;
  private anchorId?: string;
  private hadFocus = false;

  zoomBy(factor: number): void {
    this.camera = { ...this.camera, scale: clamp(this.camera.scale * factor, LEAST_SCALE, MOST_SCALE) };
  }

  showAll(leastScale = LEAST_SCALE): void {
    const { width, height } = this.layout;
    const scale = clamp(Math.min(this.size.width / width, this.size.height / height), leastScale, 1);
    const id = this.selected?.id ?? this.graph.centre;
    // An op whose gradient failed may be fine itself, so that gradient has to be in sight too.
    const partner = this.graph.edges.find(({ start, kind }) => start === id && kind === 'gradient')?.end ?? id;
    const [one = { x: 0, y: 0 }, other = one] = [this.layout.nodes.get(id), this.layout.nodes.get(partner)];
    const centre = { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
    const within = (at: number, whole: number, half: number) =>
      whole <= 2 * half ? whole / 2 : clamp(at, half, whole - half);
    const [halfWidth, halfHeight] = [this.size.width / 2 / scale, this.size.height / 2 / scale];
    this.camera = { x: within(centre.x, width, halfWidth), y: within(centre.y, height, halfHeight), scale };
  }

  override willUpdate(changed: PropertyValues<this>): void {
    this.hadFocus = this.matches(':focus-within');
    const frame = `${this.graph.centre} ${this.size.width} ${this.size.height}`;
    const anchor = this.anchorId ?? this.graph.centre;
    const [before, after] = [changed.get('layout')?.nodes.get(anchor), this.layout.nodes.get(anchor)];
    if (frame !== this.framed) {
      this.framed = frame;
      this.showAll(LEAST_UNASKED_SCALE);
      this.bringIntoSight(this.selected?.id);
    } else if (before && after) {
      // The node that was opened stays under the pointer.
      this.camera = { ...this.camera, x: this.camera.x + after.x - before.x, y: this.camera.y + after.y - before.y };
    } else if (changed.has('selected')) this.bringIntoSight(this.selected?.id);
  }

  override render() {
    const { camera, layout, graph, size } = this;
    const [x, y] = [size.width / 2 - camera.x * camera.scale, size.height / 2 - camera.y * camera.scale];
    const edges = layout.edges.map(({ start: from, end: to, points, kind, on_path }) => {
      const [start, end] = [layout.nodes.get(from), layout.nodes.get(to)];
      const flowsDown = start && end && start.y < end.y;
      const ends = flowsDown
        ? [
            { x: start.x, y: start.y + NODE_HEIGHT_PX / 2 },
            { x: end.x, y: end.y - NODE_HEIGHT_PX / 2 - 4 },
          ]
        : [];
      const bends = points.slice(1, -1).filter((_, i, all) => all.length > 1 && i % 2);
      const look = on_path || kind === 'gradient' ? 'on-path' : 'plain';
      const path = edgePath(ends[0] && ends[1] ? [ends[0], ...bends, ends[1]] : points);
      const middle = points[points.length >> 1];
      return svg`<path class="edge ${look} ${kind}" d=${path} marker-end="url(#${look})"></path>
        ${kind !== 'wire' && middle ? svg`<text x=${middle.x + 8} y=${middle.y}>${EDGE_LABELS[kind]}</text>` : nothing}`;
    });
    const arrow = (id: string) =>
      svg`<marker id=${id} markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" refX="3" refY="4" orient="auto">
        <path class=${id} d="M0 0 7 4 0 8z"></path>
      </marker>`;
    return html`<div
      class="stage"
      role="group"
      aria-label="Graph around the selected op"
      @pointerdown=${this.onPointerDown}
      @pointermove=${this.onPointerMove}
      @lostpointercapture=${() => (this.drag = undefined)}
      @wheel=${this.onWheel}
      @keydown=${this.onKeyDown}
    >
      <div class="sheet" style="transform: translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${camera.scale})">
        <svg width=${layout.width} height=${layout.height} aria-hidden="true">
          <defs>${arrow('plain')}${arrow('on-path')}</defs>
          ${edges}
        </svg>
        ${graph.nodes.map((node) => this.renderNode(node))}
      </div>
    </div>`;
  }

  private renderNode(node: GraphNode) {
    const { x, y } = this.layout.nodes.get(node.id) ?? { x: 0, y: 0 };
    const { ref, op_type, health, remark } = node.link;
    const worst = health && sharesOf(health).find(isBad);
    const isSelected = node.id === this.selected?.id;
    const isElsewhere = node.graph_name !== null && node.graph_name !== this.selected?.graph_name;
    const name = opName(node.link) + (node.slot === null ? '' : `:${node.slot}`);
    const content = html`
      <span class="line">
        <strong class="clip">${node.backward ? html`<span title="Gradient">∇ </span>` : nothing}${op_type}</strong>
        ${tail(name || (isElsewhere ? `in ${node.graph_name ?? ''}` : ''), 'name muted')}
        ${node.on_path ? html`<span class="unseen">on the path of the finding</span>` : nothing}
      </span>
      <span class="line">
        ${health ? html`<tfdbg-health-pill .health=${health}></tfdbg-health-pill>` : html`<span class="muted clip">${remark}</span>`}
        <span class="type mono muted clip">${health && describeTypeBriefly(health)}</span>
      </span>
    `;
    const look = `${node.on_path ? 'on-path' : ''} ${health ? '' : 'ghost'} ${isElsewhere ? 'elsewhere' : ''}`;
    const place = `left: ${x - NODE_WIDTH_PX / 2}px; top: ${y - NODE_HEIGHT_PX / 2}px`;
    return html`<div class="node ${look}" style="${place}; ${worst ? `--outline: var(--${worst.kind})` : ''}">
      ${
        ref === null
          ? html`<div class="box">${content}</div>`
          : html`<button
              class="box"
              title=${isElsewhere ? `In ${node.graph_name ?? ''}` : nothing}
              aria-current=${isSelected}
              tabindex=${node.id === (this.selected?.id ?? this.graph.centre) ? 0 : -1}
              @click=${() => this.onSelect(ref)}
            >
              ${content}
            </button>`
      }
      ${this.renderOpener(node, 'inputs')} ${this.renderOpener(node, 'consumers')}
    </div>`;
  }

  private renderOpener(node: GraphNode, side: Side) {
    const [hidden, opens] = [node[`hidden_${side}`], node[`opens_${side}`]];
    if (!hidden) return nothing;
    const more = `${countOf(hidden, `more ${side.slice(0, -1)}`)} of ${node.link.op_type ?? 'this op'}`;
    const label = opens ? `Show ${more}` : `${more} cannot be drawn. The Events view lists every op.`;
    return html`<button
      class="opener ${side}"
      tabindex="-1"
      aria-label=${label}
      title=${label}
      aria-disabled=${!opens}
      @click=${() => this.open(node, side)}
    >
      +${formatShortCount(hidden)}
    </button>`;
  }

  override updated(changed: PropertyValues<this>): void {
    if (this.hadFocus && (changed.has('selected') || changed.has('graph')))
      this.selectedButton?.focus({ preventScroll: true });
  }

  private open(node: GraphNode, side: Side): void {
    this.anchorId = node.id;
    if (node[`opens_${side}`]) this.onOpen(node, side);
  }

  private bringIntoSight(id: string | undefined): void {
    const at = this.layout.nodes.get(id ?? '');
    const { x, y, scale } = this.camera;
    const reach = (side: number, node: number) => Math.max(0, side / 2 / scale - node / 2 - EDGE_MARGIN_PX);
    const [dx, dy] = [reach(this.size.width, NODE_WIDTH_PX), reach(this.size.height, NODE_HEIGHT_PX)];
    if (at) this.camera = { x: clamp(x, at.x - dx, at.x + dx), y: clamp(y, at.y - dy, at.y + dy), scale };
  }

  private panBy(dx: number, dy: number): void {
    const { x, y, scale } = this.camera;
    this.camera = {
      x: clamp(x + dx / scale, 0, this.layout.width),
      y: clamp(y + dy / scale, 0, this.layout.height),
      scale,
    };
  }

  private onPointerDown(event: PointerEvent): void {
    if (event.button !== 0 || (event.target as Element).closest('button')) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    this.drag = { x: event.clientX, y: event.clientY };
  }

  private onPointerMove({ clientX: x, clientY: y }: PointerEvent): void {
    if (!this.drag) return;
    this.panBy(this.drag.x - x, this.drag.y - y);
    this.drag = { x, y };
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) this.zoomBy(2 ** (-event.deltaY / 300));
    else this.panBy(event.deltaX, event.deltaY);
  }

  /** Up and down follow edges, along the path first. Left and right stay in the row. */
  private onKeyDown(event: KeyboardEvent): void {
    const { selected, layout, graph } = this;
    const here = layout.nodes.get(selected?.id ?? '');
    if (!selected || !here || !event.key.startsWith('Arrow') || event.altKey) return;
    event.preventDefault();
    const side = ({ ArrowUp: 'inputs', ArrowDown: 'consumers' } as Record<string, Side | undefined>)[event.key];
    const offset = ({ id }: GraphNode) => (layout.nodes.get(id)?.x ?? 0) - here.x;
    const leadsTo = (other: GraphNode) => {
      if (!side)
        return layout.nodes.get(other.id)?.y === here.y && offset(other) * (event.key === 'ArrowLeft' ? -1 : 1) > 0;
      const [from, to] = side === 'inputs' ? [other, selected] : [selected, other];
      return graph.edges.some(({ start, end }) => start === from.id && end === to.id);
    };
    const [next] = graph.nodes
      .filter((other) => other.link.ref !== null && leadsTo(other))
      .sort((a, b) => (side ? Number(b.on_path) - Number(a.on_path) : 0) || Math.abs(offset(a)) - Math.abs(offset(b)));
    if (side && (event.shiftKey || !next)) this.open(selected, side);
    else if (next?.link.ref) this.onSelect(next.link.ref);
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        position: relative;
        display: block;
      }
      .stage {
        position: absolute;
        inset: 0;
        contain: strict;
        background: var(--inset);
        cursor: grab;
        touch-action: none;
        user-select: none;
      }
      .sheet {
        position: absolute;
        transform-origin: 0 0;
      }
      svg {
        overflow: visible;
        color: var(--positive);
      }
      svg .on-path {
        color: var(--nan);
      }
      marker path {
        fill: currentcolor;
      }
      .edge {
        fill: none;
        stroke: currentcolor;
        stroke-width: 1.25;
      }
      .edge.on-path {
        stroke-width: 3;
      }
      .edge:not(.wire) {
        stroke-dasharray: 5 3;
      }
      .edge.gradient {
        stroke-width: 1.5;
      }
      text {
        fill: var(--muted);
        font-size: 11px;
        dominant-baseline: central;
      }
      .node {
        position: absolute;
        width: ${NODE_WIDTH_PX}px;
        height: ${NODE_HEIGHT_PX}px;
        contain: size layout;
        font-size: 12px;
        --labels-width: auto;
        --type-display: none;
        --bar-width: 32px;
      }
      .box {
        display: grid;
        align-content: center;
        grid-template-columns: minmax(0, 1fr);
        width: 100%;
        height: 100%;
        padding: 0 8px;
        border: 1px solid var(--outline, var(--finite));
        border-radius: 6px;
        background: var(--surface);
      }
      .ghost .box {
        border-style: dashed;
      }
      .elsewhere .box {
        border-radius: 16px;
        padding: 0 12px;
      }
      .on-path .box {
        border-width: 2px;
        border-color: var(--outline, var(--nan));
      }
      button.box:hover {
        background: var(--hover);
      }
      button.box[aria-current='true'] {
        background: var(--selected);
        box-shadow: 0 0 0 3px var(--accent);
      }
      .box:focus-visible {
        outline: 2px solid var(--text);
        outline-offset: 3px;
      }
      .line {
        display: flex;
        align-items: center;
        gap: 6px;
      }
      .name,
      .type {
        flex: 1 1 0;
      }
      .type {
        font-size: 10px;
        text-align: right;
      }
      .opener {
        position: absolute;
        right: 10px;
        min-width: 28px;
        padding: 0 5px;
        border: 1px solid var(--finite);
        border-radius: 8px;
        background: var(--surface);
        font-size: 11px;
        line-height: 14px;
        text-align: center;
      }
      .opener:hover {
        border-color: var(--accent);
      }
      .opener[aria-disabled='true'] {
        border-style: dotted;
        cursor: help;
      }
      .inputs {
        top: -11px;
      }
      .consumers {
        bottom: -11px;
      }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'tfdbg-graph-drawing': GraphDrawing;
  }
}
