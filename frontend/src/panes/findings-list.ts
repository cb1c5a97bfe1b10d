import { mdiAlert, mdiChevronRight } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Finding, Growth, Symptom } from '../api/types';
import { countOf, findingTitle, formatCount, formatLocation, inKeptSteps, soFar } from '../lib/format';
import { formatPlace, formatSpan } from '../lib/position';
import { formatValue } from '../lib/range';
import { symptomOnset, symptomTitle } from '../lib/symptoms';
import type { Store } from '../state/store';
import { StoreElement } from '../state/store-element';
import { baseStyles, paneStyles, rowStyles } from '../styles/shared';
import { arrowKeys } from '../widgets/arrow-keys';
import { icon } from '../widgets/icon';
import { prose, tail } from '../widgets/text';

const UNFOLDED_VARIABLES = 12;

/** The notes of an unknown verdict are its whole story, so the banner tells them instead. */
function sideNotes({ diagnosis, finding, symptom, overview }: Store): string[] {
  const inBanner = diagnosis?.verdict === 'unknown' && !finding && !symptom;
  return [...(inBanner ? [] : (diagnosis?.notes ?? [])), ...(overview?.notes ?? [])];
}

export function hasFindingsOrNotes(store: Store): boolean {
  const { findings = [], symptoms = [] } = store.diagnosis ?? {};
  return findings.length + symptoms.length > 0 || sideNotes(store).length > 0;
}

/** Every origin of NaN or Inf in the run, its symptoms, and what limits the verdict. */
@customElement('tfdbg-findings-list')
export class FindingsList extends StoreElement {
  override render() {
    const { diagnosis, diagnosedRun, finding } = this.store;
    const harmful = diagnosis?.findings.filter((each) => each.harmful) ?? [];
    const harmless = diagnosis?.findings.filter((each) => !each.harmful) ?? [];
    const notes = sideNotes(this.store);
    const symptoms = diagnosis?.symptoms ?? [];
    const isTheStory = diagnosis?.verdict === 'harmless' && diagnosedRun?.state === 'ready' && !symptoms.length;
    const count =
      symptoms.length && !harmful.length
        ? countOf(symptoms.length, 'symptom')
        : `${formatCount(harmful.length)} harmful`;
    // A symptom may be the very harm that one of them did.
    const others = symptoms.length
      ? `${formatCount(harmless.length)} that reached no result`
      : countOf(harmless.length, 'harmless finding');
    return html`
      <header>
        <h2>Findings</h2>
        ${
          diagnosedRun && (harmful.length || symptoms.length || diagnosis?.verdict !== 'unknown')
            ? html`<span class="muted">${count}${soFar(diagnosedRun)}</span>`
            : nothing
        }
      </header>
      <div class="body" @keydown=${arrowKeys({ activate: true })}>
        <ul aria-label="Harmful findings">
          ${harmful.map((each) => this.renderFinding(each))}
        </ul>
        ${symptoms.length && harmful.length ? html`<h3 class="row muted">Symptoms before the NaN</h3>` : nothing}
        ${
          symptoms.length
            ? html`<ul aria-label="Symptoms">
                ${symptoms.map((each) => this.renderSymptom(each))}
              </ul>`
            : nothing
        }
        ${
          harmless.length
            ? html`<details ?open=${isTheStory || finding?.harmful === false}>
                <summary class="row">${icon(mdiChevronRight)} ${others}</summary>
                <ul aria-label="Harmless findings">
                  ${harmless.map((each) => this.renderFinding(each))}
                </ul>
              </details>`
            : nothing
        }
        ${finding?.growth ? renderGrowth(finding.growth, finding) : nothing}
        ${renderFiles(this.store.diagnosis?.files ?? [])}
        ${
          notes.length
            ? html`<section aria-labelledby="notes">
                <h3 id="notes" class="muted">Notes</h3>
                ${notes.map((note) => html`<p>${prose(note)}</p>`)}
              </section>`
            : nothing
        }
        ${finding?.variables.length ? renderVariables(finding) : nothing}
      </div>
    `;
  }

  private renderSymptom(symptom: Symptom) {
    const { store } = this;
    const location = formatLocation(symptom);
    return html`<li>
      <button
        class="row finding"
        aria-current=${symptom === store.symptom && !store.against}
        @click=${() => store.selectSymptom(symptom)}
      >
        <span class="line symptom">${icon(mdiAlert)}<strong>${symptomTitle(symptom)}</strong></span>
        ${symptom.layer ? tail(symptom.layer) : nothing}
        <span class="line wraps muted">
          ${location ? tail(location, 'mono') : nothing}<span>${symptomOnset(symptom)}</span>
        </span>
        <span class="reason printed">${prose(symptom.explanation)} ${prose(symptom.suggestion)}</span>
      </button>
    </li>`;
  }

