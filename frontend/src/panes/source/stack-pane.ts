import { html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { formatLocation } from '../../lib/format';
import type { SourceLine } from '../../state/store';
import { StoreElement } from '../../state/store-element';
import { baseStyles, paneStyles, tabStyles } from '../../styles/shared';
import { tabList } from '../../widgets/tabs';
import './line-ops';
import './stack-list';

type Tab = 'stack' | 'line';

/** Links the source both ways: from the op to its lines, and from a line to its ops. */
@customElement('tfdbg-stack-pane')
export class StackPane extends StoreElement {
  @state() private tab: Tab = 'stack';
  private picked?: SourceLine;

  private get line(): SourceLine | undefined {
    const { file_index: fileIndex = null, file = null, cell = null, line = null } = this.store.frame ?? {};
    return (
      this.store.pickedLine ??
      (fileIndex !== null && file !== null && line ? { fileIndex, file, cell, line } : undefined)
    );
  }

  override willUpdate(): void {
    const { pickedLine } = this.store;
    if (pickedLine && pickedLine !== this.picked) this.tab = 'line';
    this.picked = pickedLine;
  }

  override render() {
    const { line } = this;
    const tab = line ? this.tab : 'stack';
    const titles: [Tab, string][] = [['stack', 'Stack']];
    if (line) titles.push(['line', `Ops of ${formatLocation(line) ?? ''}`]);
    return html`
      <header>${tabList('Stack or line', titles, tab, (chosen) => (this.tab = chosen))}</header>
      <div id="panel" role="tabpanel" aria-labelledby=${tab}>
        ${tab === 'stack' ? html`<tfdbg-stack-list></tfdbg-stack-list>` : nothing}
        ${tab === 'line' && line ? html`<tfdbg-line-ops .place=${line}></tfdbg-line-ops>` : nothing}
      </div>
    `;
  }

  static override styles = [baseStyles, paneStyles, tabStyles];
}
