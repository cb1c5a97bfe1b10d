import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { asError } from '../../api/client';
import { fetchFile, fetchPreview, type ShareForm, type ShareOption, type ShareOrder } from '../../api/share';
import type { AccountEntry, SharePreview } from '../../api/types';
import { copyText } from '../../lib/clipboard';
import { formatCount } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles } from '../../styles/shared';
import { popup, popupStyles, raise, releaseFocus } from './popup';

export const FORMS: Record<ShareForm, { title: string; about: string }> = {
  markdown: { title: 'Copy as Markdown', about: 'The findings as text, for an issue or a chat.' },
  report: {
    title: 'Download a report',
    about: 'One HTML file with the findings and their evidence. It opens offline.',
  },
  pack: { title: 'Download a pack', about: 'A small logdir in one zip file. TensorBoard and tfdbg open it as it is.' },
};
const LABELS: Record<ShareOption, string> = {
  no_source: 'Leave out source text',
  no_values: 'Leave out tensor values',
  anonymize: 'Anonymize hosts and users',
  with_batch: 'Include the failing batch',
};
const BLOB_LIFE_MS = 60_000; // The browser reads it after the click, perhaps after asking where to save it.

interface Answer {
  key: string;
  order: ShareOrder;
  preview?: SharePreview;
  error?: string;
}

function save(blob: Blob, name: string): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), BLOB_LIFE_MS);
}

/** The options for the open run's Markdown, report or pack, and what it will hold with them. */
@customElement('tfdbg-share-panel')
export class SharePanel extends StoreElement {
  @state() private form?: ShareForm;
  /** They outlast the panel, so that what was private in a report is not forgotten for a pack. */
  @state() private chosen: ShareOption[] = [];
  @state() private answer?: Answer;
  /** Counts the times that a preview was asked for afresh. A run that grows does not move the one that is read. */
  @state() private attempt = 0;
  @state() private isSaving = false;
  @state() private notice = '';
  private isAsking = false;

  open(form: ShareForm): void {
    this.form = form;
    this.answer = undefined;
    this.notice = '';
    this.attempt++;
  }

  private close(): void {
    releaseFocus(this.renderRoot);
    this.form = undefined;
  }

  private get offered(): ShareOption[] {
    const hasBatch = this.store.diagnosis?.files.some((name) => name.endsWith('/batch.npz'));
    return [
      'no_source',
      'no_values',
      'anonymize',
      ...(this.form === 'pack' && hasBatch ? ['with_batch' as const] : []),
    ];
  }

  private isRuledOut(option: ShareOption): boolean {
    return option === 'with_batch' && this.chosen.includes('no_values');
  }

  private get wanted(): Answer | undefined {
    const { form, store } = this;
    if (!form || !store.run) return undefined;
    const options = this.offered.filter((option) => this.chosen.includes(option) && !this.isRuledOut(option));
    const order = { run: store.run.name, form, options };
    return { order, key: JSON.stringify([order, store.run.start_time, this.attempt]) };
  }

  /** The answer, unless it is to options that have changed since. */
  private get current(): Answer | undefined {
    return this.answer?.key === this.wanted?.key ? this.answer : undefined;
  }

  override render() {
    const { form, wanted, current } = this;
    if (!form || !wanted) return nothing;
    const content = html`
      <p class="muted">${FORMS[form].about}</p>
      <div class="options" role="group" aria-label="Options">
        ${this.offered.map((option) => this.renderOption(option, wanted.order.options.includes(option)))}
      </div>
      <div class="preview" role="region" aria-label="Preview" aria-busy=${!current} tabindex="0">
        ${this.renderPreview()}
      </div>
      ${this.notice ? html`<p role="alert">${this.notice}</p>` : nothing} ${this.renderFooter(form)}
    `;
    return popup(FORMS[form].title, content, () => this.close());
  }

  override updated(): void {
    if (raise(this.renderRoot, this)) this.renderRoot.querySelector('input')?.focus();
    const { wanted } = this;
    if (wanted && !this.current && !this.isAsking) void this.askFor(wanted);
  }

  private renderOption(option: ShareOption, isOn: boolean) {
    const toggle = () => {
      this.chosen = isOn ? this.chosen.filter((other) => other !== option) : [...this.chosen, option];
      this.notice = '';
    };
    return html`<label>
      <input type="checkbox" .checked=${live(isOn)} ?disabled=${this.isRuledOut(option)} @change=${toggle} />
      ${LABELS[option]}
    </label>`;
  }

