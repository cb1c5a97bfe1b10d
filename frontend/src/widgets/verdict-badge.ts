import {
  mdiAlert,
  mdiAlertCircle,
  mdiCheckCircle,
  mdiCheckCircleOutline,
  mdiCloseCircleOutline,
  mdiHelpCircle,
  mdiTimerSand,
} from '@mdi/js';
import { css, html, LitElement } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { Diagnosis, RunSummary } from '../api/types';
import { baseStyles } from '../styles/shared';
import { icon } from './icon';

export type Status = Diagnosis['verdict'] | 'symptoms' | 'reading' | 'failed';

export const STATUS_LOOK: Record<Status, { label: string; path: string; color: string }> = {
  harmful: { label: 'Harmful', path: mdiAlertCircle, color: 'var(--nan)' },
  harmless: { label: 'Harmless', path: mdiCheckCircleOutline, color: 'var(--good)' },
  clean: { label: 'Clean', path: mdiCheckCircle, color: 'var(--good)' },
  symptoms: { label: 'Symptoms', path: mdiAlert, color: 'var(--caution)' },
  unknown: { label: 'Unknown', path: mdiHelpCircle, color: 'var(--caution)' },
  reading: { label: 'Reading', path: mdiTimerSand, color: 'var(--muted)' },
  failed: { label: 'Unreadable', path: mdiCloseCircleOutline, color: 'var(--caution)' },
};

/** A run's verdict, once it is final. One with symptoms must not look well. */
export function statusOf(run: RunSummary): Status {
  if (run.state !== 'ready') return run.state;
  return run.symptoms && run.verdict !== 'harmful' ? 'symptoms' : (run.verdict ?? 'reading');
}

@customElement('tfdbg-verdict-badge')
export class VerdictBadge extends LitElement {
  @property() status: Status = 'reading';

  override render() {
    const { label, path, color } = STATUS_LOOK[this.status];
    return html`<span style="color: ${color}">${icon(path)}${label}</span>`;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        flex: none;
      }
      span {
        display: flex;
        align-items: center;
        gap: 4px;
        font-weight: 500;
      }
    `,
  ];
}
