import { provide } from '@lit/context';
import { css, html, LitElement } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Store } from '../state/store';
import { storeContext } from '../state/store-element';
import './page-layout';

/** The root element. It hands the store to every pane below it. */
@customElement('tfdbg-debugger-page')
export class DebuggerPage extends LitElement {
  @provide({ context: storeContext }) store!: Store;

  override render() {
    return html`<tfdbg-page-layout></tfdbg-page-layout>`;
  }

  static override styles = css`
    :host {
      display: block;
      height: 100vh;
    }
  `;
}
