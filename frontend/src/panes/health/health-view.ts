import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import { api } from '../../api/client';
import type { Spot, TrainingEntry } from '../../api/types';
import { symptomHeading } from '../../lib/symptoms';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { arrowKeys } from '../../widgets/arrow-keys';
import { valueOf } from '../../widgets/fields';
import './history-view';
import type { Pin } from './pins';
import './training-view';

type Measure = Spot['measure'] | 'history';
/** Something to mark, in whichever measure is shown. */
type Landmark = Omit<Pin, 'row' | 'step'> & { spot: Spot; isOpen: boolean };

const TITLES: Record<Measure, [title: string, meaning: string]> = {
  activation: ['Activations', 'The largest output of each layer'],
  gradient: ['Gradients', 'The largest gradient of each weight, without the loss scale'],
  weight: ['Weights', 'The size of each weight'],
  update: ['Updates', 'How much one step changes each weight, against the weight’s own size'],
  history: ['History', 'The selected tensor across the steps, and how much every part of the program has grown'],
};

/** Chooses what to show across the steps: a measure of a training, or the history of the selected tensor. */
@customElement('tfdbg-health-view')
export class HealthView extends StoreElement {
  private readonly outline = this.resource(api.trainings);

  override willUpdate(): void {
    this.ask(this.outline, this.store.run?.trainings ? {} : undefined);
  }

  private get landmarks(): Landmark[] {
    const { store } = this;
    const symptoms = (store.diagnosis?.symptoms ?? []).flatMap((symptom, i): Landmark[] => {
      const spot = this.outline.latest?.symptoms[i];
      const pick = () => store.selectSymptom(symptom);
      return spot
        ? [{ kind: 'symptom', label: symptomHeading(symptom), pick, spot, isOpen: symptom === store.symptom }]
        : [];
    });
    const spot = store.compared?.spot;
    const pick = () => store.compareWith(store.against?.name);
    return spot
      ? [...symptoms, { kind: 'difference', label: 'The runs part here', pick, spot, isOpen: true }]
      : symptoms;
  }

  override render() {
    const { store, landmarks } = this;
    const { latest: outline, error } = this.outline;
    if (error) return html`<p class="message">${error.message}</p>`;
    if (store.run?.trainings && !outline) return html`<div aria-busy="true"></div>`;
    const open = landmarks.findLast(({ isOpen }) => isOpen);
    const wanted = Number(store.setting('training') ?? open?.spot.training);
    const training = outline?.trainings[wanted] ? wanted : 0;
    const entry = outline?.trainings[training];
    if (!outline || !entry) return html`<tfdbg-history-view></tfdbg-history-view>`;

    const measures: Measure[] = [...entry.measures, ...(store.detail || store.selectedRef ? ['history' as const] : [])];
    // A NaN is followed op by op, which only the history does.
    const usual = open?.spot.measure ?? (store.firstHarm && !store.against ? 'history' : undefined);
    const measure = [store.setting('measure'), usual, ...measures].find((each) =>
      measures.includes(each as Measure),
    ) as Measure | undefined;
    const own = landmarks.filter(({ spot }) => spot.training === training);
    const pins = own.map(({ spot, ...pin }): Pin => ({ ...pin, step: spot.step, row: spot.rows[measure ?? ''] }));
    return html`
      <div class="bar">
        ${this.renderSwitch(measures, measure)}<span class="spacer"></span>
        ${outline.trainings.length > 1 && measure !== 'history' ? this.renderPicker(outline.trainings, training) : nothing}
      </div>
      ${
        measure === 'history'
          ? html`<tfdbg-history-view></tfdbg-history-view>`
          : keyed(
              training,
              html`<tfdbg-training-view
                .training=${training}
                .measure=${measure ?? 'activation'}
                .pins=${pins}
                .opening=${open && store.isAtOpening ? pins[own.indexOf(open)] : undefined}
              ></tfdbg-training-view>`,
            )
      }
    `;
  }

  private renderSwitch(measures: Measure[], shown: Measure | undefined) {
    return html`<div role="radiogroup" aria-label="Measure" @keydown=${arrowKeys({ activate: true, horizontal: true })}>
      ${measures.map(
        (measure) =>
          html`<button
            class="chip"
            role="radio"
            aria-checked=${measure === shown}
            tabindex=${measure === shown ? 0 : -1}
            title=${TITLES[measure][1]}
            @click=${() => measure === shown || this.store.amend({ measure, row: undefined })}
          >
            ${TITLES[measure][0]}
          </button>`,
      )}
    </div>`;
  }

  private renderPicker(trainings: TrainingEntry[], shown: number) {
    return html`<select
      aria-label="Training"
      @change=${(event: Event) => this.store.amend({ training: valueOf(event), row: undefined })}
    >
      ${trainings.map(({ title }, i) => html`<option value=${i} .selected=${i === shown}>${title}</option>`)}
    </select>`;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    css`
      :host {
        container-type: inline-size;
      }
      tfdbg-history-view,
      tfdbg-training-view {
        flex: 1 1 auto;
      }
      [role='radiogroup'] {
        display: flex;
      }
      .chip {
        padding: 0 10px;
      }
      .chip:not(:first-child) {
        margin-left: -1px;
        border-start-start-radius: 0;
        border-end-start-radius: 0;
      }
      .chip:not(:last-child) {
        border-start-end-radius: 0;
        border-end-end-radius: 0;
      }
      .chip[aria-checked='true'] {
        z-index: 1;
        border-color: var(--accent);
        background: var(--selected);
      }
      select {
        max-width: 200px;
      }
    `,
  ];
}
