import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { RunSummary } from '../api/types';
import { eventCount } from '../lib/format';
import { identityOf } from '../state/new-runs';
import { StoreElement } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import '../widgets/splitter';
import './comparison-banner';
import { hasFindingsOrNotes } from './findings-list';
import './live/live-bar';
import './op-detail';
import './page-message';
import './page-notice';
import './run-toolbar';
import './source/source-pane';
import './source/stack-pane';
import './timeline/timeline-pane';
import './verdict-banner';
import './view-tabs';

/** Decides which panes there are, and where. */
@customElement('tfdbg-page-layout')
export class PageLayout extends StoreElement {
  override render() {
    const { run } = this.store;
    // One template, so that the live bar keeps its focus and its state when the first run arrives.
    return html`
      <main>
        <tfdbg-page-notice></tfdbg-page-notice>
        <tfdbg-live-bar></tfdbg-live-bar>
        ${run ? this.renderOpenRun(run) : html`<tfdbg-page-message></tfdbg-page-message>`}
      </main>
    `;
  }

  private renderOpenRun(run: RunSummary) {
    // The key gives each run fresh panes, without the scroll and zoom of the one before.
    return html`
      <tfdbg-run-toolbar></tfdbg-run-toolbar>
      ${run.state === 'failed' ? html`<tfdbg-page-message></tfdbg-page-message>` : keyed(identityOf(run), this.renderRun(run))}
      <p class="hint" aria-live="polite">${this.store.hint}</p>
    `;
  }

  private renderRun(run: RunSummary) {
    // The panes wait for the first reply, which decides their size, so that they do not jump.
    const hasReply = Boolean(this.store.diagnosedRun ?? this.store.diagnosisError);
    const hasPanes = hasReply && run.executions + run.traces + run.trainings > 0;
    const { isEnlarged, against } = this.store;
    const banner = against
      ? html`<tfdbg-comparison-banner></tfdbg-comparison-banner>`
      : html`<tfdbg-verdict-banner></tfdbg-verdict-banner>`;
    const hasFindings = hasFindingsOrNotes(this.store) && !(isEnlarged && hasPanes);
    return html`
      ${isEnlarged && hasPanes ? nothing : banner}
      <div class="workspace ${run.symptoms ? 'ailing' : ''}">
        ${hasFindings ? html`<tfdbg-findings-list></tfdbg-findings-list>` : nothing}
        ${hasFindings && hasPanes ? html`<tfdbg-splitter name="findings"></tfdbg-splitter>` : nothing}
        ${hasPanes ? this.renderPanes() : nothing}
      </div>
    `;
  }

  private renderPanes() {
    const { view, isEnlarged, hasTimeline, run } = this.store;
    const hasEvents = eventCount(run) > 0;
    // The other views need the height, and show the op themselves.
    const isList = view === 'path' || view === 'events' || view === 'alerts';
    return html`<div class="column">
      ${
        hasTimeline
          ? html`<tfdbg-timeline-pane></tfdbg-timeline-pane>
              <tfdbg-splitter name="timeline" horizontal></tfdbg-splitter>`
          : nothing
      }
      <div class="row">
        <div class="column ${isList ? 'list' : 'picture'}">
          <tfdbg-view-tabs></tfdbg-view-tabs>
          ${
            hasTimeline
              ? html`<tfdbg-splitter name="op" horizontal sizes-next></tfdbg-splitter>
                  <tfdbg-op-detail></tfdbg-op-detail>`
              : nothing
          }
        </div>
        ${
          isEnlarged
            ? nothing
            : html`<tfdbg-splitter name="source" sizes-next></tfdbg-splitter>
                <div class="column code ${hasTimeline ? '' : 'narrow'}">
                  <tfdbg-source-pane></tfdbg-source-pane>
                  ${
                    hasEvents
                      ? html`<tfdbg-splitter name="stack" horizontal sizes-next></tfdbg-splitter>
                          <tfdbg-stack-pane></tfdbg-stack-pane>`
                      : nothing
                  }
                </div>`
        }
      </div>
    </div>`;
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
      tfdbg-live-bar[waiting] + tfdbg-page-message {
        display: none;
      }
      /* Size containment makes the panes share the window's height, however long their content is. */
      .workspace {
        display: flex;
        flex: 1 0 460px;
        contain: size;
      }
      /* A value that was absorbed may be the cause of a symptom, so it is not green. */
      .ailing {
        --harmless: var(--caution);
      }
      .row,
      .column {
        display: flex;
        flex: 1 1 0;
        min-width: 0;
        min-height: 0;
      }
      .column {
        flex-direction: column;
      }
      tfdbg-findings-list {
        flex: 0 0 var(--findings-size, clamp(170px, 15vw, 340px));
      }
      tfdbg-findings-list:only-child {
        flex-basis: min(100%, 640px);
      }
      tfdbg-timeline-pane {
        flex: 0 0 var(--timeline-size, auto);
      }
      .code {
        flex: 0 0 var(--source-size, 42%);
      }
      .narrow {
        flex-basis: var(--source-size, 36%);
      }
      /* A change in one of these then lays out and paints only that one. */
      tfdbg-view-tabs,
      tfdbg-source-pane,
      tfdbg-op-detail,
      tfdbg-stack-pane {
        contain: strict;
      }
      tfdbg-view-tabs,
      tfdbg-source-pane {
        flex: 1 1 0;
      }
      tfdbg-op-detail {
        flex: 0 0 var(--op-size, min(clamp(172px, 36%, 360px), 55%));
      }
      tfdbg-stack-pane {
        flex: 0 0 var(--stack-size, min(50% - 90px, 36%, 360px));
      }
      @media (height < 1150px) {
        .picture > :not(tfdbg-view-tabs) {
          display: none;
        }
      }
      .hint {
        position: fixed;
        bottom: 24px;
        left: 50%;
        max-width: 80vw;
        translate: -50%;
        overflow-wrap: anywhere;
        pointer-events: none;
      }
      .hint:not(:empty) {
        padding: 8px 16px;
        border-radius: 8px;
        background: var(--text);
        color: var(--surface);
        box-shadow: var(--shadow);
      }
    `,
  ];
}
