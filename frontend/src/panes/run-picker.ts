import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { RunSummary } from '../api/types';
import { formatProgress, formatTime } from '../lib/format';
import { StoreElement } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import '../widgets/menu';
import type { MenuItem } from '../widgets/menu';
import { tail } from '../widgets/text';
import { statusOf } from '../widgets/verdict-badge';

function stateOf(run: RunSummary): string {
  if (run.state === 'reading') return run.progress ? `${formatProgress(run)} read` : 'waiting';
  if (run.state === 'failed') return 'failed';
  return run.running ? 'recording' : run.unfinished ? 'no end' : 'read';
}

export function runItem(run: RunSummary, isCurrent: boolean, pick: () => void): MenuItem {
  const hasStartInTitle = run.title !== run.name;
  return {
    text: `${run.title} ${run.name} ${statusOf(run)}`,
    isCurrent,
    pick,
    content: html`
      ${tail(run.title, 'name wide')}
      ${hasStartInTitle ? nothing : html`<span class="aside muted">${formatTime(run.start_time)}</span>`}
      <tfdbg-verdict-badge style="width: 90px" .status=${statusOf(run)}></tfdbg-verdict-badge>
      <span class="aside muted" style="width: 56px">${stateOf(run)}</span>
    `,
  };
}

export const runMenuStyles = css`
  :host {
    flex: none;
    max-width: 35%;
  }
  tfdbg-menu::part(opener) {
    gap: 10px;
    height: 32px;
    padding: 0 8px 0 12px;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--surface);
  }
  tfdbg-menu::part(opener):hover {
    background: var(--hover);
  }
  .name {
    font-weight: 500;
  }
`;

@customElement('tfdbg-run-picker')
export class RunPicker extends StoreElement {
  override render() {
    const { overview, run } = this.store;
    if (!overview || !run) return nothing;
    return html`<tfdbg-menu
      label="Runs"
      .items=${() => overview.runs.map((each) => runItem(each, each === run, () => this.store.open({ run: each.name })))}
    >
      <span class="muted">Run</span>
      ${tail(run.title, 'name')}
      <tfdbg-verdict-badge .status=${statusOf(run)}></tfdbg-verdict-badge>
    </tfdbg-menu>`;
  }

  override updated(): void {
    if (this.store.take('pick-run')) this.renderRoot.querySelector('tfdbg-menu')?.open();
  }

  static override styles = [baseStyles, runMenuStyles];
}
