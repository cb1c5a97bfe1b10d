import { css, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { clamp } from '../lib/clamp';

const KEY_STEP_PERCENT = 3;
const [LEAST_PERCENT, MOST_PERCENT] = [8, 85];

/**
 * The divider between two panes of a flex row or column. It sets `--<name>-size` on their parent, as a percentage
 * for the pane before it or, with `sizes-next`, after it. A double click or Enter gives that pane its usual size.
 */
@customElement('tfdbg-splitter')
export class Splitter extends LitElement {
  @property() name = '';
  /** It lies between panes that are above one another. */
  @property({ type: Boolean, reflect: true }) horizontal = false;
  @property({ type: Boolean, attribute: 'sizes-next' }) sizesNext = false;
  private drag?: { startPx: number; startPercent: number };

  constructor() {
    super();
    this.addEventListener('pointerdown', (event) => {
      this.setPointerCapture(event.pointerId);
      this.drag = { startPx: this.along(event), startPercent: this.percent };
    });
    this.addEventListener('pointermove', (event) => {
      if (this.drag) this.shift(this.drag.startPercent, (100 * (this.along(event) - this.drag.startPx)) / this.wholePx);
    });
    this.addEventListener('lostpointercapture', () => (this.drag = undefined));
    this.addEventListener('dblclick', () => this.resize(undefined));
    this.addEventListener('keydown', (event) => this.onKeyDown(event));
    this.addEventListener('focus', () => this.announce());
  }

  override firstUpdated(): void {
    this.role = 'separator';
    this.tabIndex = 0;
    this.ariaOrientation = this.horizontal ? 'horizontal' : 'vertical';
    this.ariaLabel = `Size of the ${this.name}`;
    this.resize(Number(storage()?.getItem(this.storageKey)) || undefined);
  }

  private get storageKey(): string {
    return `tfdbg.size.${this.name}`;
  }

  private get wholePx(): number {
    return this.sizeOf(this.parentElement) || 1;
  }

  private get percent(): number {
    return (100 * this.sizeOf(this.sizesNext ? this.nextElementSibling : this.previousElementSibling)) / this.wholePx;
  }

  private sizeOf(element: Element | null): number {
    return element?.getBoundingClientRect()[this.horizontal ? 'height' : 'width'] ?? 0;
  }

  private along({ clientX, clientY }: PointerEvent): number {
    return this.horizontal ? clientY : clientX;
  }

  private shift(from: number, by: number): void {
    this.resize(from + (this.sizesNext ? -by : by));
  }

  private resize(wanted: number | undefined): void {
    const percent = wanted === undefined ? undefined : clamp(wanted, LEAST_PERCENT, MOST_PERCENT).toFixed(2);
    this.parentElement?.style.setProperty(`--${this.name}-size`, percent ? `${percent}%` : null);
    if (percent) storage()?.setItem(this.storageKey, percent);
    else storage()?.removeItem(this.storageKey);
    this.announce();
  }

  private announce(): void {
    this.ariaValueNow = this.percent.toFixed(0);
  }

  private onKeyDown(event: KeyboardEvent): void {
    const direction = (this.horizontal ? ['ArrowUp', 'ArrowDown'] : ['ArrowLeft', 'ArrowRight']).indexOf(event.key);
    if (event.key === 'Enter') this.resize(undefined);
    else if (direction < 0) return;
    else this.shift(this.percent, direction ? KEY_STEP_PERCENT : -KEY_STEP_PERCENT);
    event.preventDefault();
  }

  static override styles = css`
    :host {
      flex: 0 0 8px;
      cursor: col-resize;
      touch-action: none;
      user-select: none;
      outline: none;
    }
    :host([horizontal]) {
      cursor: row-resize;
    }
    :host(:hover),
    :host(:focus-visible) {
      background: linear-gradient(var(--accent) 0 0) center / 2px 100% no-repeat;
    }
    :host([horizontal]:hover),
    :host([horizontal]:focus-visible) {
      background-size: 100% 2px;
    }
  `;
}

/** A browser may deny it to a frame inside another site's page, as a notebook's is. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
