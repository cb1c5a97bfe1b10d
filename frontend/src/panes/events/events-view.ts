import { mdiClose } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { api, type EventFilter } from '../../api/client';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { choiceField, textField } from '../../widgets/fields';
import { iconButton } from '../../widgets/icon';
import './event-list';

// No op type begins with a colon.
const KINDS = [
  [':trace', 'All graph traces'],
  [':execution', 'All eager ops and calls'],
];

/** The list of events, and its filters. */
@customElement('tfdbg-events-view')
export class EventsView extends StoreElement {
  private readonly facets = this.resource(api.facets);

  override willUpdate(): void {
    this.ask(this.facets, {});
  }

  override render() {
    const { store } = this;
    const { text = '', type = '', step = '', device = '', line = '', kind = '', bad } = store.filter;
    const opTypes = this.facets.latest?.op_types ?? [];
    const devices = this.facets.latest?.devices.map(({ name, title }) => [name, title]) ?? [];
    const set = (key: keyof EventFilter) => (value: string) => store.setFilter({ [key]: value });
    const hasBothKinds = Boolean(store.run?.traces && store.run.executions);
    const types = [...(hasBothKinds ? KINDS : []), ...opTypes.map((each) => [each, each])];
    const setType = (value: string) =>
      store.setFilter(value.startsWith(':') ? { type: '', kind: value.slice(1) } : { type: value, kind: '' });
    return html`
      <div class="bar" role="search" aria-label="Filters" @keydown=${this.onKeyDown}>
        ${textField('text', 'Op name, type or regex', 'Name or regex', text, set('text'))}
        <button class="chip" aria-pressed=${Boolean(bad)} @click=${() => set('bad')(bad ? '' : '1')}>
          NaN or Inf only
        </button>
        ${textField('step', 'Step, or a range such as 10-20', 'Step', step, set('step'))}
        ${textField('line', 'Source line, such as train.py:41', 'File:line', line, set('line'))}
        ${choiceField('Op type', 'Any type', types, type || (kind && `:${kind}`), setType)}
        ${devices.length || device ? choiceField('Device', 'Any device', devices, device, set('device')) : nothing}
        ${Object.keys(store.filter).length ? iconButton(mdiClose, 'Clear the filters', () => this.clear()) : nothing}
      </div>
      <tfdbg-event-list></tfdbg-event-list>
    `;
  }

  override updated(): void {
    if (this.store.take('search')) this.renderRoot.querySelector('input')?.select();
  }

  private clear(): void {
    this.renderRoot.querySelector('input')?.focus();
    this.store.showEvents({});
  }

  private onKeyDown(event: KeyboardEvent): void {
    if (!(event.target instanceof HTMLInputElement) || !['Enter', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    this.renderRoot.querySelector('tfdbg-event-list')?.enter();
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    css`
      .text {
        flex: 4 1 110px;
      }
      .step {
        flex: 1 1 56px;
        max-width: 110px;
      }
      .line {
        flex: 2 1 80px;
        max-width: 180px;
      }
      input,
      select {
        width: 0;
      }
      select {
        flex: 1 1 84px;
        max-width: 180px;
      }
      tfdbg-event-list {
        flex: 1;
        min-height: 0;
      }
    `,
  ];
}