  private renderFinding(finding: Finding) {
    const location = formatLocation(finding);
    const steps = formatSpan(finding);
    const place = formatPlace(finding);
    return html`<li>
      <button
        class="row finding"
        aria-current=${finding === this.store.finding && !this.store.symptom && !this.store.against}
        @click=${() => this.store.selectFinding(finding)}
      >
        <span class="line">
          <strong class="clip">${findingTitle(finding)}</strong>
          ${finding.certain ? nothing : html`<span class="tag">not certain</span>`}
          <span class="count muted" title="It happened ${countOf(finding.count, 'time')}${inKeptSteps(this.store.run)}"
            >×${formatCount(finding.count)}</span
          >
        </span>
        <span class="cause">${finding.cause.replaceAll('_', ' ')}${finding.worker && `, on ${finding.worker}`}</span>
        <span class="line wraps muted">
          ${location ? tail(location, 'mono') : nothing} ${steps ? html`<span>${steps}</span>` : nothing}
        </span>
        ${place ? html`<span class="reason muted">${place}</span>` : nothing}
        ${finding.harmful ? nothing : html`<span class="reason muted">${prose(finding.consequence)}</span>`}
      </button>
    </li>`;
  }

  static override styles = [
    baseStyles,
    paneStyles,
    rowStyles,
    css`
      .finding {
        flex-direction: column;
        align-items: stretch;
        gap: 1px;
        padding: 8px 12px;
      }
      li {
        border-bottom: 1px solid var(--border);
      }
      .line {
        display: flex;
        align-items: baseline;
        gap: 0 8px;
      }
      .wraps {
        flex-wrap: wrap;
        justify-content: space-between;
        font-size: 12px;
      }
      .symptom {
        align-items: center;
        gap: 4px;
      }
      .symptom .icon {
        color: var(--caution);
      }
      /* On a screen, a click brings it into the banner. */
      @media screen {
        .printed {
          display: none;
        }
      }
      .count {
        margin-left: auto;
      }
      .cause::first-letter {
        text-transform: uppercase;
      }
      .reason {
        margin-top: 3px;
        font-size: 12px;
        overflow-wrap: anywhere;
      }
      summary.row {
        min-height: 34px;
      }
      section summary.row {
        min-height: 28px;
        padding: 0;
      }
      h3 {
        font-weight: 500;
      }
      dl {
        display: grid;
        grid-template-columns: auto minmax(0, 1fr);
        gap: 2px 10px;
        margin: 0;
      }
      dt {
        color: var(--muted);
      }
      dd {
        margin: 0;
      }
      .variables {
        display: flex;
        flex-wrap: wrap;
        gap: 4px;
      }
      .variables li {
        display: flex;
        max-width: 100%;
        padding: 1px 6px;
        border: 0;
        border-radius: 4px;
        background: var(--inset);
      }
      section {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 6px;
        padding: 12px;
        font-size: 12px;
        overflow-wrap: anywhere;
      }
    `,
  ];
}

function renderFiles(files: string[]) {
  if (!files.length) return nothing;
  return html`<section aria-labelledby="files">
    <h3 id="files" class="muted">Saved by the guard, in the run’s folder</h3>
    ${files.map((file) => html`<p class="mono">${file}</p>`)}
  </section>`;
}

function renderGrowth(growth: Growth, finding: Finding) {
  // Older packs know only `step`.
  const step = finding.training_step === null ? growth.step : growth.training_step;
  const { tensor, file, magnitude_before, magnitude_after } = growth;
  const location = formatLocation(growth);
  return html`<section aria-labelledby="growth">
    <h3 id="growth" class="muted">Where the growth began</h3>
    <dl>
      <dt>In</dt>
      <dd>${tensor}</dd>
      ${
        location && !tensor.endsWith(location)
          ? html`<dt>Line</dt>
              <dd class="mono" title=${file ?? ''}>${location}</dd>`
          : nothing
      }
      ${
        step === null
          ? nothing
          : html`<dt>Step</dt>
              <dd>${formatCount(step)}</dd>`
      }
      <dt>Size</dt>
      <dd title="Its largest absolute value in that step, and in the last step before the overflow">
        ${formatValue(magnitude_before, 3)} → ${formatValue(magnitude_after, 3)}
      </dd>
    </dl>
  </section>`;
}

function renderVariables(finding: Finding) {
  const names = finding.variables;
  const list = (some: string[]) =>
    html`<ul class="variables">
      ${some.map((name) => html`<li>${tail(name, 'mono')}</li>`)}
    </ul>`;
  const rest = names.slice(UNFOLDED_VARIABLES);
  return html`<section aria-label="Spoiled variables">
    <h3 class="muted">${findingTitle(finding)} spoiled ${countOf(names.length, 'variable')}</h3>
    ${list(names.slice(0, UNFOLDED_VARIABLES))}
    ${
      rest.length
        ? html`<details>
            <summary class="row">${icon(mdiChevronRight)} ${formatCount(rest.length)} more</summary>
            ${list(rest)}
          </details>`
        : nothing
    }
  </section>`;
}
