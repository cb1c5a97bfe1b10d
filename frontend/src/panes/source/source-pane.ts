import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { api, RefusedError, type SourceFile } from '../../api/client';
import { formatLocation } from '../../lib/format';
import { Resource } from '../../state/resource';
import { StoreElement } from '../../state/store-element';
import { baseStyles, paneStyles } from '../../styles/shared';
import { tail } from '../../widgets/text';

/** The text of the chosen frame's file, as the dump recorded it. */
@customElement('tfdbg-source-pane')
export class SourcePane extends StoreElement {
  @state() private editorFailed = false;
  private readonly file = new Resource(
    api.sourceFile,
    () => this.requestUpdate(),
    (file: SourceFile) => file.lines.length > 0,
  );

  override firstUpdated(): void {
    // The editor outweighs the rest of the page, and the verdict should not wait for it.
    import(/* webpackChunkName: "source-editor" */ './source-editor').catch(() => (this.editorFailed = true));
  }

  override willUpdate(): void {
    const { run, frame, freshness } = this.store;
    const index = frame?.file_index ?? null;
    this.file.want(run && index !== null ? { run: run.name, index } : undefined, freshness);
  }

  override render() {
    const { frame } = this.store;
    return html`
      <header>
        <h2 class="clip">${(frame && formatLocation(frame)) ?? 'Source'}</h2>
        ${frame?.file ? tail(frame.file, 'path muted') : nothing}
      </header>
      ${this.renderText()}
    `;
  }

  private renderText() {
    const { detail, frame } = this.store;
    const { current, error } = this.file;
    if (!detail) return message('Select an event to see the code that made it.');
    if (!frame) return message('This op has no recorded stack, so there is no source to show.');
    if (this.editorFailed) return message('The source viewer could not be loaded. Reload the page to try again.');
    if (current?.lines.length) {
      return html`<tfdbg-source-editor .lines=${current.lines} .line=${frame.line}></tfdbg-source-editor>`;
    }
    if (current || frame.file_index === null || error instanceof RefusedError) {
      const why =
        ' TensorFlow keeps only the files that it can open while the program runs. tfdbg.record also keeps notebook cells.';
      return message(`The text of this file was not recorded.${this.store.run?.windowed ? '' : why}`);
    }
    return error ? message(error.message) : nothing;
  }

  static override styles = [
    baseStyles,
    paneStyles,
    css`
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

function message(text: string) {
  return html`<p class="message">${text}</p>`;
}
