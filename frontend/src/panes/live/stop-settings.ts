import { mdiClose } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, property, query, state } from 'lit/decorators.js';
import type { BreakpointRow, Stepping, Until } from '../../api/types';
import { baseName, countOf } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles } from '../../styles/shared';
import { valueOf } from '../../widgets/fields';
import { iconButton } from '../../widgets/icon';
import { tail } from '../../widgets/text';
import { describeUntil, formatBreakpoint, parseBreakpoint, type Breakpoint, type Send } from './commands';

const KINDS: Record<Breakpoint['kind'], { title: string; example: string }> = {
  node: { title: 'Node', example: 'loss/Log' },
  regex: { title: 'Regex', example: '^gradients/' },
  line: { title: 'Source line', example: 'train.py:41' },
};

function clearValidity({ target }: Event): void {
  (target as HTMLInputElement).setCustomValidity('');
}

function refuse(field: HTMLInputElement, reason: string): void {
  field.setCustomValidity(reason);
  field.reportValidity();
}

/** Breakpoints, and the threshold to run to. */
@customElement('tfdbg-stop-settings')
export class StopSettings extends StoreElement {
  @property({ attribute: false }) stepping!: Stepping;
  @property({ attribute: false }) send!: Send;
  @state() private kind: Breakpoint['kind'] = 'node';
  @query('#where') private where!: HTMLInputElement;
  @query('#threshold') private threshold!: HTMLInputElement;
  @query('#pattern') private pattern!: HTMLInputElement;

  override render() {
    const { breakpoints, until } = this.stepping;
    return html`
      <section aria-labelledby="breakpoints">
        <h2 class="label" id="breakpoints">Breakpoints</h2>
        <form @submit=${this.onAdd}>
          <select aria-label="Kind of breakpoint" @change=${this.onKind}>
            ${Object.entries(KINDS).map(([kind, { title }]) => html`<option value=${kind}>${title}</option>`)}
          </select>
          <input
            id="where"
            required
            spellcheck="false"
            aria-label="Where to break"
            placeholder=${KINDS[this.kind].example}
            @input=${clearValidity}
          />
          <button class="chip">Add</button>
          ${this.suggestions().map((each) => this.renderSuggestion(each))}
        </form>
        ${
          breakpoints.length
            ? html`<ul>
                ${breakpoints.map((row) => this.renderRow(row))}
              </ul>`
            : html`<p class="muted">A program stops just after it has computed a tensor that matches.</p>`
        }
      </section>
      <section aria-labelledby="until">
        <h2 class="label" id="until">Threshold</h2>
        <form @submit=${this.onRunUntil}>
          <input
            id="threshold"
            required
            inputmode="decimal"
            aria-label="Magnitude above"
            placeholder="1e4"
            @input=${clearValidity}
          />
          <input
            id="pattern"
            spellcheck="false"
            aria-label="Only in nodes that match"
            placeholder="Any node, or a regex"
          />
          <button class="chip">Continue until above</button>
        </form>
        ${
          until
            ? this.renderUntil(until)
            : html`<p class="muted">It stops at the first float with a larger absolute value, or with NaN or Inf.</p>`
        }
      </section>
    `;
  }

  private renderRow({ breakpoint, tensors }: BreakpointRow) {
    const text = formatBreakpoint(breakpoint);
    const remove = () => {
      this.where.focus();
      void this.send({ action: 'remove_breakpoint', breakpoint });
    };
    return html`<li>
      ${iconButton(mdiClose, `Remove the breakpoint ${text}`, remove)}
      <span class="tag">${KINDS[breakpoint.kind].title}</span>
      ${tail(text, 'mono')}
      ${tensors === null ? nothing : html`<span class="count ${tensors ? 'muted' : 'unmatched'}">${tensors ? countOf(tensors, 'tensor') : 'matches no tensor so far'}</span>`}
    </li>`;
  }

  private renderUntil(until: Until) {
    const clear = () => {
      this.threshold.focus();
      void this.send({ action: 'clear_until' });
    };
    return html`<p class="until">
      ${iconButton(mdiClose, 'Clear the condition', clear)}<span class="clip">Until ${describeUntil(until)}</span>
    </p>`;
  }

  private renderSuggestion(breakpoint: Breakpoint) {
    const text = formatBreakpoint(breakpoint);
    return html`<button
      type="button"
      class="chip suggestion"
      aria-label="Break at ${text}"
      @click=${() => this.send({ action: 'add_breakpoint', breakpoint })}
    >
      + ${tail(text, 'mono')}
    </button>`;
  }

  /** The selected op, and the line that the source shows. */
  private suggestions(): Breakpoint[] {
    const { detail, pickedLine, frame } = this.store;
    const [name, place] = [detail?.event.op_name, pickedLine ?? frame];
    const found: Breakpoint[] = name ? [{ kind: 'node', name }] : [];
    if (place?.file && place.line) found.push({ kind: 'line', file: baseName(place.file), line: place.line });
    return found;
  }

  private readonly onKind = (event: Event) => {
    this.kind = valueOf(event) as Breakpoint['kind'];
    this.where.setCustomValidity('');
  };

  private readonly onAdd = async (event: Event) => {
    event.preventDefault();
    const breakpoint = parseBreakpoint(this.kind, this.where.value);
    if (!breakpoint) refuse(this.where, `Write it like ${KINDS[this.kind].example}`);
    else if (await this.send({ action: 'add_breakpoint', breakpoint })) this.where.value = '';
  };

  private readonly onRunUntil = (event: Event) => {
    event.preventDefault();
    const threshold = Number(this.threshold.value.trim() || NaN);
    if (!Number.isFinite(threshold) || threshold < 0) refuse(this.threshold, 'Give a number of 0 or more, like 1e4');
    else void this.send({ action: 'continue', until: { threshold, pattern: this.pattern.value.trim() || null } });
  };

  static override styles = [
    baseStyles,
    controlStyles,
    css`
      :host {
        display: grid;
        grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
        gap: 32px;
      }
      section {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        align-content: start;
        gap: 6px;
      }
      form,
      li,
      .until {
        display: flex;
        align-items: center;
        gap: 6px;
      }
      form {
        flex-wrap: wrap;
      }
      ul {
        max-height: 104px;
        overflow-y: auto;
      }
      #where,
      #pattern {
        flex: 0 1 160px;
      }
      #threshold {
        width: 72px;
      }
      .suggestion {
        max-width: 200px;
        border-style: dashed;
      }
      .count {
        flex: none;
      }
      .unmatched {
        color: var(--caution);
      }
    `,
  ];
}
