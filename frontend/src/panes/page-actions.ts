import { mdiClose, mdiKeyboardOutline, mdiLinkVariant } from '@mdi/js';
import { css, html } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { addressOf } from '../host/address';
import { SHORTCUTS } from '../state/shortcuts';
import { StoreElement } from '../state/store-element';
import { baseStyles, controlStyles } from '../styles/shared';
import { icon, iconButton } from '../widgets/icon';

/** Copy link, and the list of keys. */
@customElement('tfdbg-page-actions')
export class PageActions extends StoreElement {
  @state() private link = '';
  @query('#keys') private keys!: HTMLDialogElement;
  @query('#link') private linkDialog!: HTMLDialogElement;

  override render() {
    const heading = (id: string, title: string, close: () => void) =>
      html`<div class="heading">
        <h2 id=${id}>${title}</h2>
        ${iconButton(mdiClose, 'Close', close)}
      </div>`;
    return html`
      <button class="chip" @click=${this.copyLink}>${icon(mdiLinkVariant)}Copy link</button>
      <button class="chip" aria-label="Keyboard shortcuts" title="Keyboard shortcuts (?)" @click=${this.toggleKeys}>
        ${icon(mdiKeyboardOutline)}
      </button>
      <dialog id="keys" closedby="any" aria-labelledby="keys-title">
        ${heading('keys-title', 'Keyboard shortcuts', () => this.keys.close())}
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
      <dialog id="link" closedby="any" aria-labelledby="link-title">
        ${heading('link-title', 'Copy this link', () => this.linkDialog.close())}
        <input readonly aria-label="Link" .value=${this.link} />
      </dialog>
    `;
  }

  override updated(): void {
    if (this.store.take('help')) this.toggleKeys();
    if (this.store.take('copy-link')) void this.copyLink();
  }

  private toggleKeys(): void {
    if (this.keys.open) this.keys.close();
    else this.keys.showModal();
  }

  private async copyLink(): Promise<void> {
    const link = addressOf(this.store.placeToShare);
    try {
      await parent.navigator.clipboard.writeText(link);
      this.store.showHint('Link copied. It opens this place for anyone who serves the same logdir.');
    } catch {
      // There is no clipboard over plain HTTP to another machine, nor in most notebooks' frames.
      this.link = link;
      await this.updateComplete;
      this.linkDialog.showModal();
      this.linkDialog.querySelector('input')?.select();
    }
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
      input {
        width: 100%;
      }
    `,
  ];
}
