import { provide } from '@lit/context';
import { css, html, LitElement, nothing, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Finding } from '../api/types';
import { formatLocation, shownPath } from '../lib/format';
import '../panes/events/finding-path';
import { hasFindingsOrNotes } from '../panes/findings-list';
import '../panes/health/health-view';
import '../panes/op-detail';
import '../panes/source/source-editor';
import '../panes/source/stack-list';
import '../panes/verdict-banner';
import { Store } from '../state/store';
import { storeContext } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import { tail } from '../widgets/text';
import { hasEvidence, type ReportedRun } from './data';

/** One run, with a selection of its own. */
@customElement('tfdbg-reported-run')
export class ReportedRunView extends LitElement {
  @property({ attribute: false }) reported!: ReportedRun;
  /** Shows just this finding and its path. */
  @property({ attribute: false }) only?: Finding;
  @property({ attribute: false }) hasSource = true;
  @property({ attribute: false }) isDark = false;
  @provide({ context: storeContext }) private readonly store = new Store({}, () => undefined);

  override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('isDark')) this.store.redraw();
    if (this.hasUpdated) return;
    const { run } = this.reported.summary;
    this.store.isReport = true;
    this.store.receiveOverview({
      logdir: 'logs',
      folder: null,
      searching: false,
      notes: [],
      runs: [run],
      default_run: run.name,
    });
    this.store.selectFinding(this.only);
    this.store.subscribe(() => this.requestUpdate());
  }

  override render() {
    const { finding, symptom, run } = this.store;
    const evidence = finding?.path.length && !symptom ? this.renderEvidence(finding) : undefined;
    const hasLine = Boolean(run?.trainings) || symptom !== undefined;
    if (this.only) return html`<tfdbg-verdict-banner></tfdbg-verdict-banner>${this.renderPath(this.only, false)}`;
    return html`
      <tfdbg-verdict-banner></tfdbg-verdict-banner>
      <div class="row">
        ${hasFindingsOrNotes(this.store) ? html`<tfdbg-findings-list></tfdbg-findings-list>` : nothing}
        ${evidence || hasLine ? html`<div class="column">${evidence ?? [this.renderHealth(), this.renderSource()]}</div>` : nothing}
      </div>
    `;
  }

  private renderEvidence(finding: Finding) {
    if (!hasEvidence(this.reported, finding)) {
      return html`${this.renderPath(finding, false)}
        <p class="message">The report had no room for the stacks and the source of this finding.</p>`;
    }
    return html`
      <div class="row">
        <div class="column">${this.renderPath(finding, true)}<tfdbg-op-detail></tfdbg-op-detail></div>
        <div class="column">
          ${this.renderSource()}
          <section class="stack" aria-label="Stack">
            <h2>Stack</h2>
            <tfdbg-stack-list></tfdbg-stack-list>
          </section>
        </div>
      </div>
      ${this.renderHealth()}
    `;
  }

  private renderHealth() {
    const { run, selectedRef } = this.store;
    if (!run?.trainings && !this.reported.histories[selectedRef ?? '']?.checked) return nothing;
    return html`<section class="health" aria-label="Health">
      <h2>Health</h2>
      <tfdbg-health-view></tfdbg-health-view>
    </section>`;
  }

  private renderPath({ path }: Finding, isLinked: boolean) {
    if (!path.length) return nothing;
    return html`<section class="path" aria-label="Path">
      <h2>Path</h2>
      <tfdbg-finding-path ?inert=${!isLinked}></tfdbg-finding-path>
    </section>`;
  }

  private renderSource() {
    const { line } = this.store;
    const index = this.reported.files.find(([path]) => path === line?.file)?.[1];
    const frame = line ? { ...line, file_index: index, user: true } : this.store.frame;
    if (!frame && !this.store.detail) return nothing;
    const lines = this.reported.sources[frame?.file_index ?? -1]?.lines;
    const why = this.hasSource
      ? `This report does not hold the text of ${frame?.user ? 'this file' : 'libraries'}.`
      : 'Source text was left out of this report.';
    return html`<section class="source ${lines?.length ? 'filled' : ''}" aria-label="Source">
      <h2>${(frame && formatLocation(frame)) ?? 'Source'} ${frame ? tail(shownPath(frame), 'muted') : nothing}</h2>
      ${
        lines?.length
          ? html`<tfdbg-source-editor .lines=${lines} .line=${frame?.line ?? null}></tfdbg-source-editor>`
          : html`<p class="message">${frame ? why : 'This op has no recorded stack.'}</p>`
      }
    </section>`;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: block;
      }
      .row,
      .column {
        display: flex;
        gap: 8px;
        min-width: 0;
      }
      .column {
        flex: 1 1 0;
        flex-direction: column;
      }
      tfdbg-verdict-banner {
        display: block;
        margin-bottom: 8px;
        break-inside: avoid;
      }
      tfdbg-findings-list {
        flex: 0 0 210px;
        align-self: flex-start;
        max-height: 1000px;
      }
      tfdbg-findings-list:only-child {
        flex-basis: min(100%, 640px);
      }
      tfdbg-op-detail {
        flex: 1 0 auto;
        max-height: 400px;
      }
      section {
        display: flex;
        flex-direction: column;
        overflow: hidden;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        container-type: inline-size;
      }
      h2 {
        display: flex;
        flex: none;
        align-items: center;
        justify-content: space-between;
        gap: 16px;
        height: 34px;
        padding: 0 12px;
        border-bottom: 1px solid var(--border);
        font-weight: 500;
        white-space: nowrap;
      }
      h2 .muted {
        font-size: 12px;
        font-weight: 400;
      }
      tfdbg-finding-path {
        max-height: 420px;
      }
      tfdbg-health-view {
        max-height: 720px;
      }
      .stack {
        max-height: 300px;
      }
      .filled {
        flex: 1 0 320px;
        max-height: 640px;
      }
      tfdbg-source-editor {
        flex: 1;
        contain: size;
      }
      .message {
        padding: 16px;
        color: var(--muted);
        text-align: center;
      }
      @media screen and (width < 1000px) {
        .row {
          flex-direction: column;
        }
        .column,
        tfdbg-findings-list,
        tfdbg-findings-list:only-child {
          flex: none;
          align-self: stretch;
        }
        tfdbg-findings-list {
          max-height: 360px;
        }
      }
      @media print {
        tfdbg-findings-list,
        tfdbg-finding-path {
          max-height: none;
        }
        section,
        tfdbg-op-detail {
          break-inside: avoid;
        }
      }
    `,
  ];
}
