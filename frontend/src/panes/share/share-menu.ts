import {
  mdiFileDocumentOutline,
  mdiLanguageMarkdownOutline,
  mdiLinkVariant,
  mdiPackageVariantClosed,
  mdiShareVariantOutline,
} from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, query, state } from 'lit/decorators.js';
import { addressOf } from '../../host/address';
import { copyText } from '../../lib/clipboard';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles } from '../../styles/shared';
import { icon } from '../../widgets/icon';
import '../../widgets/menu';
import type { MenuItem } from '../../widgets/menu';
import { popup, popupStyles, raise, releaseFocus } from './popup';
import './share-panel';
import { FORMS, type SharePanel } from './share-panel';

function item(path: string, text: string, remark: string, pick: () => void): MenuItem {
  const content = html`${icon(path)}<span class="wide">${text}</span><span class="aside muted">${remark}</span>`;
  return { text, content, pick, isCurrent: false };
}

@customElement('tfdbg-share-menu')
export class ShareMenu extends StoreElement {
  /** Set while it is shown, because it could not be copied. */
  @state() private link?: string;
  @query('tfdbg-share-panel') private panel!: SharePanel;

  override render() {
    const field = html`<input readonly aria-label="Link" .value=${this.link ?? ''} />`;
    return html`
      <tfdbg-menu label="Share" .items=${() => this.items()}>${icon(mdiShareVariantOutline)}Share</tfdbg-menu>
      <tfdbg-share-panel></tfdbg-share-panel>
      ${this.link ? popup('Copy this link', field, () => this.closeLink()) : nothing}
    `;
  }

  override firstUpdated(): void {
    const menu = this.renderRoot.querySelector('tfdbg-menu');
    this.addEventListener('release-focus', () => menu?.renderRoot.querySelector('button')?.focus());
  }

  override updated(): void {
    if (this.store.take('copy-link')) void this.copyLink();
    if (raise(this.renderRoot, this)) this.renderRoot.querySelector('input')?.select();
  }

  private items(): MenuItem[] {
    const { markdown, report, pack } = FORMS;
    return [
      item(mdiLinkVariant, 'Copy link', 'to this place', () => void this.copyLink()),
      item(mdiLanguageMarkdownOutline, `${markdown.title}…`, 'for a bug report', () => this.panel.open('markdown')),
      item(mdiFileDocumentOutline, `${report.title}…`, 'opens in any browser', () => this.panel.open('report')),
      item(mdiPackageVariantClosed, `${pack.title}…`, 'opens in TensorBoard', () => this.panel.open('pack')),
    ];
  }

  private closeLink(): void {
    releaseFocus(this.renderRoot);
    this.link = undefined;
  }

  private async copyLink(): Promise<void> {
    const link = addressOf(this.store.placeToShare);
    if (await copyText(link))
      this.store.showHint('Link copied. It opens this place for anyone who serves the same logdir.');
    else this.link = link;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    popupStyles,
    css`
      :host {
        display: flex;
        --menu-width: 360px;
      }
      tfdbg-menu::part(opener) {
        height: 32px;
        padding: 0 6px 0 10px;
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
      }
      tfdbg-menu::part(opener):hover {
        background: var(--hover);
      }
    `,
  ];
}
