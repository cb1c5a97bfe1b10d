import { HighlightStyle, LRLanguage, syntaxHighlighting } from '@codemirror/language';
import { Compartment, EditorState, RangeSet, type Extension, type Text } from '@codemirror/state';
import { Decoration, EditorView, gutterLineClass, GutterMarker, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { parser } from '@lezer/python';
import { css, LitElement, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { LineMark } from '../../api/types';
import { healthGutter } from './health-gutter';

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--syntax-keyword)' },
  { tag: tags.string, color: 'var(--syntax-string)' },
  { tag: tags.number, color: 'var(--syntax-number)' },
  {
    tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className), tags.meta],
    color: 'var(--syntax-definition)',
  },
  { tag: tags.comment, color: 'var(--muted)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    fontFamily: 'var(--mono)',
    lineHeight: '20px',
    scrollbarWidth: 'thin',
    scrollbarColor: 'var(--finite) transparent',
  },
  // Only the marked line wraps: it must be readable in full, and wrapped Python is hard to read.
  '.cm-content': { flex: '1 1 0', minWidth: '0' },
  '.cm-line': { paddingLeft: '4px' },
  '.cm-line.current-line': {
    paddingLeft: 'calc(var(--hanging-indent) + 4px)',
    textIndent: 'calc(-1 * var(--hanging-indent))',
    whiteSpace: 'pre-wrap',
    overflowWrap: 'anywhere',
  },
  '.cm-gutters': { border: 'none', background: 'var(--surface)', color: 'var(--muted)' },
  '.cm-lineNumbers .cm-gutterElement': { padding: '0 2px 0 10px', cursor: 'pointer' },
  '.current-line': { background: 'var(--selected)' },
  '.picked-line': { boxShadow: 'inset 0 1px var(--accent), inset 0 -1px var(--accent)' },
  '.cm-lineNumbers .cm-gutterElement.current-line': {
    color: 'var(--accent-text)',
    fontWeight: '700',
    boxShadow: 'inset 3px 0 var(--accent)',
  },
});

// CodeMirror's own scrolling also moves the page, which in a short window would hide the verdict.
const centreWithinPane = EditorView.scrollHandler.of((view, { head }, { y }) => {
  const { top, height } = view.lineBlockAt(head);
  const { scrollTop, clientHeight } = view.scrollDOM;
  const isInSight = top >= scrollTop && top + height <= scrollTop + clientHeight;
  if (y === 'center' || !isInSight) view.scrollDOM.scrollTop = top + (height - clientHeight) / 2;
  return true;
});

const readOnlyPython: Extension = [
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.contentAttributes.of({ 'aria-label': 'Source code', tabindex: '0' }),

  centreWithinPane,
  lineNumbers(),
  LRLanguage.define({ parser }),
  syntaxHighlighting(highlighting),
  theme,
];

const MAX_HANGING_CH = 24;

/** The wrapped rest of the line hangs deeper than its start, so that it does not read as another statement. */
function lineMark(text: string): Decoration {
  const style = `--hanging-indent: ${Math.min(text.search(/\S|$/) + 2, MAX_HANGING_CH)}ch`;
  return Decoration.line({ class: 'current-line', attributes: { 'aria-current': 'location', style } });
}

const gutterMark = new (class extends GutterMarker {
  override elementClass = 'current-line';
})();

function startOfLine(text: Text, line: number | null): number | undefined {
  return line !== null && line >= 1 && line <= text.lines ? text.line(line).from : undefined;
}

const pickedMark = Decoration.line({ class: 'picked-line' });

/** Read-only Python, with the line of the selected op marked. A line that made ops can be picked. */
@customElement('tfdbg-source-editor')
export class SourceEditor extends LitElement {
  @property({ attribute: false }) lines: string[] = [];
  /** From 1. */
  @property({ attribute: false }) line: number | null = null;
  @property({ attribute: false }) picked: number | null = null;
  @property({ attribute: false }) marks: LineMark[] = [];
  @property({ attribute: false }) onPick: (line: number) => void = () => undefined;

  /** Whether the mouse gave it the focus. */
  @property({ type: Boolean, reflect: true }) clicked = false;

  private readonly decorations = new Compartment();
  private readonly health = healthGutter();
  private view?: EditorView;

  constructor() {
    super();
    this.addEventListener('pointerdown', () => (this.clicked = true));
    this.addEventListener('keyup', () => (this.clicked = false));
    this.addEventListener('click', (event) => this.onClick(event));
    this.addEventListener('keydown', (event) => this.onKeyDown(event));
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.view?.destroy();
    this.view = undefined;
  }

  override updated(changed: PropertyValues<this>): void {
    if (this.view && [...changed.keys()].every((key) => key === 'onPick' || key === 'clicked')) return;
    const view = (this.view ??= new EditorView({ parent: this.renderRoot }));
    if (changed.has('lines')) {
      const extensions = [readOnlyPython, this.health.extension, this.decorations.of([])];
      const state = EditorState.create({ doc: this.lines.join('\n'), extensions });
      this.health.show(state.doc, []);
      view.setState(state);
    }
    const { doc } = view.state;
    const [start, picked] = [startOfLine(doc, this.line), startOfLine(doc, this.picked)];
    this.health.show(doc, this.marks);
    const effects = [
      this.decorations.reconfigure([
        start === undefined
          ? []
          : [
              EditorView.decorations.of(Decoration.set(lineMark(doc.lineAt(start).text).range(start))),
              gutterLineClass.of(RangeSet.of(gutterMark.range(start))),
            ],
        picked === undefined ? [] : EditorView.decorations.of(Decoration.set(pickedMark.range(picked))),
      ]),
    ];
    if (changed.has('lines') || changed.has('line'))
      effects.push(EditorView.scrollIntoView(start ?? 0, { y: 'center' }));
    else if (changed.has('picked') && picked !== undefined) effects.push(EditorView.scrollIntoView(picked));
    view.dispatch({ effects });
  }

  private onClick({ clientY }: MouseEvent): void {
    const { view } = this;
    // A drag selects text to copy.
    if (!view?.state.selection.main.empty) return;
    const { number } = view.state.doc.lineAt(view.lineBlockAtHeight(clientY - view.documentTop).from);
    if (this.marks.some(({ line }) => line === number)) this.onPick(number);
  }

  /** Up and down go through the lines that made ops. */
  private onKeyDown(event: KeyboardEvent): void {
    const from = this.picked ?? this.line ?? 0;
    const lines = this.marks.map(({ line }) => line);
    const targets: Record<string, number | undefined> = {
      ArrowUp: lines.findLast((line) => line < from),
      ArrowDown: lines.find((line) => line > from),
      Enter: lines.find((line) => line === from),
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    this.onPick(target);
  }

  static override styles = css`
    :host {
      position: relative;
      display: block;
    }
    /* The browser takes the text for a field, which shows its focus after a click too. */
    :host(:focus-within:not([clicked]))::after {
      content: '';
      position: absolute;
      z-index: 300;
      inset: 0;
      border: 2px solid var(--accent);
      pointer-events: none;
    }
  `;
}
