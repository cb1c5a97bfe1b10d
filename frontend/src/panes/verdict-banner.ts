import { mdiHelpCircleOutline, mdiTrendingUp } from '@mdi/js';
import { css, html, nothing, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Diagnosis, Finding, Root, RunSummary, Symptom } from '../api/types';
import {
  countOf,
  findingTitle,
  formatCount,
  formatLocation,
  formatProgress,
  inKeptSteps,
  isInput,
  opName,
  soFar,
} from '../lib/format';
import { capitalized, formatMoment, formatPlaceAndIteration } from '../lib/position';
import { ROOT_LABEL, separateRoot } from '../lib/root';
import { describeUnchecked, symptomHeading, untoldWarnings } from '../lib/symptoms';
import { findingKey } from '../state/store';
import { StoreElement } from '../state/store-element';
import { bannerStyles } from '../styles/banner';
import { baseStyles } from '../styles/shared';
import { icon } from '../widgets/icon';
import '../widgets/recording-snippet';
import { prose, tail } from '../widgets/text';
import { STATUS_LOOK, type Status } from '../widgets/verdict-badge';
import './root/line-diff';
import './root/root-proof';
import './root/row-values';

const PHASE_LABEL: Record<NonNullable<Finding['phase']>, string> = {
  input: 'input data',
  forward: 'forward pass',
  backward: 'backward pass',
  update: 'weight update',
};

const BESIDE_SYMPTOMS: Record<Diagnosis['verdict'], string> = {
  harmful: '',
  harmless: 'NaN or Inf appeared, and reached no result',
  clean: 'No NaN or Inf',
  unknown: 'This recording cannot tell of NaN or Inf',
};

interface Content {
  status: Status;
  headline: unknown;
  body: unknown;
  aside?: TemplateResult;
}

function renderWarning(warning: string) {
  return html`<p class="caution" role="note">
    ${icon(mdiTrendingUp)}<span><strong>Worth watching.</strong> ${prose(warning)}</span>
  </p>`;
}

/** The answer: what happened, where, why, and what to change. */
@customElement('tfdbg-verdict-banner')
export class VerdictBanner extends StoreElement {
  private shownFinding?: string;

  override render() {
    const run = this.store.diagnosedRun ?? this.store.run;
    if (!run) return nothing;
    const { status, headline, body, aside } = this.content(run);
    const { diagnosis } = this.store;
    const unchecked = diagnosis && describeUnchecked(diagnosis);
    const { path, color } = STATUS_LOOK[status];
    return html`
      <section aria-label="Verdict" style="--status: ${color}">
        ${icon(path)}
        <div class="story">
          <h1 aria-live="polite">${headline}</h1>
          ${body} ${diagnosis && untoldWarnings(diagnosis).map(renderWarning)}
          ${unchecked ? html`<p class="unchecked muted">${unchecked}</p>` : nothing}
          ${run.state === 'reading' ? this.renderProgress(status) : nothing}
        </div>
        ${aside}
      </section>
    `;
  }

  /** It never shrinks for another finding, since that would move the list that the user is clicking through. */
  override willUpdate(): void {
    const { finding } = this.store;
    const key = finding && findingKey(finding);
    if (key !== this.shownFinding && this.store.view === 'alerts')
      this.style.minHeight = `${this.getBoundingClientRect().height}px`;
    else if (this.store.view !== 'alerts') this.style.minHeight = '';
    this.shownFinding = key;
  }

  private renderProgress(status: Status) {
    const { run } = this.store;
    if (!run) return nothing;
    return html`<p class="progress muted">
      <progress aria-label="Reading the run" .value=${run.progress}></progress>
      ${formatProgress(run)} read.
      ${status === 'reading' ? 'The verdict follows when all of it has been checked.' : 'The rest of the run may change this verdict.'}
    </p>`;
  }

  private content(run: RunSummary): Content {
    const { diagnosis, diagnosisError, finding, symptom } = this.store;
    if (symptom && diagnosis) return this.symptomContent(symptom, diagnosis, run);
    if (finding?.harmful) return this.harmfulContent(finding);
    if (finding && diagnosis) return this.harmlessContent(finding, diagnosis, run);
    if (diagnosis && run.state === 'ready') return this.verdictContent(diagnosis, run);
    if (diagnosisError) {
      const body = html`<p>${diagnosisError.message} Look for errors in TensorBoard’s terminal.</p>`;
      return { status: 'failed', headline: 'The diagnosis could not be loaded.', body };
    }
    return {
      status: 'reading',
      headline: run.state === 'reading' ? 'Reading the run…' : 'Loading the verdict…',
      body: nothing,
    };
  }

