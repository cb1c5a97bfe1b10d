import { mdiInformationOutline, mdiLanDisconnect } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { RunSummary } from '../api/types';
import { StoreElement } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import { icon } from '../widgets/icon';
import './events/event-tabs';
import { hasFindingsOrNotes } from './findings-list';
import './op-detail';
import './page-message';
import './run-toolbar';
import './source/source-pane';
import './source/stack-pane';
import './timeline/timeline-pane';
import './verdict-banner';

/** Decides which panes there are, and where. */
@customElement('tfdbg-page-layout')
export class PageLayout extends StoreElement {
  override render() {
    const { run } = this.store;
    if (!run) return html`<main>${this.renderNotice()}<tfdbg-page-message></tfdbg-page-message></main>`;
    // The key gives each run fresh panes, without the scroll and zoom of the one before.
    return html`
      <main>
        ${this.renderNotice()}
        <tfdbg-run-toolbar></tfdbg-run-toolbar>
        ${run.state === 'failed' ? html`<tfdbg-page-message></tfdbg-page-message>` : keyed(run.name, this.renderRun(run))}
      </main>
    `;
  }

  private renderNotice() {
    const { overview, run, serverError, missingRun } = this.store;
    if (serverError && overview) {
      return html`<p class="notice" role="alert">
        ${icon(mdiLanDisconnect)}
        <span
          ><strong>${serverError.message}</strong> What you see may be out of date. Check that it is still running; this
          page reconnects by itself.</span
        >
      </p>`;
    }
    if (run && missingRun !== undefined) {
      return html`<p class="notice" role="status">
        ${icon(mdiInformationOutline)}
        <span>This logdir has no run named “${missingRun}”. Showing “${run.name}” instead.</span>
      </p>`;
    }
    return nothing;
  }

  private renderRun(run: RunSummary) {
    // The panes wait for the first reply, which decides their size, so that they do not jump.
    const hasReply = Boolean(this.store.diagnosedRun ?? this.store.diagnosisError);
    const hasPanes = hasReply && run.executions + run.traces > 0;
    return html`
      <tfdbg-verdict-banner></tfdbg-verdict-banner>
      <div class="workspace">
        ${hasFindingsOrNotes(this.store) ? html`<tfdbg-findings-list></tfdbg-findings-list>` : nothing}
        ${
          hasPanes
            ? html`<div class="panes">
                <tfdbg-timeline-pane></tfdbg-timeline-pane>
                <tfdbg-event-tabs></tfdbg-event-tabs>
                <tfdbg-op-detail></tfdbg-op-detail>
                <tfdbg-source-pane></tfdbg-source-pane>
                <tfdbg-stack-pane></tfdbg-stack-pane>
              </div>`
            : nothing
        }
      </div>
    `;
  }

  static override styles = [
    baseStyles,
    css`
      main {
        display: flex;
        flex-direction: column;
        gap: 8px;
        min-width: 720px;
        min-height: 100vh;
        padding: 8px 12px 12px;
      }
      .notice {
        display: flex;
        align-items: center;
        gap: 8px;
        padding: 6px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
        overflow-wrap: anywhere;
      }
      /* Size containment makes the panes share the window's height, however long their content is. */
      .workspace {
        display: flex;
        flex: 1 0 420px;
        gap: 8px;
        contain: size;
      }
      tfdbg-findings-list {
        flex: 0 0 clamp(190px, 16vw, 340px);
      }
      .panes {
        display: grid;
        flex: 1;
        gap: 8px;
        min-width: 0;
        grid-template:
          'timeline timeline' auto
          'events source' minmax(0, 3fr)
          'detail stack' minmax(0, 2fr)
          / minmax(0, 1fr) minmax(0, 1fr);
      }
      tfdbg-timeline-pane {
        grid-area: timeline;
      }
      tfdbg-event-tabs {
        grid-area: events;
      }
      tfdbg-op-detail {
        grid-area: detail;
      }
      tfdbg-source-pane {
        grid-area: source;
      }
      tfdbg-stack-pane {
        grid-area: stack;
      }
    `,
  ];
}
