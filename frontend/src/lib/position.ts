import type { Finding } from '../api/types';
import { formatCount, formatSteps } from './format';

type Position = Pick<
  Finding,
  'step' | 'last_step' | 'training_step' | 'stage' | 'model' | 'epoch' | 'batch' | 'iteration'
>;

/** Such as "step 12, in validation". Older packs know only `step`. */
export function formatMoment({ step, training_step, stage }: Position): string {
  const shown = training_step ?? step;
  return joined([shown !== null && `step ${formatCount(shown)}`, stage && stage !== 'training' && `in ${stage}`]);
}

/** Such as "step 12, validation". Its own count of steps is never shown, since that is another clock. */
export function formatEventMoment({ training_step, stage }: Pick<Position, 'training_step' | 'stage'>): string {
  const step = training_step !== null && `step ${formatCount(training_step)}`;
  return joined([step, stage !== 'training' && stage]);
}

/** With the last step too, where the finding's own steps are the run's. */
export function formatSpan(position: Position): string {
  const { step, training_step, stage } = position;
  const isOneClock = (training_step ?? step) === step && (stage ?? 'training') === 'training';
  return isOneClock ? (formatSteps(position) ?? '') : formatMoment(position);
}

/** Such as 'model "gan", epoch 7, batch 4'. */
export function formatPlace({ stage, model, epoch, batch }: Position): string {
  const kind = stage && stage !== 'training' ? `${stage} ` : '';
  return joined([
    model !== null && `model "${model}"`,
    epoch !== null && `epoch ${formatCount(epoch)}`,
    batch !== null && `${kind}batch ${formatCount(batch)}`,
  ]);
}

export function formatPlaceAndIteration(finding: Finding): string {
  const { iteration, loop_iteration } = finding;
  return joined([
    formatPlace(finding),
    iteration !== null && `optimizer iteration ${formatCount(iteration)}`,
    loop_iteration !== null && `iteration ${formatCount(loop_iteration)} of its loop`,
  ]);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function joined(parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join(', ');
}
