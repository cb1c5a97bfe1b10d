import { mdiArrowCollapse, mdiArrowExpand } from '@mdi/js';
import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { eventCount } from '../lib/format';
import { VIEWS, type View } from '../state/place';
import { StoreElement } from '../state/store-element';
import { baseStyles, paneStyles, tabStyles } from '../styles/shared';
import { iconButton } from '../widgets/icon';
import { tabList } from '../widgets/tabs';
import './alerts/alert-table';
import './events/events-view';
import './events/finding-path';
import './graph/graph-view';
import './health/health-view';
import './tensor/tensor-view';

const PANELS: Record<View, [title: string, panel: TemplateResult]> = {
  path: ['Path', html`<tfdbg-finding-path></tfdbg-finding-path>`],
  events: ['Events', html`<tfdbg-events-view></tfdbg-events-view>`],
  graph: ['Graph', html`<tfdbg-graph-view></tfdbg-graph-view>`],
  health: ['Health', html`<tfdbg-health-view></tfdbg-health-view>`],
  tensor: ['Tensor', html`<tfdbg-tensor-view></tfdbg-tensor-view>`],
  alerts: ['Alerts', html`<tfdbg-alert-table></tfdbg-alert-table>`],
};

/** The views of the selection. Only the open one exists, so the others cost nothing. */
@customElement('tfdbg-view-tabs')
export class ViewTabs extends StoreElement {
  override render() {
    const { store } = this;
    const all = eventCount(store.run) ? VIEWS : (['health'] as const);
    const views = all.filter((view) => view !== 'path' || store.finding?.path.length);
    const [path, label] = store.isEnlarged
      ? [mdiArrowCollapse, 'Show all panes']
      : [mdiArrowExpand, 'Enlarge this view'];
    return html`
      <header>
        ${tabList(
          'Views',
          views.map((view) => [view, PANELS[view][0]]),
          store.view,
          (view) => store.showView(view),
        )}
        ${iconButton(path, label, () => store.toggleEnlarged())}
      </header>
      <div id="panel" role="tabpanel" aria-labelledby=${store.view}>${PANELS[store.view][1]}</div>
    `;
  }

  static override styles = [baseStyles, paneStyles, tabStyles];
}
