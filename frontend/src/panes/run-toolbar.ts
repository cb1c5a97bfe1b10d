import { mdiChevronLeft, mdiChevronRight } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { RunSummary } from '../api/types';
import { countOf, formatCount, formatTime, inKeptSteps, soFar } from '../lib/format';
import { StoreElement } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import { iconButton } from '../widgets/icon';
import './compare-picker';
import './page-actions';
import './run-picker';

const GUARD_NOTE = 'The guard’s replay of the step that failed';
const WINDOW_NOTE = 'tfdbg.record: healthy steps in between are checked and left out';
const WINDOW_DETAILS =
  'tfdbg.record checks every step. It keeps the first, those around each new NaN or Inf, and the last, ' +
  'so step numbers can jump.';

function howRecorded({ excerpt, guarded, windowed, modes, alerts }: RunSummary): string[] {
  if (excerpt) return [excerpt];
  if (guarded && !alerts) return ['The guard checked results and variables'];
  return guarded ? [GUARD_NOTE] : windowed ? [WINDOW_NOTE] : modes;
}

/** A recorder that leaves healthy steps out may write nothing for long, so the counts do not show how far it is. */
function renderProgress({ running, unfinished, paused, last_step, modified }: RunSummary) {
  const step = last_step === null ? undefined : `step ${formatCount(last_step)}`;
  if (paused) return html`<span class="tag" title="The records end where the program was paused">Paused</span>`;
  if (running) {
    return html`<span class="tag" title="This run is still being written"
      >Recording${step && ` · ${step} checked`}</span
    >`;
  }
  if (!unfinished)
    return step ? html`<span class="tag" title="The last step that was checked">Ended after ${step}</span>` : nothing;
  const why = `Last written to at ${formatTime(modified)}. The program is busy or idle, or it was killed.`;
  return html`<span class="tag" title=${why}>No end yet${step && ` · ${step} checked`}</span>`;
}

/** Which run is open, what it holds, and the way through its alerts. */
@customElement('tfdbg-run-toolbar')
export class RunToolbar extends StoreElement {
  override render() {
    const { run } = this.store;
    return html`
      <tfdbg-run-picker></tfdbg-run-picker>
      <tfdbg-compare-picker></tfdbg-compare-picker>
      ${run && run.state !== 'failed' ? [this.renderFacts(run), this.renderAlerts(run)] : html`<span class="facts"></span>`}
      <tfdbg-page-actions></tfdbg-page-actions>
    `;
  }

  private renderFacts(run: RunSummary) {
    const traces = run.traces ? ` · ${countOf(run.traces, 'graph trace')}` : '';
    const counts = countOf(run.executions, 'execution') + traces;
    const facts = [...howRecorded(run), counts + soFar(run)];
    return html`
      ${renderProgress(run)}
      <p class="facts muted clip" title=${run.excerpt ?? (run.windowed && !run.guarded ? WINDOW_DETAILS : nothing)}>
        ${facts.join(' · ')}
      </p>
    `;
  }

  private renderAlerts(run: RunSummary) {
    if (!run.alerts) return nothing;
    const { detail } = this.store;
    const position = detail?.alert_position ?? null;
    const text =
      position === null
        ? countOf(run.alerts, 'alert')
        : `Alert ${formatCount(position + 1)} of ${formatCount(Math.max(run.alerts, position + 1))}`;
    const goTo = (ref?: string | null) => (ref ? () => this.store.reveal(ref) : undefined);
    return html`
      <nav aria-label="Alerts">
        <span role="status" title="An alert is any execution or trace that holds NaN or Inf"
          >${text + (inKeptSteps(run) || soFar(run))}</span
        >
        ${iconButton(mdiChevronLeft, 'Previous alert', goTo(detail?.previous_alert))}
        ${iconButton(mdiChevronRight, 'Next alert', goTo(detail?.next_alert))}
      </nav>
    `;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: flex;
        align-items: center;
        gap: 8px;
      }
      .facts {
        flex: 1;
        margin-left: 4px;
      }
      nav {
        display: flex;
        align-items: center;
        height: 32px;
        padding: 0 2px 0 12px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        white-space: nowrap;
      }
      nav span {
        margin-right: 8px;
      }
      nav .icon {
        width: 20px;
        height: 20px;
      }
    `,
  ];
}
