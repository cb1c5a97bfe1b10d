import { mdiArrowExpandHorizontal, mdiImageFilterCenterFocus, mdiMinus, mdiPlus } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, query } from 'lit/decorators.js';
import type { RunSummary } from '../../api/types';
import { STATE_LOOKS, type StateLook } from '../../lib/states';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, paneStyles } from '../../styles/shared';
import { FOR_HEALTH } from '../../widgets/advice';
import { iconButton } from '../../widgets/icon';
import './timeline-canvas';

/** The marks that this recording can tell apart. */
function legendOf({ modes, windowed }: RunSummary): StateLook[] {
  if (modes.every((mode) => mode === 'NO_TENSOR' || mode === 'SHAPE')) return [];
  const kinds = modes.includes('CURT_HEALTH') && !windowed ? ['bad'] : ['nan', 'neg_inf', 'pos_inf'];
  return STATE_LOOKS.filter(({ color }) => kinds.includes(color) || color === 'harmless').reverse();
}

function legendEntry({ color, label, band: [top, bottom] }: StateLook) {
  const mark = `linear-gradient(transparent ${100 * top}%, var(--${color}) 0 ${100 * bottom}%, transparent 0)`;
  return html`<li><span class="swatch" style="background-image: ${mark}"></span>${label}</li>`;
}

/** The timeline and its controls. */
@customElement('tfdbg-timeline-pane')
export class TimelinePane extends StoreElement {
  @query('input') private stepField?: HTMLInputElement | null;

  override render() {
    const { store } = this;
    if (!store.run) return nothing;
    const legend = legendOf(store.run);
    return html`
      <header>
        <h2>Timeline</h2>
        ${
          legend.length
            ? html`<ul class="legend muted" aria-label="Legend">
                ${legend.map(legendEntry)}
              </ul>`
            : html`<p class="legend muted"><span class="clip">No values were recorded. ${FOR_HEALTH}</span></p>`
        }
        ${
          store.run.running
            ? html`<button
                class="chip"
                aria-pressed=${!store.zoom}
                @click=${() => store.command(store.zoom ? 'zoom-all' : 'zoom-in')}
              >
                ${store.zoom ? 'Follow' : 'Following'}
              </button>`
            : nothing
        }
        <input inputmode="numeric" placeholder="Go to step" aria-label="Go to step" @keydown=${this.onStepKey} />
        ${iconButton(mdiMinus, 'Zoom out', () => store.command('zoom-out'))}
        ${iconButton(mdiPlus, 'Zoom in', () => store.command('zoom-in'))}
        ${iconButton(mdiImageFilterCenterFocus, 'Show the selected step', () => store.frameSelection())}
        ${iconButton(mdiArrowExpandHorizontal, 'Show the whole run', () => store.command('zoom-all'))}
      </header>
      <tfdbg-timeline-canvas></tfdbg-timeline-canvas>
    `;
  }

  override updated(): void {
    if (this.store.take('go-to-step')) this.stepField?.focus();
  }

  private onStepKey(event: KeyboardEvent): void {
    const input = event.target as HTMLInputElement;
    if (event.key !== 'Enter' && event.key !== 'Escape') return;
    if (event.key === 'Enter') {
      const digits = input.value.replace(/[\s,_]|^step/gi, '');
      if (!/^\d{1,15}$/.test(digits)) {
        this.store.showHint('A step is a whole number, counted from 0.');
        return;
      }
      this.store.goToStep(Number(digits));
    }
    input.value = '';
    // Out of the field, so that the other keys work again.
    this.renderRoot.querySelector('tfdbg-timeline-canvas')?.shadowRoot?.querySelector('canvas')?.focus();
  }

  static override styles = [
    baseStyles,
    paneStyles,
    controlStyles,
    css`
      header {
        gap: 2px;
        height: 32px;
        padding-right: 6px;
        border: 0;
      }
      .legend {
        display: flex;
        flex: 1;
        gap: 12px;
        min-width: 0;
        margin: 0 8px 0 20px;
        overflow: hidden;
        font-size: 12px;
      }
      li {
        display: flex;
        align-items: center;
        gap: 5px;
      }
      .swatch {
        width: 8px;
        height: 13px;
        background-color: var(--zero);
        forced-color-adjust: none;
      }
      input,
      .chip {
        height: 24px;
        margin-right: 4px;
      }
      input {
        width: 84px;
      }
    `,
  ];
}