  private symptomContent(symptom: Symptom, { verdict }: Diagnosis, run: RunSummary): Content {
    const { firstHarm } = this.store;
    const location = formatLocation(symptom);
    const heading = `${symptomHeading(symptom)}.`;
    const whose = [symptom.model && `model "${symptom.model}"`, symptom.worker];
    const show = () => this.store.selectSymptom(symptom);
    return {
      status: firstHarm ? 'harmful' : 'symptoms',
      headline: firstHarm ? this.renderHarm(firstHarm) : heading,
      body: html`
        <p>${firstHarm && html`<strong>Before it: ${heading}</strong>`} ${prose(symptom.explanation)}</p>
        <p class="where muted">
          ${location ? html`<button class="location mono" title=${symptom.file ?? ''} @click=${show}>${location}</button>` : nothing}
          ${symptom.op_type && html`<strong>${symptom.op_type}</strong>`}
          ${whose.map((tag) => tag && html`<span class="tag">${tag}</span>`)}
          <span class="clip"
            >${firstHarm || run.state !== 'ready' ? '' : `${BESIDE_SYMPTOMS[verdict]}${soFar(run)}.`}</span
          >
        </p>
      `,
      aside: html`<div class="fix">
        <h2 class="label">What to change</h2>
        <p>${prose(symptom.suggestion)}</p>
      </div>`,
    };
  }

  private renderHarm(harm: Finding) {
    const moment = formatMoment(harm);
    return html`This run has a harmful NaN or Inf${moment && ` in ${moment}`}.
      <button class="location" @click=${() => this.store.selectFinding(harm)}>Show it</button>`;
  }

  /** The colour and the headline are always the run's, so that a harmless finding cannot stand in for its verdict. */
  private harmlessContent(finding: Finding, { verdict, symptoms: [symptom] }: Diagnosis, run: RunSummary): Content {
    const { firstHarm } = this.store;
    const explanation = prose(finding.explanation);
    if (verdict === 'harmless' && run.state === 'ready' && !symptom) {
      return { status: verdict, headline: [`Harmless${soFar(run)}: `, explanation], body: this.renderDetails(finding) };
    }
    // A symptom may be the very harm that it did.
    const outcome = symptom ? 'reached no result' : 'did no harm';
    const body = this.renderDetails(finding, html`<strong>What you have selected ${outcome}:</strong> ${explanation} `);
    if (firstHarm) return { status: 'harmful', headline: this.renderHarm(firstHarm), body };
    if (symptom) {
      const headline = html`${symptomHeading(symptom)}.
        <button class="location" @click=${() => this.store.selectSymptom(symptom)}>Show it</button>`;
      return { status: 'symptoms', headline, body };
    }
    return {
      status: run.state === 'ready' ? verdict : 'reading',
      headline: run.state === 'ready' ? 'This recording cannot tell whether the run came to harm.' : 'Reading the run…',
      body,
    };
  }

  /** The root comes first, and then the op that failed. */
  private harmfulContent(finding: Finding): Content {
    const root = separateRoot(finding);
    const moment = capitalized(formatMoment(finding));
    const failure = [
      moment && `${moment}: `,
      prose(root ? finding.explanation : (finding.root ?? finding).explanation),
    ];
    const { code, fixed_code: fixed } = finding.root ?? {};
    // It goes in whichever column has less to say.
    const proof = finding.proof ? html`<tfdbg-root-proof .finding=${finding}></tfdbg-root-proof>` : nothing;
    return {
      status: 'harmful',
      headline: root ? prose(root.explanation) : failure,
      body: root
        ? html`${this.renderRootPlace(root)}
            <p class="failure">${failure}</p>
            ${this.renderDetails(finding)}`
        : html`${this.renderDetails(finding)} ${fixed ? proof : nothing}`,
      aside: finding.suggestion
        ? html`<div class="fix">
            <h2 class="label">What to change</h2>
            <p>${prose(finding.suggestion)}</p>
            ${code && fixed ? html`<tfdbg-line-diff .removed=${code} .added=${fixed}></tfdbg-line-diff>` : nothing}
            ${root || !fixed ? proof : nothing}
          </div>`
        : undefined,
    };
  }

