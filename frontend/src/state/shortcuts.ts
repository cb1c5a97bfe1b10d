import { VIEWS } from './place';
import type { Command, Store } from './store';

export interface Shortcut {
  keys: string[];
  label: string;
  /** Missing for keys that belong to one pane, and are only listed here. */
  run?: (store: Store, position: number) => void;
}

function commands(...names: Command[]): Shortcut['run'] {
  return (store, position) => store.command(names[position]);
}

export const SHORTCUTS: Record<string, Shortcut[]> = {
  Anywhere: [
    { keys: ['n', 'p'], label: 'Next and previous alert', run: (store, position) => store.stepAlert(position === 0) },
    {
      keys: ['o'],
      label: 'Back to the origin',
      run: (store) => store.selectFinding(store.finding?.harmful ? store.finding : (store.firstHarm ?? store.finding)),
    },
    {
      keys: ['g'],
      label: 'Go to a step',
      run: (store) => {
        if (!store.hasTimeline) store.showView('events');
        store.command('go-to-step');
      },
    },
    {
      keys: ['[', ']'],
      label: 'The same tensor a step earlier and later',
      run: (store, position) => store.stepThroughTime(position ? 1 : -1),
    },
    {
      keys: ['/'],
      label: 'Filter the events',
      run: (store) => {
        store.showView('events');
        store.command('search');
      },
    },
    {
      keys: VIEWS.map((_, position) => String(position + 1)),
      label: 'Path, Events, Graph, Health, Tensor, Alerts',
      run: (store, position) => store.showView(VIEWS[position] ?? 'path'),
    },
    { keys: ['m'], label: 'Give the view all the room, or give it back', run: (store) => store.toggleEnlarged() },
    { keys: ['r'], label: 'Choose a run', run: commands('pick-run') },
    { keys: ['c'], label: 'Copy a link to this place', run: commands('copy-link') },
    { keys: ['?'], label: 'This list', run: commands('help') },
  ],
  Timeline: [
    { keys: ['w', 's'], label: 'Zoom in and out', run: commands('zoom-in', 'zoom-out') },
    { keys: ['a', 'd'], label: 'Pan', run: commands('pan-left', 'pan-right') },
    { keys: ['f'], label: 'Show the selected step', run: (store) => store.frameSelection() },
    { keys: ['0'], label: 'Show the whole run, and follow it', run: commands('zoom-all') },
  ],
  'In a pane': [
    { keys: ['←', '↑', '↓', '→'], label: 'Move through events, nodes, layers, steps, elements or lines' },
    { keys: ['Home', 'End'], label: 'First and last' },
    { keys: ['Shift', '↑', '↓'], label: 'In the graph, show more inputs and consumers' },
    { keys: ['Tab'], label: 'Next control. Arrow keys move a divider between panes.' },
  ],
};

export function runShortcut(store: Store, event: KeyboardEvent): void {
  const [target] = event.composedPath();
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  // Some keyboards need AltGr, which reports itself as Control and Alt, for "[" and "]".
  const isModified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
  if (isTyping || isModified || event.defaultPrevented) return;
  for (const { keys, run } of Object.values(SHORTCUTS).flat()) {
    if (!run || !keys.includes(event.key)) continue;
    event.preventDefault();
    run(store, keys.indexOf(event.key));
  }
}
