import { css, html } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Overview } from '../api/types';
import { StoreElement } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import '../widgets/recording-snippet';
import { prose } from '../widgets/text';

/** Fills the page when there is no run to show, and says why and what to do. */
@customElement('tfdbg-page-message')
export class PageMessage extends StoreElement {
  override render() {
    return html`<section role="status">${this.renderMessage()}</section>`;
  }

  private renderMessage() {
    const { overview, run, serverError } = this.store;
    if (run) {
      return html`
        <h1>This run could not be read</h1>
        <p class="reason mono">${run.error}</p>
        <p>
          Check that its files are complete and that TensorBoard may read them, then press TensorBoard’s reload button.
          Other runs are not affected.
        </p>
      `;
    }
    if (!overview && serverError) {
      return html`
        <h1>${serverError.message}</h1>
        <p>Check that it is still running, and look for errors in its terminal. This page reconnects by itself.</p>
      `;
    }
    if (!overview || overview.searching) {
      return html`
        <h1>Looking for debug dumps…</h1>
        <p class="muted">A logdir with many folders takes a moment. The first run opens as soon as it is found.</p>
      `;
    }
    return renderEmpty(overview);
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: grid;
        flex: 1;
        grid-template-rows: 1fr auto 2fr;
        justify-content: center;
      }
      section {
        display: grid;
        grid-row: 2;
        gap: 14px;
        width: 640px;
        font-size: 14px;
        overflow-wrap: anywhere;
      }
      h1 {
        font-size: 22px;
        font-weight: 500;
      }
      .reason,
      tfdbg-recording-snippet {
        background: var(--surface);
      }
      .reason {
        padding: 10px 14px;
        border: 1px solid var(--border);
        border-radius: 6px;
        white-space: pre-wrap;
      }
    `,
  ];
}

function renderEmpty({ logdir, folder, notes }: Overview) {
  return html`
    <h1>No debug dump yet</h1>
    <p>There are no <code>tfdbg_events</code> files in <code>${logdir}</code> or the folders below it.</p>
    ${notes.map((note) => html`<p class="reason">${prose(note)}</p>`)}
    <p>To record some, run your program like this. It needs no edit:</p>
    <tfdbg-recording-snippet .folder=${folder}></tfdbg-recording-snippet>
    <p>Or put this before the training, in a program or a notebook:</p>
    <tfdbg-recording-snippet way="code" .folder=${folder}></tfdbg-recording-snippet>
    <p class="muted">
      The run appears here by itself, as do dumps of TensorFlow’s own recorder. To see an example first, run
      <code>tfdbg demo</code>.
    </p>
  `;
}
