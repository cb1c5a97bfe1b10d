import { consume, createContext } from '@lit/context';
import { LitElement } from 'lit';
import { Resource } from './resource';
import type { Store } from './store';

export const storeContext = createContext<Store>(Symbol('store'));

/** A pane: an element that renders again whenever the store changes. */
export class StoreElement extends LitElement {
  @consume({ context: storeContext }) protected store!: Store;
  private unsubscribe?: () => void;

  /** An answer of the server's that this pane shows. Give it its parameters with `ask`. */
  protected resource<Params extends { run: string }, Value>(
    load: (params: Params, signal: AbortSignal) => Promise<Value>,
  ): Resource<Params, Value> {
    return new Resource(load, () => this.requestUpdate());
  }

  /** Asks about the open run, or with no parameters forgets the answer. */
  protected ask<Params extends { run: string }>(
    resource: Pick<Resource<Params, unknown>, 'want'>,
    params: NoInfer<Omit<Params, 'run'>> | undefined,
  ): void {
    const { run, freshness } = this.store;
    resource.want(run && params && ({ run: run.name, ...params } as Params), freshness);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.unsubscribe = this.store.subscribe(() => this.requestUpdate());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.unsubscribe?.();
  }
}
