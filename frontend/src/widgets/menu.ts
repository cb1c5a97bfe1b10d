import { mdiChevronDown } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { countOf } from '../lib/format';
import { baseStyles, controlStyles, rowStyles } from '../styles/shared';
import { arrowKeys } from './arrow-keys';
import { valueOf } from './fields';
import { icon } from './icon';

export interface MenuItem {
  /** What the filter looks at. */
  text: string;
  content: unknown;
  isCurrent: boolean;
  group?: string;
  pick: () => void;
}

const FILTERED_FROM = 9;
const MAX_ITEMS = 300;

/** A button, with its children as its face, that opens a list to pick from. A long list gets a filter. */
@customElement('tfdbg-menu')
export class Menu extends LitElement {
  @property() label = '';
  /** Called only while the list is open. */
  @property({ attribute: false }) items: () => MenuItem[] = () => [];
  @state() private isOpen = false;
  @state() private filter = '';
  @query('[popover]') private list!: HTMLElement;

  open(): void {
    this.renderRoot.querySelector('button')?.focus();
    this.list.showPopover();
  }

  override render() {
    return html`
      <button part="opener" class="opener" popovertarget="list" aria-haspopup="menu" title="${this.label}">
        <slot></slot>${icon(mdiChevronDown)}
      </button>
      <div id="list" popover @beforetoggle=${this.onBeforeToggle} @toggle=${this.onToggle}>
        ${this.isOpen ? this.renderItems(this.items()) : undefined}
      </div>
    `;
  }

  private renderItems(items: MenuItem[]) {
    const matching = items.filter(({ text }) => text.toLowerCase().includes(this.filter.toLowerCase()));
    const shown = matching.filter((item, i) => i < MAX_ITEMS || item.isCurrent);
    const tabStop = shown.find(({ isCurrent }) => isCurrent) ?? shown[0];
    const renderItem = (item: MenuItem, i: number) => html`
      ${item.group && item.group !== shown[i - 1]?.group ? html`<p class="row label" role="presentation">${item.group}</p>` : undefined}
      <button
        class="row"
        role="menuitem"
        aria-current=${item.isCurrent}
        tabindex=${item === tabStop ? 0 : -1}
        @click=${() => this.pick(item)}
      >
        ${item.content}
      </button>
    `;
    return html`
      ${
        items.length >= FILTERED_FROM
          ? html`<input
              aria-label="Filter the ${this.label.toLowerCase()}"
              placeholder="Filter"
              spellcheck="false"
              .value=${live(this.filter)}
              @input=${(event: Event) => (this.filter = valueOf(event))}
              @keydown=${(event: KeyboardEvent) => this.onFilterKey(event, shown[0])}
            />`
          : undefined
      }
      ${shown.length ? html`<div role="menu" aria-label=${this.label} @keydown=${arrowKeys()}>${shown.map(renderItem)}</div>` : html`<p class="row muted">None.</p>`}
      ${matching.length > shown.length ? html`<p class="row muted">Type to find the ${countOf(matching.length - shown.length, 'other')}.</p>` : undefined}
    `;
  }

  private pick(item: MenuItem): void {
    this.list.hidePopover();
    item.pick();
  }

  private onFilterKey(event: KeyboardEvent, first: MenuItem | undefined): void {
    if (event.key === 'Enter' && first) this.pick(first);
    else if (event.key === 'ArrowDown') this.list.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
    else return;
    event.preventDefault();
  }

  private onBeforeToggle({ newState }: ToggleEvent): void {
    this.isOpen = newState === 'open';
    this.filter = '';
    const { left, right, bottom } = this.getBoundingClientRect();
    const opensRight = left < innerWidth / 2;
    const [side, room] = opensRight
      ? [`auto auto ${left}px`, innerWidth - left]
      : [`${innerWidth - right}px auto auto`, right];
    this.list.style.cssText = `inset: ${bottom + 4}px ${side}; --room: ${room - 12}px; max-height: ${Math.max(160, innerHeight - bottom - 16)}px`;
  }

  private onToggle(): void {
    if (!this.isOpen) return;
    this.list.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    this.list.querySelector<HTMLElement>('input, [tabindex="0"]')?.focus({ preventScroll: true });
  }

  static override styles = [
    baseStyles,
    rowStyles,
    controlStyles,
    css`
      :host {
        display: flex;
        min-width: 0;
      }
      .opener {
        display: flex;
        align-items: center;
        gap: 6px;
        min-width: 0;
        padding: 3px 4px 3px 6px;
        border-radius: 5px;
      }
      .opener:hover {
        background: var(--hover);
      }
      #list {
        width: min(var(--menu-width, 620px), var(--room));
        margin: 0;
        padding: 4px 0;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        color: inherit;
        box-shadow: var(--shadow);
        scroll-padding-top: 36px;
      }
      input {
        position: sticky;
        top: 0;
        display: block;
        width: calc(100% - 16px);
        margin: 4px 8px;
        box-shadow: 0 0 0 6px var(--surface);
      }
      .row {
        gap: 16px;
        white-space: nowrap;
      }
      .name {
        font-weight: 500;
      }
      .wide {
        flex: 1;
      }
      .aside {
        flex: none;
        font-size: 12px;
      }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'tfdbg-menu': Menu;
  }
}
