import { mdiArrowExpandHorizontal, mdiMinus, mdiPlus } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { ListKind } from '../../api/client';
import { eventCount, KIND_TITLE } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, paneStyles } from '../../styles/shared';
import { iconButton } from '../../widgets/icon';
import './timeline-canvas';
import type { TimelineCanvas } from './timeline-canvas';

const KINDS: ListKind[] = ['execution', 'trace'];

/** The timeline and its controls. */
@customElement('tfdbg-timeline-pane')
export class TimelinePane extends StoreElement {
  @state() private chosenKind?: ListKind;
  @query('tfdbg-timeline-canvas') private canvas!: TimelineCanvas;

  override render() {
    const { run } = this.store;
    // A TF1 program has no executions, and an eager one has no traces.
    const kinds = KINDS.filter((each) => run && eventCount(run, each));
    const kind = this.chosenKind ?? kinds[0];
    if (!kind) return nothing;
    return html`
      <header>
        <h2>Timeline</h2>
        ${kinds.map((each) => html`<button class="kind" aria-pressed=${each === kind} @click=${() => (this.chosenKind = each)}>${KIND_TITLE[each]}</button>`)}
        <span class="hint muted clip">Click to select, scroll to zoom, drag to pan</span>
        ${iconButton(mdiMinus, 'Zoom out', () => this.canvas.zoomBy(1 / 2))}
        ${iconButton(mdiPlus, 'Zoom in', () => this.canvas.zoomBy(2))}
        ${iconButton(mdiArrowExpandHorizontal, 'Show the whole run', () => this.canvas.showWholeRun())}
      </header>
      ${keyed(kind, html`<tfdbg-timeline-canvas .kind=${kind}></tfdbg-timeline-canvas>`)}
    `;
  }

  static override styles = [
    baseStyles,
    paneStyles,
    css`
      header {
        gap: 2px;
        height: 32px;
        padding-right: 6px;
        border: 0;
      }
      h2 {
        margin-right: 10px;
      }
      .kind {
        padding: 2px 10px;
        border-radius: 11px;
        color: var(--muted);
        font-size: 12px;
      }
      .kind:hover,
      .kind[aria-pressed='true'] {
        color: var(--text);
      }
      .kind[aria-pressed='true'] {
        background: var(--hover);
        font-weight: 500;
      }
      .hint {
        flex: 1;
        margin-right: 8px;
        font-size: 12px;
        text-align: right;
      }
    `,
  ];
}
