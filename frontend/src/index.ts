import { readPlace, watchPlace, writePlace } from './host/address';
import { watchDarkMode } from './host/dark-mode';
import { borrowFonts } from './host/fonts';
import { watchKeys } from './host/keys';
import { watchReloadButton } from './host/reload';
import { isVisible, watchVisibility } from './host/visibility';
import { DebuggerPage } from './panes/debugger-page';
import { Poller } from './state/poller';
import { runShortcut } from './state/shortcuts';
import { Store } from './state/store';
import { applyTheme } from './styles/theme';

/** TensorBoard calls this once, inside the plugin's frame. */
export function render(): void {
  const store = new Store(readPlace(), writePlace);
  const poller = new Poller(store, isVisible);
  store.refresh = () => poller.pollNow({ refresh: true });

  borrowFonts();
  watchDarkMode((dark) => {
    applyTheme(dark);
    store.redraw();
  });
  watchPlace((place) => store.goTo(place));
  watchReloadButton(store.refresh);
  watchKeys((event) => runShortcut(store, event));
  watchVisibility(() => poller.pollNow());

  document.documentElement.lang = 'en';
  document.title = 'NaN Debugger';
  const page = new DebuggerPage();
  page.store = store;
  document.body.append(page);
  poller.pollNow();
}
