import { mdiAlert, mdiCallSplit } from '@mdi/js';
import { css, html, type TemplateResult } from 'lit';
import { icon } from '../../widgets/icon';
import { NAMES_PX, type Columns } from './columns';

export const PIN_ICONS = { symptom: mdiAlert, difference: mdiCallSplit };

/** Marks where a symptom began, or where two runs part. */
export interface Pin {
  kind: keyof typeof PIN_ICONS;
  label: string;
  step: number | null;
  row: number | undefined;
  pick: () => void;
}

export function renderPin({ kind, label, step, pick }: Pin, columns: Columns, y: number): TemplateResult {
  const x = NAMES_PX + columns.middleOf(columns.nearest(step ?? 0));
  // The keyboard reaches the same through the list of symptoms.
  return html`<span
    class="pin"
    role="img"
    aria-label=${label}
    title=${label}
    style="left: ${x}px; top: ${y}px"
    @click=${pick}
    >${icon(PIN_ICONS[kind])}</span
  >`;
}

export const pinStyles = css`
  .pin {
    position: absolute;
    z-index: 1;
    display: grid;
    place-items: center;
    width: 18px;
    height: 18px;
    border: 1px solid currentcolor;
    border-radius: 50%;
    background: var(--surface);
    color: var(--caution);
    translate: -50% -50%;
    cursor: pointer;
  }
  .pin .icon {
    width: 12px;
    height: 12px;
  }
`;
