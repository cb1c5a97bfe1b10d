import { RangeSet, type Extension, type Text } from '@codemirror/state';
import { EditorView, gutter, GutterMarker } from '@codemirror/view';
import type { LineMark } from '../../api/types';
import { countOf } from '../../lib/format';
import { HARMLESS, lookOf } from '../../lib/states';

class HealthMarker extends GutterMarker {
  constructor(private readonly mark: LineMark) {
    super();
  }

  override eq({ mark }: HealthMarker): boolean {
    return mark.ran === this.mark.ran && mark.worst === this.mark.worst;
  }

  /** A dot for a line whose ops ran, a ring if they did not in this step, and words for NaN and Inf. */
  override toDOM(): Node {
    const { ran, worst } = this.mark;
    const { color, label } = lookOf(worst);
    const element = document.createElement('span');
    element.className =
      worst > HARMLESS ? 'health bad' : worst ? 'health harmless' : ran ? 'health ran' : 'health idle';
    element.style.setProperty('--color', `var(--${color})`);
    element.textContent = worst > HARMLESS ? label.replace('NaN or Inf', 'bad') : worst ? '✓' : '';
    const held = worst === HARMLESS ? ', with harmless NaN or Inf' : worst ? `, with ${label}` : '';
    element.title = ran ? `${countOf(ran, 'op')} in this step${held}` : 'Its ops left no values in this step';
    return element;
  }
}

const healthGutterTheme = EditorView.theme({
  '.health-gutter': { width: '32px', cursor: 'pointer' },
  '.health-gutter .cm-gutterElement': { display: 'flex', justifyContent: 'center' },
  '.health': { boxSizing: 'border-box', color: 'var(--color)', font: '700 10px / 20px var(--sans)' },
  '.health:is(.ran, .idle)': { width: '6px', height: '6px', marginTop: '7px', borderRadius: '50%' },
  '.health.ran': { background: 'var(--positive)' },
  '.health.idle': { border: '1px solid var(--positive)' },
});

/** The health of each line's ops. */
export function healthGutter(): { extension: Extension; show: (text: Text, marks: LineMark[]) => void } {
  let markers = RangeSet.of<GutterMarker>([]);
  return {
    extension: [gutter({ class: 'health-gutter', markers: () => markers }), healthGutterTheme],
    show(text, marks) {
      const inside = marks.filter(({ line }) => line >= 1 && line <= text.lines);
      markers = RangeSet.of(inside.map((mark) => new HealthMarker(mark).range(text.line(mark.line).from)));
    },
  };
}
