import { mdiChevronRight } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import type { StackFrame } from '../../api/types';
import { countOf, formatLocation, shownPath } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, rowStyles, viewStyles } from '../../styles/shared';
import { arrowKeys } from '../../widgets/arrow-keys';
import { icon } from '../../widgets/icon';
import { tail } from '../../widgets/text';

/** The stack that made the selected op, innermost first, with the library's frames folded. */
@customElement('tfdbg-stack-list')
export class StackList extends StoreElement {
  /** There are dozens, which every selection would otherwise draw unseen. */
  @state() private isUnfolded?: boolean;
  private shownRef?: string;
  /** Asking the element would force a layout. */
  private isScrolled = false;

  override render() {
    const { detail } = this.store;
    const frames = [...(detail?.stack.entries() ?? [])];
    const own = frames.filter(([, frame]) => frame.user);
    const library = frames.filter(([, frame]) => !frame.user);
    // Until the user decides, they are open if one of them is shown.
    const isOpen = this.isUnfolded ?? library.some(([position]) => position === this.store.framePosition);
    return html`
      ${
        frames.length
          ? html`<div class="body" @scroll=${() => (this.isScrolled = true)} @keydown=${arrowKeys({ activate: true })}>
              <ol aria-label="Your frames">
                ${own.map(([position, frame]) => this.renderFrame(frame, position))}
              </ol>
              ${
                library.length
                  ? html`<details ?open=${isOpen}>
                      <summary class="row" @click=${(event: Event) => this.toggle(event, isOpen)}>
                        ${icon(mdiChevronRight)} ${countOf(library.length, 'library frame')}
                      </summary>
                      <ol aria-label="Library frames">
                        ${isOpen ? library.map(([position, frame]) => this.renderFrame(frame, position)) : nothing}
                      </ol>
                    </details>`
                  : nothing
              }
            </div>`
          : html`<p class="message">${detail ? 'The recording holds no stack for this op.' : nothing}</p>`
      }
    `;
  }

  override updated(): void {
    const ref = this.store.detail?.event.ref;
    if (ref !== this.shownRef && this.isScrolled) this.renderRoot.querySelector('.body')?.scrollTo(0, 0);
    this.shownRef = ref;
  }

  private toggle(event: Event, wasOpen: boolean): void {
    event.preventDefault();
    this.isUnfolded = !wasOpen;
  }

  private renderFrame(frame: StackFrame, position: number) {
    return html`<li>
      <button
        class="row"
        aria-current=${position === this.store.framePosition}
        title=${shownPath(frame) || nothing}
        @click=${() => this.store.selectFrame(position)}
      >
        <strong class="clip">${frame.function ?? 'Frame not recorded'}</strong>
        <code class="muted clip">${frame.code?.trim()}</code>
        ${tail(formatLocation(frame) ?? '', 'mono muted')}
      </button>
    </li>`;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    rowStyles,
    css`
      .body {
        overflow: auto;
      }
      li .row {
        gap: 12px;
      }
      code {
        flex: 1 1 0;
      }
      details strong {
        font-weight: 400;
      }
      @container (width < 480px) {
        code {
          visibility: hidden;
        }
      }
    `,
  ];
}
