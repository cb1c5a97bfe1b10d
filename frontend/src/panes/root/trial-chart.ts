import { css, html, LitElement, nothing, svg } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Losses, Trial } from '../../api/types';
import { formatCount } from '../../lib/format';
import { formatValue } from '../../lib/range';
import { baseStyles } from '../../styles/shared';

const [WIDTH, HEIGHT, LEFT, BOTTOM, PAD] = [230, 78, 62, 14, 5];
const LABEL_DIGITS = 3; // More do not fit beside a sign and an exponent.
const FAILED_DASHES = ['4 3', '1 3', '8 3'];

interface Curve {
  name: string;
  values: (number | null)[];
  color: string;
  dashes?: string;
}

/** The loss of each trial beside that of the failing run. A cross marks a step whose loss was not finite. */
@customElement('tfdbg-trial-chart')
export class TrialChart extends LitElement {
  @property({ attribute: false }) failing!: Losses;
  @property({ attribute: false }) trials: Trial[] = [];

  private get curves(): Curve[] {
    const trials = this.trials.map(({ condition, losses, cured }, i) => ({
      name: condition,
      values: losses.values,
      color: cured ? 'var(--good)' : 'var(--muted)',
      dashes: cured && i === this.trials.findIndex((one) => one.cured) ? undefined : FAILED_DASHES[i % 3],
    }));
    return [{ name: 'as it ran', values: this.failing.values, color: 'var(--bad)' }, ...trials];
  }

  override render() {
    const { curves } = this;
    const losses = curves.flatMap(({ values }) => values.filter((value) => value !== null));
    const length = Math.max(...curves.map(({ values }) => values.length));
    if (length < 2 || !losses.length) return nothing;
    const [low, high] = [Math.min(...losses), Math.max(...losses)];
    // Like a logarithm for large losses, but a loss may be 0 or negative.
    const span = Math.asinh(high) - Math.asinh(low) || 1;
    const x = (step: number) => LEFT + (step / (length - 1)) * (WIDTH - LEFT - PAD);
    const y = (loss: number | null) =>
      PAD + (loss === null ? 0 : (Math.asinh(high) - Math.asinh(loss)) / span) * (HEIGHT - BOTTOM - 2 * PAD);
    const first = this.failing.first_step;
    return html`<figure aria-label="The loss in each trial">
      <svg width=${WIDTH} height=${HEIGHT} aria-hidden="true">
        <path class="axes" d="M${LEFT - PAD} 0V${HEIGHT - BOTTOM}H${WIDTH}" />
        <text x=${LEFT - 8} y="10" text-anchor="end">${formatValue(high, LABEL_DIGITS)}</text>
        <text x=${LEFT - 8} y=${HEIGHT - BOTTOM} text-anchor="end">${formatValue(low, LABEL_DIGITS)}</text>
        <text x=${LEFT - PAD} y=${HEIGHT - 2}>step ${formatCount(first)}</text>
        <text x=${WIDTH} y=${HEIGHT - 2} text-anchor="end">${formatCount(first + length - 1)}</text>
        ${curves.map(({ values, color, dashes }) => {
          const points = values.flatMap((loss, step) => (loss === null ? [] : `${x(step)},${y(loss)}`));
          const cross = values.at(-1) === null ? `M${x(values.length - 1) - 3} ${PAD - 3}l6 6m0 -6l-6 6` : '';
          return svg`<g stroke=${color}>
            <polyline points=${points.join(' ')} stroke-dasharray=${dashes ?? 'none'} /><path d=${cross} />
          </g>`;
        })}
      </svg>
      <ul>
        ${curves.map(
          ({ name, color, dashes }) =>
            html`<li>
              <svg width="16" height="8" aria-hidden="true">
                <path d="M0 4h16" stroke=${color} stroke-dasharray=${dashes ?? 'none'} />
              </svg>
              ${name}
            </li>`,
        )}
      </ul>
    </figure>`;
  }

  static override styles = [
    baseStyles,
    css`
      figure {
        width: ${WIDTH}px;
        margin: 0;
        color: var(--muted);
        font-size: 11px;
      }
      svg {
        fill: none;
        stroke-width: 1.6;
      }
      text {
        fill: currentColor;
      }
      .axes {
        stroke: var(--border);
      }
      ul {
        display: flex;
        flex-wrap: wrap;
        gap: 0 10px;
        margin: 0;
        padding: 0;
        line-height: 15px;
        list-style: none;
      }
    `,
  ];
}
