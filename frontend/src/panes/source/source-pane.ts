import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { api, RefusedError, type SourceFile } from '../../api/client';
import type { SourceEntry, StackFrame } from '../../api/types';
import { formatLocation, shownPath } from '../../lib/format';
import { Resource } from '../../state/resource';
import { StoreElement } from '../../state/store-element';
import { baseStyles, paneStyles } from '../../styles/shared';
import '../../widgets/menu';
import type { MenuItem } from '../../widgets/menu';
import { tail } from '../../widgets/text';

const NO_MARKS: never[] = [];

/** The text of a file as the dump recorded it: that of the chosen frame, unless the user has opened another. */
@customElement('tfdbg-source-pane')
export class SourcePane extends StoreElement {
  @state() private editorFailed = false;
  /** It stays open until another frame is shown. */
  @state() private opened?: { entry: SourceEntry; frameKey: string };
  private readonly file = new Resource(
    api.sourceFile,
    () => this.requestUpdate(),
    (file: SourceFile) => file.lines.length > 0,
  );
  private readonly files = this.resource(api.files);
  private readonly marks = this.resource(api.lineMarks);

  override firstUpdated(): void {
    // The editor outweighs the rest of the page, and the verdict should not wait for it.
    import(/* webpackChunkName: "source-editor" */ './source-editor').catch(() => (this.editorFailed = true));
  }

  private get frameKey(): string {
    const { detail, framePosition, line } = this.store;
    return [detail?.event.ref, framePosition, line?.file, line?.line].join(' ');
  }

  private get shown(): Pick<StackFrame, 'file' | 'file_index' | 'cell' | 'line'> | undefined {
    const { line } = this.store;
    const ofLine = this.files.latest?.files.find(({ path }) => path === line?.file);
    const own = line && ofLine ? placeIn(ofLine, line.line) : this.store.frame;
    const entry = this.opened?.frameKey === this.frameKey ? this.opened.entry : undefined;
    return entry && entry.index !== own?.file_index ? placeIn(entry, null) : own;
  }

  override willUpdate(): void {
    const [index, ref] = [this.shown?.file_index ?? null, this.store.selectedRef];
    this.ask(this.file, index === null ? undefined : { index });
    this.ask(this.marks, index === null || ref === undefined ? undefined : { file: index, ref });
    this.ask(this.files, {});
  }

  override render() {
    const { shown } = this;
    const files = this.files.latest?.files ?? [];
    return html`
      <header>
        <tfdbg-menu label="Source files" .items=${() => files.map((entry) => this.itemOf(entry))}>
          <h2 class="clip">${(shown && formatLocation(shown)) ?? 'Source'}</h2>
        </tfdbg-menu>
        ${shown ? tail(shownPath(shown), 'path muted') : nothing}
      </header>
      ${this.renderText()}
    `;
  }

  private itemOf(entry: SourceEntry): MenuItem {
    const location = { file: entry.path, cell: entry.cell, line: null };
    const [name = '', path] = [formatLocation(location), shownPath(location)];
    return {
      text: path || name,
      group: entry.user ? 'Your files' : 'Libraries',
      isCurrent: entry.index === this.shown?.file_index,
      pick: () => (this.opened = { entry, frameKey: this.frameKey }),
      content: html`<span class="name">${name}</span>${tail(path, 'wide muted')}`,
    };
  }

  private renderText() {
    const { shown, store } = this;
    const { current, error } = this.file;
    if (!shown) {
      return message(
        store.detail
          ? 'This op has no recorded stack, so there is no source to show.'
          : `Select ${store.hasTimeline ? 'an event' : 'a cell'} to see the code that made it.`,
      );
    }
    if (this.editorFailed) return message('The source viewer could not be loaded. Reload the page to try again.');
    const { file_index: fileIndex, file, cell } = shown;
    if (current?.lines.length && fileIndex !== null && file !== null) {
      const marks = this.marks.latest;
      return html`<tfdbg-source-editor
        .lines=${current.lines}
        .line=${shown.line}
        .picked=${store.pickedLine?.fileIndex === fileIndex ? store.pickedLine.line : null}
        .marks=${marks?.file === fileIndex ? marks.marks : NO_MARKS}
        .onPick=${(line: number) => store.pickLine({ fileIndex, file, cell, line })}
      ></tfdbg-source-editor>`;
    }
    if (current || fileIndex === null || error instanceof RefusedError) {
      if (store.run?.excerpt) return message('The text of this file was not recorded, or this pack leaves it out.');
      const why =
        ' TensorFlow keeps only the files that it can open while the program runs. tfdbg.record also keeps notebook cells.';
      return message(`The text of this file was not recorded.${store.run?.windowed ? '' : why}`);
    }
    return error ? message(error.message) : nothing;
  }

  static override styles = [
    baseStyles,
    paneStyles,
    css`
      header {
        padding-left: 6px;
      }
      .path {
        flex: 1 1 0;
        font-size: 12px;
        text-align: right;
      }
      tfdbg-source-editor {
        flex: 1;
        min-height: 0;
      }
    `,
  ];
}

function placeIn({ path, index, cell }: SourceEntry, line: number | null) {
  return { file: path, file_index: index, cell, line };
}

function message(text: string) {
  return html`<p class="message">${text}</p>`;
}