  private renderRootPlace(root: Root) {
    const location = formatLocation(root);
    return html`
      <p class="where muted">
        ${
          location
            ? html`<button class="location mono" title=${root.file ?? ''} @click=${() => this.showRoot(root)}>
                ${location}
              </button>`
            : nothing
        }
        <span class="tag">root: ${ROOT_LABEL[root.kind]}</span>
      </p>
      ${root.row ? html`<tfdbg-row-values .row=${root.row}></tfdbg-row-values>` : nothing}
    `;
  }

  /** The line to edit may be one that no op ran on, such as the line that sets a rate. */
  private showRoot({ ref, file, line, cell }: Root): void {
    const fileIndex = this.store.detail?.stack.find((frame) => frame.file === file)?.file_index ?? null;
    if (ref) this.store.reveal(ref);
    if (fileIndex !== null && file !== null && line !== null) this.store.pickLine({ fileIndex, file, cell, line });
  }

  private renderDetails(finding: Finding, lead: unknown = nothing) {
    const { certain, consequence, doubt } = finding;
    const location = formatLocation(finding);
    const place = capitalized(formatPlaceAndIteration(finding));
    return html`
      ${finding.element ? html`<p>${finding.element.description}</p>` : nothing}
      <p>${lead}${place && `${place}. `}${prose(consequence)}</p>
      <p class="where muted">
        ${
          location
            ? html`<button
                class="location mono"
                title=${finding.file ?? ''}
                @click=${() => this.store.selectFinding(finding)}
              >
                ${location}
              </button>`
            : nothing
        }
        <strong>${findingTitle(finding)}</strong>
        ${opName(finding) && !isInput(finding) ? tail(opName(finding)) : nothing}
        ${[finding.phase && PHASE_LABEL[finding.phase], finding.worker].map((tag) => tag && html`<span class="tag">${tag}</span>`)}
      </p>
      ${
        certain
          ? nothing
          : html`<p class="caution">
              ${icon(mdiHelpCircleOutline)}<span><strong>Not certain.</strong> ${prose(doubt ?? '')}</span>
            </p>`
      }
    `;
  }

  private verdictContent({ verdict, findings, notes }: Diagnosis, run: RunSummary): Content {
    const yet = soFar(run);
    const upTo = run.last_step === null ? '' : `, up to step ${formatCount(run.last_step)},`;
    if (verdict === 'clean') {
      const body = html`<p>
        Every value that ${run.windowed ? 'was checked' : 'this run recorded'}${upTo} is finite.
      </p>`;
      return { status: verdict, headline: `No NaN or Inf${yet}.`, body };
    }
    if (verdict === 'harmless') {
      const body = html`<p>
        ${countOf(run.alerts, 'alert')} from ${countOf(findings.length, 'origin')}${inKeptSteps(run)}, and none of those
        values reached a result, an applied gradient or a variable.
      </p>`;
      return { status: verdict, headline: `NaN or Inf appeared, but did no harm${yet}.`, body };
    }
    const body = notes.map((note) => html`<p class="note">${prose(note)}</p>`);
    if (run.paused) return { status: verdict, headline: 'There is no verdict yet.', body };
    return {
      status: verdict,
      headline: `This recording cannot tell whether ${run.alerts ? 'its NaN or Inf did harm' : 'the run went NaN'}.`,
      body,
      // A run of our own recorder is unknown for reasons that the same command would not cure.
      aside: run.windowed
        ? undefined
        : html`<div class="fix">
            <h2 class="label">To get a verdict</h2>
            <p>Run your program again like this. It needs no edit.</p>
            <tfdbg-recording-snippet .folder=${this.store.overview?.folder ?? null}></tfdbg-recording-snippet>
          </div>`,
    };
  }

  static override styles = [
    baseStyles,
    bannerStyles,
    css`
      h1 .location {
        margin-left: 4px;
        font-size: 14px;
      }
      .caution {
        display: flex;
        gap: 6px;
        margin-top: 2px;
        font-size: 13px;
      }
      .caution .icon {
        margin-top: 1px;
      }
      .caution :is(.icon, strong) {
        color: var(--caution);
      }
      .unchecked {
        font-size: 12px;
      }
      .failure {
        margin-top: 4px;
        padding-top: 6px;
        border-top: 1px solid var(--border);
        font-weight: 500;
      }
      tfdbg-recording-snippet {
        background: var(--surface);
      }
      .note {
        font-size: 14px;
        line-height: 22px;
      }
      .progress {
        display: flex;
        align-items: center;
        gap: 10px;
        font-size: 13px;
      }
      progress {
        width: 160px;
        accent-color: var(--muted);
      }
    `,
  ];
}
