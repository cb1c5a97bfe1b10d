import { consume, createContext } from '@lit/context';
import { LitElement } from 'lit';
import type { Store } from './store';

export const storeContext = createContext<Store>(Symbol('store'));

/** A pane: an element that renders again whenever the store changes. */
export class StoreElement extends LitElement {
  @consume({ context: storeContext }) protected store!: Store;
  private unsubscribe?: () => void;

  override connectedCallback(): void {
    super.connectedCallback();
    this.unsubscribe = this.store.subscribe(() => this.requestUpdate());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.unsubscribe?.();
  }
}
