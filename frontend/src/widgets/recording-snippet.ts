import { mdiCheck, mdiContentCopy } from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { copyText } from '../lib/clipboard';
import { recordingCode, type Way } from '../lib/recording-code';
import { baseStyles } from '../styles/shared';
import { iconButton } from './icon';

const COPIED_MS = 2000;

/** The command, or the Python, that records a run into this folder. */
@customElement('tfdbg-recording-snippet')
export class RecordingSnippet extends LitElement {
  @property({ attribute: false }) folder: string | null = null;
  @property() way: Way = 'command';
  /** Other code to show instead. */
  @property() text?: string;
  @state() private copied = false;

  private get code(): string {
    return this.text ?? recordingCode(this.way, this.folder);
  }

  private async copy(): Promise<void> {
    this.copied = await copyText(this.code);
    setTimeout(() => (this.copied = false), COPIED_MS);
  }

  override render() {
    const [path, label] = this.copied ? [mdiCheck, 'Copied'] : [mdiContentCopy, `Copy the ${this.way}`];
    return html`
      <pre><code>${this.code}</code></pre>
      ${iconButton(path, label, () => void this.copy())}
    `;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: flex;
        gap: 8px;
        padding: 6px 6px 6px 14px;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--inset);
      }
      pre {
        flex: 1;
        padding: 4px 0;
        white-space: pre-wrap;
        overflow-wrap: anywhere;
      }
    `,
  ];
}
