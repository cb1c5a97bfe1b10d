import { html, type TemplateResult } from 'lit';

// What to record with when a view cannot be filled.

export const FOR_HEALTH: TemplateResult = html`Run the program with <code>tfdbg run</code>, or dump with
  <code>tensor_debug_mode="FULL_HEALTH"</code>.`;

export const FOR_SIZES: TemplateResult = html`<code>tfdbg run</code> and <code>tfdbg.record</code> keep the size of
  every tensor in every step.`;

export const FOR_VALUES: TemplateResult = html`<code>tfdbg run --guard</code> keeps the values at the origin of a fault,
  with the batch and the weights. Dumping with <code>tensor_debug_mode="FULL_TENSOR"</code> keeps them all.`;
