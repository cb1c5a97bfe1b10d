import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { countOf, eventCount, formatTime, inKeptSteps } from '../lib/format';
import { baseStyles } from '../styles/shared';
import { statusOf } from '../widgets/verdict-badge';
import type { Report, ReportedRun } from './data';
import './reported-run';

// Paper gets the layout of the screen, scaled down, because charts and editors are not laid out again for it.
const WIDTH_PX = 1180;
const PAPER_ZOOM = 0.595; // Just over 38/64, since Chromium rounds the scale of a printed canvas down to 64ths.

/** Every run, one below the other. */
@customElement('tfdbg-report-page')
export class ReportPage extends LitElement {
  @property({ attribute: false }) report!: Report;
  @property({ attribute: false }) isDark = false;

  override render() {
    const { runs, written_by } = this.report;
    return html`<main>
      ${runs.length > 1 ? this.renderContents() : nothing} ${runs.map((run) => this.renderRun(run))}
      <footer class="muted">
        ${this.describeOmissions()} Written by tensorboard_plugin_tfdbg ${written_by}. For the timeline, the graph and
        other events, ask the sender for a <code>tfdbg pack</code>.
      </footer>
    </main>`;
  }

  private renderContents() {
    const goTo = (position: number) => this.renderRoot.querySelectorAll('article')[position]?.scrollIntoView();
    return html`<nav aria-label="Runs">
      ${this.report.runs.map(
        ({ summary: { run } }, position) =>
          html`<button @click=${() => goTo(position)}>
            <tfdbg-verdict-badge .status=${statusOf(run)}></tfdbg-verdict-badge>${run.title}
          </button>`,
      )}
    </nav>`;
  }

  private renderRun(reported: ReportedRun) {
    const { run, diagnosis } = reported.summary;
    // On the screen, the list leads to these.
    const others = diagnosis?.findings.filter(({ harmful }) => harmful).slice(1) ?? [];
    // A title that is not the name has the start in it.
    const recorded = run.title === run.name ? `Recorded ${formatTime(run.start_time)} · ` : '';
    return html`<article aria-label="Run ${run.title}">
      <header>
        <strong>${run.title}</strong>
        <tfdbg-verdict-badge .status=${statusOf(run)}></tfdbg-verdict-badge>
        <span class="muted">${recorded}${countOf(eventCount(run), 'event')}${inKeptSteps(run)}</span>
      </header>
      <tfdbg-reported-run
        .reported=${reported}
        .hasSource=${this.report.has_source}
        .isDark=${this.isDark}
      ></tfdbg-reported-run>
      ${others.map(
        (finding) =>
          html`<tfdbg-reported-run class="printed" .reported=${reported} .only=${finding}></tfdbg-reported-run>`,
      )}
    </article>`;
  }

  private describeOmissions(): string {
    const { has_source, has_values, is_anonymous } = this.report;
    const remarks = [
      has_source ? '' : 'Source text was left out.',
      has_values ? '' : 'Tensor values were left out, and magnitudes are rounded to powers of two.',
      is_anonymous ? 'The names of hosts and users, and home folders, were replaced.' : '',
    ];
    return remarks.filter(Boolean).join(' ');
  }

  static override styles = [
    baseStyles,
    css`
      main {
        display: flex;
        flex-direction: column;
        gap: 28px;
        max-width: ${WIDTH_PX}px;
        margin: auto;
        padding: 20px 16px;
      }
      header,
      nav {
        display: flex;
        flex-wrap: wrap;
        align-items: center;
        gap: 6px 12px;
        overflow-wrap: anywhere;
      }
      header {
        margin: 0 2px 10px;
        break-after: avoid;
      }
      header strong {
        font-size: 18px;
      }
      header .muted {
        margin-left: auto;
      }
      nav button {
        display: flex;
        gap: 8px;
        padding: 4px 10px;
        border: 1px solid var(--border);
        border-radius: 6px;
        background: var(--surface);
      }
      nav button:hover {
        background: var(--hover);
      }
      footer {
        font-size: 12px;
      }
      .printed {
        display: none;
      }
      @media print {
        main {
          width: ${WIDTH_PX}px;
          zoom: ${PAPER_ZOOM};
          print-color-adjust: exact;
        }
        .printed {
          display: block;
          margin-top: 8px;
          break-inside: avoid;
        }
      }
    `,
  ];
}
