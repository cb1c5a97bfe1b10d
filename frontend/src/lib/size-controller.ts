import type { ReactiveController, ReactiveElement } from 'lit';

/** Keeps the size of its host in CSS px, and renders the host again when that changes. */
export class SizeController implements ReactiveController {
  width = 0;
  height = 0;
  private readonly observer: ResizeObserver;

  constructor(private readonly host: ReactiveElement) {
    this.observer = new ResizeObserver(() => {
      this.width = host.clientWidth;
      this.height = host.clientHeight;
      host.requestUpdate();
    });
    host.addController(this);
  }

  hostConnected(): void {
    this.observer.observe(this.host);
  }

  hostDisconnected(): void {
    this.observer.disconnect();
  }
}
