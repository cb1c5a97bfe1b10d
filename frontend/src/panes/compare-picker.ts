import { mdiClose, mdiCompareHorizontal } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { StoreElement } from '../state/store-element';
import { baseStyles } from '../styles/shared';
import { icon, iconButton } from '../widgets/icon';
import { tail } from '../widgets/text';
import { runItem, runMenuStyles } from './run-picker';

/** Picks a second run of the logdir. */
@customElement('tfdbg-compare-picker')
export class ComparePicker extends StoreElement {
  override render() {
    const { store } = this;
    const { overview, run, against } = store;
    const others = overview?.runs.filter((each) => each !== run && each.state !== 'failed') ?? [];
    if (!others.length) return nothing;
    const items = () => others.map((each) => runItem(each, each === against, () => store.compareWith(each.name)));
    return html`<tfdbg-menu label="Runs to compare with" .items=${items}>
        ${icon(mdiCompareHorizontal)}<span class=${against ? 'muted' : ''}>Compare with</span>
        ${against ? tail(against.title, 'name') : nothing}
      </tfdbg-menu>
      ${against ? iconButton(mdiClose, 'Stop comparing', () => store.compareWith(undefined)) : nothing}`;
  }

  static override styles = [
    baseStyles,
    runMenuStyles,
    css`
      :host {
        display: flex;
        align-items: center;
        gap: 2px;
        max-width: 28%;
        white-space: nowrap;
      }
      tfdbg-menu::part(opener) {
        gap: 6px;
      }
      .name {
        color: var(--other-run);
      }
    `,
  ];
}
