import { css, html, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { api } from '../../api/client';
import { countOf, formatCount, formatLocation } from '../../lib/format';
import type { SourceLine } from '../../state/store';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, rowStyles } from '../../styles/shared';
import { arrowKeys } from '../../widgets/arrow-keys';
import { eventRow, eventRowStyles } from '../../widgets/event-row';

/** The ops that one line made, with their health in the selected step. */
@customElement('tfdbg-line-ops')
export class LineOps extends StoreElement {
  @property({ attribute: false }) place!: SourceLine;
  private readonly ops = this.resource(api.lineOps);

  override willUpdate(): void {
    const ref = this.store.selectedRef;
    this.ask(this.ops, ref === undefined ? undefined : { ref, file: this.place.fileIndex, line: this.place.line });
  }

  override render() {
    const { store, place } = this;
    const { latest: ops, error } = this.ops;
    if (error) return html`<p class="message">${error.message}</p>`;
    if (!ops) return nothing;
    const more = ops.total - ops.rows.length;
    const tabStop = ops.rows.find(({ event }) => event.ref === store.selectedRef) ?? ops.rows[0];
    const line = place.cell === null ? `${place.file}:${place.line}` : formatLocation(place);
    const select = (ref: string) => {
      store.pickLine(place);
      store.reveal(ref, { keepLine: true });
    };
    return html`
      <ul aria-label="Ops of the line" aria-busy=${!this.ops.current} @keydown=${arrowKeys({ activate: true })}>
        ${ops.rows.map(
          (row) =>
            html`<li>
              <button
                class="row"
                aria-current=${row.event.ref === store.selectedRef}
                tabindex=${row === tabStop ? 0 : -1}
                @click=${() => select(row.event.ref)}
              >
                ${eventRow(row)}
              </button>
            </li>`,
        )}
      </ul>
      <p class="row foot muted">
        <span class="clip">${more ? `and ${formatCount(more)} more` : `${countOf(ops.total, 'op')} in this step`}</span>
        <button class="chip" @click=${() => store.showEvents({ line })}>Show its events in all steps</button>
      </p>
    `;
  }

  static override styles = [
    baseStyles,
    rowStyles,
    controlStyles,
    eventRowStyles,
    css`
      :host {
        overflow: hidden auto;
        scrollbar-width: thin;
        scrollbar-color: var(--finite) transparent;
      }
      .foot {
        justify-content: space-between;
        min-height: 36px;
        font-size: 12px;
      }
      .chip {
        flex: none;
        color: var(--text);
      }
    `,
  ];
}