  private renderPreview() {
    const { preview, error } = this.answer ?? {};
    if (error) {
      return html`<p role="alert">${error}</p>
        <button class="chip" @click=${() => this.attempt++}>Try again</button>`;
    }
    if (!preview) return html`<p class="muted">Working out what it will hold…</p>`;
    if (preview.text !== null) return html`<pre class="mono">${preview.text}</pre>`;
    return html`${this.renderEntries('It will hold', preview.held)} ${this.renderEntries('Left out', preview.left_out)}`;
  }

  private renderEntries(title: string, entries: AccountEntry[]) {
    if (!entries.length) return nothing;
    return html`<h3 class="label">${title}</h3>
      <ul aria-label=${title}>
        ${entries.map(({ text, details }) => html`<li>${text}${details.map((one) => html`<p class="muted">${one}</p>`)}</li>`)}
      </ul>`;
  }

  private renderFooter(form: ShareForm) {
    const { order, preview } = this.current ?? {};
    const act = order && preview && !this.isSaving ? () => void this.share(order, preview) : undefined;
    const file = preview && `${preview.file_name}, ${formatCount(Math.ceil(preview.size / 1000))} kB`;
    return html`<footer>
      <span class="muted">${form === 'markdown' ? nothing : file}</span>
      <button class="chip" aria-disabled=${!act} @click=${act}>
        ${form === 'markdown' ? 'Copy' : this.isSaving ? 'Downloading…' : 'Download'}
      </button>
    </footer>`;
  }

  /** One at a time, since the server makes the whole file for each. */
  private async askFor(wanted: Answer): Promise<void> {
    this.isAsking = true;
    const answer = await fetchPreview(wanted.order).then(
      (preview) => ({ ...wanted, preview }),
      (error: unknown) => ({ ...wanted, error: asError(error).message }),
    );
    this.isAsking = false;
    if (answer.key === this.wanted?.key) this.answer = answer;
    this.requestUpdate();
  }

  private share(order: ShareOrder, preview: SharePreview): Promise<void> {
    return preview.text === null ? this.download(order, preview) : this.copy(preview.text);
  }

  private async copy(text: string): Promise<void> {
    if (await copyText(text)) {
      this.close();
      this.store.showHint('Markdown copied.');
      return;
    }
    this.notice = 'The browser does not let this page copy. The text is selected, so copy it with the keyboard.';
    const shown = this.renderRoot.querySelector('pre');
    if (shown) getSelection()?.selectAllChildren(shown);
  }

  private async download(order: ShareOrder, preview: SharePreview): Promise<void> {
    const { attempt } = this;
    this.isSaving = true;
    try {
      save(await fetchFile(order, preview), preview.file_name);
      if (attempt === this.attempt) this.close();
      this.store.showHint(`${preview.file_name} is being saved.`);
    } catch (error) {
      this.notice = `Nothing was downloaded. ${asError(error).message}`;
      if (!this.form) this.store.showHint(this.notice);
      this.attempt++;
    }
    this.isSaving = false;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    popupStyles,
    css`
      .options {
        display: grid;
        grid-template-columns: repeat(auto-fit, minmax(210px, 1fr));
        gap: 6px 12px;
      }
      label {
        display: flex;
        align-items: center;
        gap: 8px;
      }
      label:has(:disabled) {
        color: var(--muted);
      }
      input {
        height: auto;
        margin: 0;
        outline-offset: 2px;
        accent-color: var(--accent-text);
      }
      .preview {
        flex: 0 1 340px;
        min-height: 80px;
        overflow: auto;
        padding: 10px 12px;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--inset);
      }
      .preview[aria-busy='true'] :is(pre, h3, ul) {
        opacity: 0.5;
      }
      .preview .chip {
        margin-top: 8px;
      }
      pre {
        white-space: pre-wrap;
      }
      ul {
        padding-left: 16px;
        list-style: disc;
      }
      li {
        margin-top: 3px;
      }
      ul + h3 {
        margin-top: 12px;
      }
      footer {
        display: flex;
        align-items: center;
        justify-content: space-between;
        gap: 16px;
      }
      footer .chip {
        flex: none;
        height: 32px;
        padding: 0 16px;
        border-color: var(--accent);
        background: var(--selected);
        font-size: 13px;
        font-weight: 500;
      }
      footer .chip[aria-disabled='true'] {
        opacity: 0.5;
        cursor: default;
      }
    `,
  ];
}
