import { bisectRight, ticks } from 'd3-array';
import { css, html, type TemplateResult } from 'lit';
import { formatSteps } from '../../lib/format';

export const NAMES_PX = 192;
export const SUMMARY_PX = 76;
const LABEL_SPACING_PX = 64;
const MIN_GAP_PX = 2;
const FEWEST_FOR_A_RHYTHM = 4;

export interface Steps {
  first_step: number;
  last_step: number;
}

export function describeSteps({ first_step, last_step }: Steps): string {
  return formatSteps({ step: first_step, last_step })?.replace('s', 'S') ?? '';
}

export function holds({ first_step, last_step }: Steps, step: number | null | undefined): boolean {
  return first_step <= (step ?? -1) && (step ?? -1) <= last_step;
}

export function isUneven(steps: Steps[]): boolean {
  return new Set(steps.slice(0, -1).map(({ first_step, last_step }) => last_step - first_step)).size > 1;
}

/**
 * Where each range of steps lies, from the left of the plot. `toScale`, steady growth is a straight line. Otherwise
 * every range is as wide as any other, which in a long run keeps the steps before the fault from being squeezed.
 */
export class Columns {
  readonly plotPx: number;
  private readonly lefts: number[];
  private readonly rights: number[];

  constructor(
    private readonly steps: Steps[],
    width: number,
    private readonly toScale: boolean,
  ) {
    this.plotPx = Math.max(1, width - NAMES_PX - SUMMARY_PX);
    const evenPx = this.plotPx / steps.length;
    this.lefts = steps.map(({ first_step }, i) => (toScale ? this.xOfStep(first_step) : i * evenPx));
    this.rights = steps.map(({ last_step }, i) => (toScale ? this.xOfStep(last_step + 1) : (i + 1) * evenPx));
  }

  middleOf(column: number): number {
    return ((this.lefts[column] ?? 0) + (this.rights[column] ?? 0)) / 2;
  }

  /** At least `leastPx` wide, around its middle. */
  boxOf(column: number, leastPx: number): { left: number; width: number } {
    const width = Math.max(leastPx, (this.rights[column] ?? 0) - (this.lefts[column] ?? 0));
    return { left: this.middleOf(column) - width / 2, width };
  }

  at(x: number): number | undefined {
    return x < 0 || x > this.plotPx || !this.steps.length ? undefined : bisectRight(this.lefts, x) - 1;
  }

  holding(step: number | null | undefined): number | undefined {
    const column = this.steps.findIndex((steps) => holds(steps, step));
    return column < 0 ? undefined : column;
  }

  /** The one that holds it, or else the next, or else the last. */
  nearest(step: number): number {
    const column = this.steps.findIndex(({ last_step }) => last_step >= step);
    return column < 0 ? this.steps.length - 1 : column;
  }

  /**
   * Steps in between that have no column. They must not pass for healthy ones. An op that runs in every other step,
   * as in a GAN, or after every epoch, has missed nothing.
   */
  get gaps(): { left: number; width: number; before: number }[] {
    const missing = this.steps.slice(1).map(({ first_step }, i) => first_step - (this.steps[i]?.last_step ?? 0) - 1);
    const usual = missing.length < FEWEST_FOR_A_RHYTHM ? 0 : Math.min(...missing);
    return missing.flatMap((count, i) => {
      const [left = 0, right = 0] = [this.rights[i], this.lefts[i + 1]];
      const width = Math.max(right - left, MIN_GAP_PX);
      return count > usual ? { left: (left + right - width) / 2, width, before: i + 1 } : [];
    });
  }

  get labels(): { step: number; x: number }[] {
    const count = Math.max(1, this.plotPx / LABEL_SPACING_PX / 1.4);
    const places = this.toScale ? ticks(this.first, this.last, count) : ticks(0, this.steps.length - 1, count);
    return places
      .filter(Number.isInteger)
      .map((at) =>
        this.toScale
          ? { step: at, x: this.xOfStep(at + 0.5) }
          : { step: this.steps[at]?.first_step ?? 0, x: this.middleOf(at) },
      );
  }

  private get first(): number {
    return this.steps[0]?.first_step ?? 0;
  }

  private get last(): number {
    return this.steps.at(-1)?.last_step ?? 0;
  }

  private xOfStep(step: number): number {
    return (this.plotPx * (step - this.first)) / (this.last + 1 - this.first);
  }
}

export function renderGaps(columns: Columns): TemplateResult[] {
  return columns.gaps.map(
    ({ left, width }) => html`<div class="gap" style="left: ${NAMES_PX + left}px; width: ${width}px"></div>`,
  );
}

export const gapStyles = css`
  .gap {
    position: absolute;
    inset-block: 0 var(--gap-bottom, 0);
    background: repeating-linear-gradient(135deg, var(--border) 0 1px, var(--surface) 1px 6px);
    pointer-events: none;
  }
`;
