import { mdiClose } from '@mdi/js';
import { css, html, type TemplateResult } from 'lit';
import { iconButton } from '../../widgets/icon';

/** A card below the Share button. It is not modal, so the page stays in use while a file is made. */
export function popup(title: string, content: unknown, onClose: () => void): TemplateResult {
  return html`<div
    popover
    role="dialog"
    aria-labelledby="title"
    @beforetoggle=${({ newState }: ToggleEvent) => newState === 'closed' && onClose()}
  >
    <div class="heading">
      <h2 id="title">${title}</h2>
      ${iconButton(mdiClose, 'Close', onClose)}
    </div>
    ${content}
  </div>`;
}

/** Shows the popup in `root`, if it has just been rendered. */
export function raise(root: ParentNode, anchor: Element): boolean {
  const card = root.querySelector<HTMLElement>('[popover]:not(:popover-open)');
  card?.style.setProperty('--top', `${anchor.getBoundingClientRect().bottom + 4}px`);
  card?.showPopover();
  return card !== null;
}

/** Call it as the popup in `root` closes. If the keyboard is in there, the Share button gets it back. */
export function releaseFocus(root: ParentNode): void {
  root
    .querySelector('[popover]:focus-within')
    ?.dispatchEvent(new Event('release-focus', { bubbles: true, composed: true }));
}

export const popupStyles = css`
  [popover]:popover-open {
    display: flex;
    flex-direction: column;
    gap: 12px;
    inset: var(--top) 12px auto auto;
    width: min(540px, 100vw - 24px);
    max-height: calc(100vh - var(--top) - 12px);
    margin: 0;
    padding: 10px 16px 16px;
    border: 1px solid var(--border);
    border-radius: 10px;
    background: var(--surface);
    color: inherit;
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
  }
  .heading {
    display: flex;
    align-items: center;
    justify-content: space-between;
    margin: 0 -8px -6px 0;
  }
  h2 {
    font-size: 16px;
    font-weight: 500;
  }
`;
