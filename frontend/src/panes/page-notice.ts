import { mdiClose, mdiInformationOutline, mdiLanDisconnect } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { RunSummary } from '../api/types';
import { formatCount } from '../lib/format';
import { StoreElement } from '../state/store-element';
import { baseStyles, controlStyles } from '../styles/shared';
import { icon, iconButton } from '../widgets/icon';
import { statusOf } from '../widgets/verdict-badge';

/** Says when what is on screen may not be what the user takes it for. */
@customElement('tfdbg-page-notice')
export class PageNotice extends StoreElement {
  override render() {
    const { overview, run, serverError, missingRun, newRuns } = this.store;
    if (serverError && overview) {
      return html`<p role="alert">
        ${icon(mdiLanDisconnect)}
        <span
          ><strong>${serverError.message}</strong> What you see may be out of date. Check that it is still running; this
          page reconnects by itself.</span
        >
      </p>`;
    }
    if (run && missingRun !== undefined) {
      return html`<p role="status">
        ${icon(mdiInformationOutline)}
        <span>This logdir has no run named “${missingRun}”. Showing “${run.title}” instead.</span>
      </p>`;
    }
    return newRuns[0] ? this.renderNewRun(newRuns[0], newRuns.length) : nothing;
  }

  private renderNewRun(run: RunSummary, count: number) {
    const { store } = this;
    return html`<p class="news" role="status">
      ${icon(mdiInformationOutline)}
      <span>
        ${count > 1 ? `There are ${formatCount(count)} new runs. The latest is` : 'There is a new run,'}
        <strong>${run.title}</strong>
      </span>
      <tfdbg-verdict-badge .status=${statusOf(run)}></tfdbg-verdict-badge>
      <button class="chip" @click=${() => store.open({ run: run.name })}>Open it</button>
      ${iconButton(mdiClose, 'Dismiss', () => store.dismissNewRuns())}
    </p>`;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    css`
      :host {
        display: contents;
      }
      p {
        display: flex;
        align-items: center;
        gap: 8px;
        padding: 6px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
        overflow-wrap: anywhere;
      }
      .news {
        padding: 2px 4px 2px 12px;
      }
      .chip {
        flex: none;
        color: var(--text);
      }
      .icon-button {
        margin-left: auto;
      }
    `,
  ];
}
