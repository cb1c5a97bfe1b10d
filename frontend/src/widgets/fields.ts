import { html, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';

export function valueOf({ target }: Event): string {
  return (target as HTMLInputElement | HTMLSelectElement).value;
}

/** A filter that is typed. `name` is its class too. */
export function textField(
  name: string,
  label: string,
  placeholder: string,
  value: string,
  onInput: (value: string) => void,
): TemplateResult {
  return html`<input
    class="${name} ${value ? 'is-set' : ''}"
    type="search"
    spellcheck="false"
    aria-label=${label}
    title=${label}
    placeholder=${placeholder}
    .value=${live(value)}
    @input=${(event: Event) => onInput(valueOf(event))}
  />`;
}

/** A filter that is chosen, from pairs of a value and its title. A value from the address is offered too. */
export function choiceField(
  label: string,
  any: string,
  options: string[][],
  value: string,
  onChange: (value: string) => void,
): TemplateResult {
  const all = [['', any], ...options];
  if (!all.some(([known]) => known === value)) all.push([value, value]);
  return html`<select
    class=${value ? 'is-set' : ''}
    aria-label=${label}
    @change=${(event: Event) => onChange(valueOf(event))}
  >
    ${all.map(([each = '', title]) => html`<option value=${each} .selected=${live(each === value)}>${title}</option>`)}
  </select>`;
}
