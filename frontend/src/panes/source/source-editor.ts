import { HighlightStyle, LRLanguage, syntaxHighlighting } from '@codemirror/language';
import { Compartment, EditorState, RangeSet, type Extension, type Text } from '@codemirror/state';
import { Decoration, EditorView, gutterLineClass, GutterMarker, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { parser } from '@lezer/python';
import { css, LitElement, type PropertyValues } from 'lit';
import { customElement, property } from 'lit/decorators.js';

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
  '&:has(:focus-visible)': { outline: '2px solid var(--accent)', outlineOffset: '-2px' },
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
  '.cm-lineNumbers .cm-gutterElement': { padding: '0 10px 0 12px' },
  '.current-line': { background: 'var(--selected)' },
  '.cm-gutterElement.current-line': {
    color: 'var(--accent-text)',
    fontWeight: '700',
    boxShadow: 'inset 3px 0 var(--accent)',
  },
});

// CodeMirror's own scrolling also moves the page, which in a short window would hide the verdict.
const centreWithinPane = EditorView.scrollHandler.of((view, { head }) => {
  const { top, height } = view.lineBlockAt(head);
  view.scrollDOM.scrollTop = top + (height - view.scrollDOM.clientHeight) / 2;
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

/** Read-only Python with one marked line. */
@customElement('tfdbg-source-editor')
export class SourceEditor extends LitElement {
  @property({ attribute: false }) lines: string[] = [];
  /** From 1. */
  @property({ attribute: false }) line: number | null = null;

  private readonly marks = new Compartment();
  private view?: EditorView;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.view?.destroy();
    this.view = undefined;
  }

  override updated(changed: PropertyValues<this>): void {
    const view = (this.view ??= new EditorView({ parent: this.renderRoot }));
    if (changed.has('lines')) {
      view.setState(
        EditorState.create({ doc: this.lines.join('\n'), extensions: [readOnlyPython, this.marks.of([])] }),
      );
    }
    const start = startOfLine(view.state.doc, this.line);
    if (start === undefined) {
      view.dispatch({ effects: this.marks.reconfigure([]) });
      return;
    }
    view.dispatch({
      effects: [
        this.marks.reconfigure([
          EditorView.decorations.of(Decoration.set(lineMark(view.state.doc.lineAt(start).text).range(start))),
          gutterLineClass.of(RangeSet.of(gutterMark.range(start))),
        ]),
        EditorView.scrollIntoView(start, { y: 'center' }),
      ],
    });
  }

  static override styles = css`
    :host {
      display: block;
    }
  `;
}
