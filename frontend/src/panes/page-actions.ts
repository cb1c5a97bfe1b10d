import { mdiClose, mdiKeyboardOutline } from '@mdi/js';
import { css, html } from 'lit';
import { customElement, query } from 'lit/decorators.js';
import { SHORTCUTS } from '../state/shortcuts';
import { StoreElement } from '../state/store-element';
import { baseStyles, controlStyles } from '../styles/shared';
import { icon, iconButton } from '../widgets/icon';
import './share/share-menu';

/** The Share menu, and the list of keys. */
@customElement('tfdbg-page-actions')
export class PageActions extends StoreElement {
  @query('#keys') private keys!: HTMLDialogElement;

  override render() {
    return html`
      <tfdbg-share-menu></tfdbg-share-menu>
      <button class="chip" aria-label="Keyboard shortcuts" title="Keyboard shortcuts (?)" @click=${this.toggleKeys}>
        ${icon(mdiKeyboardOutline)}
      </button>
      <dialog id="keys" closedby="any" aria-labelledby="keys-title">
        <div class="heading">
          <h2 id="keys-title">Keyboard shortcuts</h2>
          ${iconButton(mdiClose, 'Close', () => this.keys.close())}
        </div>
        <div class="groups" tabindex="0" role="group" aria-label="Keys">
          ${Object.entries(SHORTCUTS).map(
            ([group, shortcuts]) =>
              html`<section>
                <h3 class="label">${group}</h3>
                <dl>
                  ${shortcuts.map(
                    ({ keys, label }) =>
                      html`<dt>${keys.map((key) => html`<kbd>${key}</kbd>`)}</dt>
                        <dd>${label}</dd>`,
                  )}
                </dl>
              </section>`,
          )}
        </div>
      </dialog>
    `;
  }

  override updated(): void {
    if (this.store.take('help')) this.toggleKeys();
  }

  private toggleKeys(): void {
    if (this.keys.open) this.keys.close();
    else this.keys.showModal();
  }

  static override styles = [
    baseStyles,
    controlStyles,
    css`
      :host {
        display: flex;
        gap: 8px;
      }
      .chip {
        gap: 6px;
        height: 32px;
        padding: 0 10px;
        border-radius: 8px;
        font-size: 13px;
      }
      dialog {
        width: min(860px, 92vw);
        padding: 12px 20px 20px;
        border: 1px solid var(--border);
        border-radius: 10px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
      }
      dialog::backdrop {
        background: rgb(0 0 0 / 35%);
      }
      .heading {
        display: flex;
        align-items: center;
        justify-content: space-between;
        margin: 0 -8px 10px 0;
      }
      h2 {
        font-size: 16px;
        font-weight: 500;
      }
      .groups {
        columns: 2 340px;
        gap: 32px;
      }
      section {
        break-inside: avoid;
        padding-bottom: 14px;
      }
      dl {
        display: grid;
        grid-template-columns: 140px 1fr;
        gap: 6px 8px;
        margin: 6px 0 0;
      }
      dd {
        margin: 0;
      }
      kbd {
        display: inline-block;
        min-width: 20px;
        margin-right: 3px;
        padding: 0 4px;
        border: 1px solid var(--border);
        border-radius: 4px;
        background: var(--inset);
        font: 12px / 18px var(--mono);
        text-align: center;
      }
    `,
  ];
}
