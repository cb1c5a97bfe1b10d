import type { Diagnosis, Symptom } from '../api/types';
import { formatCount } from './format';
import { capitalized } from './position';

// As in render/wording.py.
const KINDS: Record<Symptom['kind'], string> = {
  silent_overflow: 'silent overflow',
  loss_scale_collapse: 'loss scale collapse',
  gradient_underflow: 'gradient underflow',
  dead_units: 'dead units',
  saturated_units: 'saturated units',
  no_gradient: 'missing gradient',
  vanishing_gradient: 'vanishing gradient',
  spike: 'loss spike',
  growth: 'growth toward overflow',
};

export function symptomTitle({ kind }: Symptom): string {
  return capitalized(KINDS[kind]);
}

/** Such as "from step 40". */
export function symptomOnset({ kind, step }: Symptom): string {
  return step === null ? '' : `${kind === 'spike' ? 'at' : 'from'} step ${formatCount(step)}`;
}

/** Such as 'Dead units in layer "dense", from step 40'. */
export function symptomHeading(symptom: Symptom): string {
  const onset = symptomOnset(symptom);
  return `${symptomTitle(symptom)}${symptom.layer ? ` in layer "${symptom.layer}"` : ''}${onset && `, ${onset}`}`;
}

/** Names a symptom in a way that survives the growth of its run, which its position does not. */
export function symptomKey({ kind, model, layer, line }: Symptom): string {
  return [kind, model, layer, line].join('.');
}

/** Beside a NaN, it is of no interest. */
export function describeUnchecked({ unchecked_symptoms: kinds, verdict }: Diagnosis): string {
  return kinds.length && verdict !== 'harmful' ? `Not looked for: ${kinds.map((kind) => KINDS[kind]).join(', ')}.` : '';
}

/** Symptoms of growth tell them too, but a pack of an earlier release has none. */
export function untoldWarnings({ symptoms, warnings }: Diagnosis): string[] {
  return symptoms.some(({ kind }) => kind === 'growth') ? [] : warnings;
}
