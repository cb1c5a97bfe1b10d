import {
  mdiChevronLeft,
  mdiChevronRight,
  mdiDebugStepInto,
  mdiDebugStepOut,
  mdiFitToScreenOutline,
  mdiImageFilterCenterFocus,
  mdiMinus,
  mdiPlus,
  mdiSwapVertical,
} from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { api } from '../../api/client';
import type { GraphNode, Jump, Jumps, Neighbourhood } from '../../api/types';
import { formatCount } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { icon, iconButton } from '../../widgets/icon';
import { tail } from '../../widgets/text';
import { NODE_HEIGHT_PX, NODE_WIDTH_PX, type GraphDrawing, type Side } from './graph-drawing';
import type { layOut, Layout } from './layout';

/** The ops around the selection. It is drawn anew only when the selection leaves it, so a walk keeps its bearings. */
@customElement('tfdbg-graph-view')
export class GraphView extends StoreElement {
  @state() private layOut?: typeof layOut | 'failed';
  @state() private around?: { ref: string; opened: string[] };
  @query('tfdbg-graph-drawing') private drawing?: GraphDrawing | null;

  private readonly graph = this.resource(api.neighbourhood);
  private readonly jumps = this.resource(api.jumps);
  private laidOut?: { shape: string; layout: Layout };

  /** It stays until the next graph has arrived, so that the old one is not painted again in between. */
  private marked?: GraphNode;
  private readonly select = (ref: string) => this.store.select(ref, 'graph');
  private readonly open = ({ id }: GraphNode, side: Side) => {
    if (this.around) this.around = { ...this.around, opened: [...this.around.opened, `${id}:${side}`] };
  };

  override firstUpdated(): void {
    import(/* webpackChunkName: "graph-layout" */ './layout').then(
      ({ layOut }) => (this.layOut = layOut),
      () => (this.layOut = 'failed'),
    );
  }

  private get selectedNode(): GraphNode | undefined {
    const { selectedRef } = this.store;
    const graph = this.graph.latest;
    const isCentre = this.graph.latestParams?.ref === selectedRef;
    return graph?.nodes.find(({ id, link }) => link.ref === selectedRef || (isCentre && id === graph.centre));
  }

  override willUpdate(): void {
    const { selectedRef: ref, diagnosis, finding } = this.store;
    const isDrawn = this.selectedNode && this.graph.latestParams?.ref === this.around?.ref;
    if (ref !== undefined && ref !== this.around?.ref && !isDrawn) this.around = { ref, opened: [] };
    const number = finding && diagnosis?.findings.indexOf(finding);
    this.ask(this.graph, this.around && { ref: this.around.ref, finding: number, opened: this.around.opened.join() });
    this.marked = this.selectedNode ?? (this.graph.current ? undefined : this.marked);
    this.ask(this.jumps, ref === undefined ? undefined : { ref });
  }

  override render() {
    const { latest: graph, error } = this.graph;
    const { layOut } = this;
    if (layOut === 'failed')
      return html`<p class="message">The graph layout could not be loaded. Reload the page to try again.</p>`;
    if (error) return html`<p class="message">${error.message}</p>`;
    if (!graph || !layOut) return nothing;
    return html`
      <div class="bar" role="group" aria-label="Jumps" tabindex="-1">
        ${this.jumps.error ? html`<span class="within muted">${this.jumps.error.message}</span>` : this.jumps.latest && this.renderJumps(this.jumps.latest)}
      </div>
      <tfdbg-graph-drawing
        aria-busy=${!this.graph.current}
        .graph=${graph}
        .layout=${this.layoutOf(graph, layOut)}
        .selected=${this.marked}
        .onSelect=${this.select}
        .onOpen=${this.open}
      ></tfdbg-graph-drawing>
      <div class="camera">
        ${iconButton(mdiMinus, 'Zoom out of the graph', () => this.drawing?.zoomBy(1 / 1.25))}
        ${iconButton(mdiPlus, 'Zoom in on the graph', () => this.drawing?.zoomBy(1.25))}
        ${iconButton(mdiFitToScreenOutline, 'Show all that is drawn', () => this.drawing?.showAll())}
        ${iconButton(mdiImageFilterCenterFocus, 'Draw anew around the selected op', () => (this.around = undefined))}
      </div>
    `;
  }

  private renderJumps(jumps: Jumps) {
    const { within, outer, inner, forward, gradient, iteration, iterations } = jumps;
    const go = (ref: string | null) => (ref === null ? undefined : () => this.jumpTo(ref));
    const chip = (path: string, verb: string, jump: Jump | null) =>
      jump && html`<button class="chip" @click=${go(jump.ref)}>${icon(path)}${verb} ${tail(jump.label)}</button>`;
    return html`
      <span class="within muted">${within === null ? 'Outside any graph' : html`In ${tail(within, 'graph')}`}</span>
      ${chip(mdiDebugStepOut, 'Out to', outer)} ${inner.map((jump) => chip(mdiDebugStepInto, 'Into', jump))}
      ${chip(mdiSwapVertical, 'Forward op:', forward)} ${chip(mdiSwapVertical, 'Gradient:', gradient)}
      ${
        iterations > 1
          ? html`<span class="iterations">
              ${iconButton(mdiChevronLeft, 'Previous iteration', go(jumps.previous_iteration))}
              <span title="Of the values of this op that were recorded in this call">
                ${formatCount(iteration + 1)} of ${formatCount(iterations)}
              </span>
              ${iconButton(mdiChevronRight, 'Next iteration', go(jumps.next_iteration))}
            </span>`
          : nothing
      }
    `;
  }

  /** A chip may vanish with the jump, so the keyboard focus moves to the bar and is not lost. */
  private jumpTo(ref: string): void {
    if (this.renderRoot.querySelector('.chip:focus')) this.renderRoot.querySelector<HTMLElement>('.bar')?.focus();
    this.around = undefined;
    this.store.select(ref, 'graph');
  }

  /** A live run answers again every second, mostly with the same shape. */
  private layoutOf(graph: Neighbourhood, lay: typeof layOut): Layout {
    const shape = JSON.stringify([graph.nodes.map(({ id }) => id), graph.edges]);
    if (this.laidOut?.shape !== shape) this.laidOut = { shape, layout: lay(graph, NODE_WIDTH_PX, NODE_HEIGHT_PX) };
    return this.laidOut.layout;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    css`
      .bar:focus-visible {
        outline: none;
      }
      .within {
        display: flex;
        flex: 1 1 80px;
        gap: 4px;
        min-width: 0;
        padding-left: 4px;
        font-size: 12px;
        white-space: nowrap;
      }
      .graph {
        color: var(--text);
        font-weight: 500;
      }
      .chip {
        max-width: 240px;
        padding-left: 5px;
      }
      .iterations {
        display: flex;
        align-items: center;
        font-size: 12px;
      }
      tfdbg-graph-drawing {
        flex: 1;
      }
      .camera {
        position: absolute;
        right: 8px;
        bottom: 8px;
        display: flex;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--surface);
      }
    `,
  ];
}
