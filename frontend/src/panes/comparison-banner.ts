import { mdiCallSplit, mdiChevronRight, mdiEqual, mdiHelpCircle, mdiTimerSand } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Comparison, Difference, LoneOps, Side, SourceChange, Trend } from '../api/types';
import { baseName, countOf, formatCount, formatLocation } from '../lib/format';
import { capitalized } from '../lib/position';
import { formatValue } from '../lib/range';
import { StoreElement } from '../state/store-element';
import { bannerStyles } from '../styles/banner';
import { baseStyles } from '../styles/shared';
import { icon } from '../widgets/icon';
import { prose, tail } from '../widgets/text';

/** Where the open run parts from the one that it is compared with. */
@customElement('tfdbg-comparison-banner')
export class ComparisonBanner extends StoreElement {
  override render() {
    const { compared, comparisonError, run, against } = this.store;
    const comparison = compared?.comparison;
    // The sentences call them A and B.
    const titles: [string, string] = [`A (${against?.title ?? ''})`, `B (${run?.title ?? ''})`];
    const same = comparison?.same ?? null;
    const waiting = !comparison && !comparisonError;
    const path = waiting ? mdiTimerSand : same === null ? mdiHelpCircle : same ? mdiEqual : mdiCallSplit;
    return html`<section
      aria-label="Comparison"
      aria-busy=${waiting}
      style="--status: var(--${same === false ? 'caution' : 'muted'})"
    >
      ${icon(path)}
      <div class="story">
        <h1 aria-live="polite">${prose(comparison?.summary ?? comparisonError?.message ?? 'Comparing the runs…')}</h1>
        ${comparison?.first ? this.renderDifference(comparison.first, titles) : nothing}
        ${comparison?.later ? html`<p>${describeLater(comparison.later)}</p>` : nothing}
        ${comparison?.notes.length ? html`<p class="fineness muted">${prose(comparison.notes.join(' '))}</p>` : nothing}
      </div>
      ${comparison && renderChanges(comparison, titles)}
    </section>`;
  }

  private renderDifference(first: Difference, [other, own]: [string, string]) {
    const { store } = this;
    const location = formatLocation(first);
    const show = () => store.compareWith(store.against?.name);
    return html`
      <p>${prose(first.explanation)}</p>
      <p class="where muted">
        ${location ? html`<button class="location mono" title=${first.file ?? ''} @click=${show}>${location}</button>` : nothing}
        <strong>${first.op_type}</strong>${tail(first.variable ?? first.layer ?? '')}
        <span class="tag">${own}: ${describeSide(first.b)}</span>
        <span class="tag other">${other}: ${describeSide(first.a)}</span>
      </p>
    `;
  }

  static override styles = [
    baseStyles,
    bannerStyles,
    css`
      .where {
        flex-wrap: wrap;
        row-gap: 4px;
      }
      .tag {
        color: var(--text);
      }
      .tag.other {
        color: var(--other-run);
      }
      h2.label {
        letter-spacing: 0;
        text-transform: none;
      }
      .fineness,
      .fix {
        font-size: 12px;
      }
      .fix {
        gap: 2px;
        max-height: 184px;
        overflow: auto;
      }
      summary {
        display: flex;
        align-items: center;
        gap: 2px;
        margin-left: -4px;
      }
      details[open] > summary .icon {
        rotate: 90deg;
      }
      details > :not(summary) {
        margin: 2px 0 4px 14px;
      }
      .diff > * {
        display: block;
        padding: 0 6px 0 20px;
        text-decoration: none;
        text-indent: -14px;
        white-space: pre-wrap;
      }
      del {
        background: color-mix(in srgb, var(--bad) 12%, var(--surface));
      }
      ins {
        background: color-mix(in srgb, var(--good) 16%, var(--surface));
      }
    `,
  ];
}

function describeLater(later: Difference) {
  const where = [later.step !== null && `in step ${formatCount(later.step)}`, formatLocation(later)]
    .filter(Boolean)
    .join(', at ');
  return html`<strong>Later${where && `, ${where}`}:</strong> ${prose(later.explanation)}`;
}

function describeSide({ magnitude, finite, dtype }: Side): string {
  const value = finite ? (magnitude === null ? 'not measured' : formatValue(magnitude)) : 'NaN or Inf';
  return dtype ? `${value} in ${dtype}` : value;
}

function renderChanges({ sources, only_in_a, only_in_b, trends }: Comparison, [other, own]: [string, string]) {
  const parts = [
    ...sources.map(renderSource),
    renderLoneOps(only_in_b, own),
    renderLoneOps(only_in_a, other),
    trends.length
      ? fold(
          'How they went on',
          html`<ul>
            ${trends.map((trend) => renderTrend(trend, other))}
          </ul>`,
        )
      : nothing,
  ];
  if (parts.every((part) => part === nothing)) return nothing;
  return html`<div class="fix" role="group" tabindex="0" aria-labelledby="changes">
    <h2 id="changes" class="label">From ${other} to ${own}</h2>
    ${parts}
  </div>`;
}

function fold(title: string, content: unknown, isOpen = false) {
  return html`<details ?open=${isOpen}>
    <summary>${icon(mdiChevronRight)}${title}</summary>
    ${content}
  </details>`;
}

/** The source pane has the lines around a change. */
function renderSource({ file_b, diff }: SourceChange) {
  const lines = diff.map((line) =>
    line.startsWith('-') ? html`<del>${line}</del>` : line.startsWith('+') ? html`<ins>${line}</ins>` : nothing,
  );
  return fold(`Changes in ${baseName(file_b)}`, html`<div class="diff mono">${lines}</div>`, true);
}

function renderLoneOps(ops: LoneOps[], run: string) {
  if (!ops.length) return nothing;
  const total = ops.reduce((sum, { count }) => sum + count, 0);
  const items = ops.map(
    (each) =>
      html`<li>
        ${each.op_type} ×${formatCount(each.count)} <span class="mono muted">${formatLocation(each)}</span>
      </li>`,
  );
  return fold(
    `${countOf(total, 'op')} only in ${run}`,
    html`<ul>
      ${items}
    </ul>`,
  );
}

function renderTrend({ subject, a, b, step }: Trend, other: string) {
  const course = (ends: (number | null)[]) =>
    ends.map((end) => (end === null ? 'NaN or Inf' : formatValue(end, 3))).join(' → ');
  const apart = step === null ? '' : `, far apart from step ${formatCount(step)}`;
  return html`<li>${capitalized(subject)}: ${course(b)}, and in ${other} ${course(a)}${apart}</li>`;
}
