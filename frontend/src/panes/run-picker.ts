import { mdiChevronDown } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { RunSummary } from '../api/types';
import { formatTime } from '../lib/format';
import { StoreElement } from '../state/store-element';
import { baseStyles, rowStyles } from '../styles/shared';
import { arrowKeys } from '../widgets/arrow-keys';
import { icon } from '../widgets/icon';
import { tail } from '../widgets/text';
import { statusOf } from '../widgets/verdict-badge';

@customElement('tfdbg-run-picker')
export class RunPicker extends StoreElement {
  @query('#runs') private menu!: HTMLElement;
  @state() private open = false;

  override render() {
    const { overview, run } = this.store;
    if (!overview || !run) return nothing;
    return html`
      <button class="opener" popovertarget="runs" aria-haspopup="menu">
        <span class="muted">Run</span>
        ${tail(run.name, 'name')}
        <tfdbg-verdict-badge .status=${statusOf(run)}></tfdbg-verdict-badge>
        ${icon(mdiChevronDown)}
      </button>
      <div
        id="runs"
        popover
        role="menu"
        aria-label="Runs"
        @beforetoggle=${this.onBeforeToggle}
        @toggle=${this.focusOpenRun}
        @keydown=${arrowKeys()}
      >
        ${
          this.open
            ? repeat(
                overview.runs,
                ({ name }) => name,
                (each) => this.renderRun(each),
              )
            : nothing
        }
      </div>
    `;
  }

  private renderRun(run: RunSummary) {
    const isOpen = run === this.store.run;
    const pick = () => {
      this.menu.hidePopover();
      this.store.selectRun(run.name);
    };
    return html`
      <button class="row" role="menuitem" aria-current=${isOpen} tabindex=${isOpen ? 0 : -1} @click=${pick}>
        ${tail(run.name, 'name')}
        <tfdbg-verdict-badge .status=${statusOf(run)}></tfdbg-verdict-badge>
        <span class="time muted">${formatTime(run.start_time)}</span>
      </button>
    `;
  }

  private onBeforeToggle({ newState }: ToggleEvent): void {
    this.open = newState === 'open';
    const { left, bottom } = this.getBoundingClientRect();
    this.menu.style.inset = `${bottom + 4}px auto auto ${left}px`;
  }

  private focusOpenRun(): void {
    this.menu.querySelector<HTMLElement>('[aria-current=true]')?.focus();
  }

  static override styles = [
    baseStyles,
    rowStyles,
    css`
      :host {
        flex: none;
        max-width: 40%;
      }
      .opener {
        display: flex;
        align-items: center;
        gap: 10px;
        max-width: 100%;
        height: 32px;
        padding: 0 8px 0 12px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
      }
      .opener:hover {
        background: var(--hover);
      }
      .name {
        font-weight: 500;
      }
      #runs {
        min-width: 440px;
        max-width: min(760px, 90vw);
        max-height: 75vh;
        margin: 0;
        padding: 4px 0;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
      }
      .row {
        gap: 16px;
        height: 32px;
      }
      .row .name {
        flex: 1;
      }
      .row tfdbg-verdict-badge {
        width: 90px;
      }
      .time {
        flex: none;
        min-width: 150px;
        font-size: 12px;
        text-align: right;
      }
    `,
  ];
}
