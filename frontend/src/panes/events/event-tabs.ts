import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { ListKind } from '../../api/client';
import { eventCount, KIND_NOUN, KIND_TITLE } from '../../lib/format';
import type { View } from '../../state/place';
import { StoreElement } from '../../state/store-element';
import { baseStyles, paneStyles } from '../../styles/shared';
import { arrowKeys } from '../../widgets/arrow-keys';
import './event-list';
import './finding-path';

const TITLE: Record<View, string> = { path: 'Path', ...KIND_TITLE };

/** The lists from which an event can be selected. */
@customElement('tfdbg-event-tabs')
export class EventTabs extends StoreElement {
  override render() {
    const { finding, view } = this.store;
    const views: View[] = finding ? ['path', 'trace', 'execution'] : ['trace', 'execution'];
    return html`
      <header>
        <div role="tablist" aria-label="Events" @keydown=${arrowKeys({ activate: true, horizontal: true })}>
          ${views.map(
            (each) =>
              html`<button
                id=${each}
                role="tab"
                aria-selected=${each === view}
                aria-controls="panel"
                tabindex=${each === view ? 0 : -1}
                @click=${() => this.store.showView(each)}
              >
                ${TITLE[each]}
              </button>`,
          )}
        </div>
        ${view === 'path' ? nothing : this.renderGoTo(view)}
      </header>
      <div id="panel" role="tabpanel" aria-labelledby=${view}>
        ${
          view === 'path'
            ? html`<tfdbg-finding-path></tfdbg-finding-path>`
            : keyed(view, html`<tfdbg-event-list .kind=${view}></tfdbg-event-list>`)
        }
      </div>
    `;
  }

  private renderGoTo(kind: ListKind) {
    const count = this.store.run ? eventCount(this.store.run, kind) : 0;
    if (!count) return nothing;
    const onKeyDown = (event: KeyboardEvent) => {
      const input = event.target as HTMLInputElement;
      const digits = input.value.replace(/\D/g, '');
      if (event.key !== 'Enter' || !digits) return;
      this.store.selectAt(kind, Math.min(Number(digits), count - 1));
      input.value = '';
    };
    return html`<input
      inputmode="numeric"
      placeholder="Go to #"
      aria-label="Go to ${KIND_NOUN[kind]} number"
      @keydown=${onKeyDown}
    />`;
  }

  static override styles = [
    baseStyles,
    paneStyles,
    css`
      header {
        justify-content: space-between;
        padding: 0 6px 0 0;
      }
      [role='tablist'] {
        display: flex;
        align-self: stretch;
      }
      [role='tab'] {
        padding: 0 12px;
        color: var(--muted);
        font-weight: 500;
      }
      [role='tab']:hover {
        color: var(--text);
      }
      [role='tab'][aria-selected='true'] {
        color: var(--text);
        box-shadow: inset 0 -2px var(--accent);
      }
      input {
        width: 84px;
        min-width: 0;
        height: 24px;
        padding: 0 8px;
        border: 1px solid var(--border);
        border-radius: 5px;
        background: none;
        color: inherit;
        font: inherit;
        font-size: 12px;
      }
      input::placeholder {
        color: var(--muted);
      }
      #panel {
        display: grid;
        flex: 1;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr);
        min-height: 0;
      }
    `,
  ];
}
