import { clamp } from '../lib/clamp';

/**
 * A keydown listener that moves the focus among the buttons inside its element.
 * With `activate`, the selection follows the focus.
 */
export function arrowKeys({ activate = false, horizontal = false } = {}): (event: KeyboardEvent) => void {
  const [back, forward] = horizontal ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown'];
  const moves: Record<string, number> = { [back]: -1, [forward]: 1, Home: -Infinity, End: Infinity };
  return (event) => {
    const move = moves[event.key];
    if (move === undefined || event.altKey || event.metaKey) return;
    const buttons = [...(event.currentTarget as Element).querySelectorAll('button')].filter((button) =>
      button.checkVisibility(),
    );
    const from = buttons.indexOf(event.target as HTMLButtonElement);
    if (from < 0) return;
    event.preventDefault();
    const next = buttons[clamp(from + move, 0, buttons.length - 1)];
    next?.focus();
    if (activate) next?.click();
  };
}
