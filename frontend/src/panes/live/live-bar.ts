import {
  mdiAccessPoint,
  mdiAlertOutline,
  mdiChevronDown,
  mdiClose,
  mdiDebugStepInto,
  mdiDebugStepOver,
  mdiFastForward,
  mdiPause,
  mdiPlay,
} from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import type { LiveStatus, ProgramStop, ReceiverStatus, Stepping } from '../../api/types';
import { readPlace } from '../../host/address';
import { countOf, formatCount, formatLocation } from '../../lib/format';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles } from '../../styles/shared';
import '../../widgets/health-pill';
import { icon, iconButton } from '../../widgets/icon';
import { tail } from '../../widgets/text';
import { describeUntil, type Command, type Send, type Stride } from './commands';
import './connect-help';
import { LiveState } from './live-state';
import './stop-settings';

type Drawer = 'help' | 'stops';

const REASONS: Record<ProgramStop['reason'], string> = {
  pause: 'Paused',
  step: 'Paused',
  breakpoint: 'Breakpoint',
  condition: 'Stopped',
};

/** The first click of a double click changes what a button does, so only those that step take the second. */
const IGNORE_SECOND_CLICK = {
  capture: true,
  handleEvent(event: MouseEvent): void {
    const button = event.composedPath().find((target) => target instanceof HTMLButtonElement);
    if (event.detail < 2 || !button || button.classList.contains('repeats')) return;
    event.preventDefault();
    event.stopPropagation();
  },
};

function describeActivity({ programs, stepping }: ReceiverStatus): string {
  const running = programs.filter(({ state }) => state === 'running');
  const goal = stepping?.until ? `, until ${describeUntil(stepping.until)}` : '';
  if (stepping?.pausing)
    return running.length ? 'Pausing at the next Session.run…' : 'The next Session.run will be held';
  if (running.length > 1) return `${running.length} programs are running${goal}`;
  if (running[0]) return `Running step ${formatCount(running[0].training_step ?? 0)}${goal}`;
  const idle = programs[0]?.state === 'cut_off' ? 'The last program was cut off' : 'No program is running';
  return stepping?.until ? `${idle}. The next stops at ${describeUntil(stepping.until)}` : idle;
}

function noticesOf({ registry, problems }: LiveStatus): { key: string; text: string }[] {
  const notices = problems.map((text) => ({ key: text, text }));
  if (!registry?.dropped) return notices;
  const text =
    `The alert table on the Graphs tab is full at ${countOf(registry.tensors, 'tensor')}, and has dropped ` +
    `${formatCount(registry.dropped)} more, such as ${registry.dropped_examples.slice(0, 2).join(' and ')}. ` +
    'Each run’s Alerts view has them all, and --tfdbg_alert_capacity makes room.';
  return [...notices, { key: 'dropped', text }];
}

/** The gRPC receiver: where it listens, and the controls that pause and step a TF1 program. */
@customElement('tfdbg-live-bar')
export class LiveBar extends StoreElement {
  @state() private drawer?: Drawer;
  @state() private dismissed: string[] = [];
  /** Of several paused programs, the one that the controls step. */
  @state() private chosenRun?: string | null;
  private readonly live = new LiveState(this);
  private readonly send: Send = (command) => {
    this.chosenRun = this.stop?.run;
    return this.live.send(command);
  };
  private knownStop?: string;
  /** A stop to show as soon as the page knows of its event. */
  private awaited?: ProgramStop;
  /** A link wins over a stop from before the page was opened. */
  private followsLink = readPlace().run !== undefined;

  private get stop(): ProgramStop | undefined {
    const stops = this.live.status?.receiver?.stepping?.stops ?? [];
    return stops.find(({ run }) => run === this.chosenRun) ?? stops[0];
  }

  override willUpdate(): void {
    const { status } = this.live;
    this.toggleAttribute('waiting', Boolean(status?.receiver) && this.store.overview?.runs.length === 0);
    this.hidden = !status?.receiver && !this.notices().length;
  }

  override updated(): void {
    const { stop, store } = this;
    const key = stop && `${stop.run}/${stop.id}`;
    if (key !== this.knownStop) {
      this.knownStop = key;
      this.awaited = this.followsLink ? undefined : stop;
      if (stop) store.refresh();
    }
    this.followsLink &&= !this.live.status;
    const { awaited } = this;
    const run = store.overview?.runs.find(({ name }) => name === awaited?.run);
    if (awaited && run && run.traces > Number(awaited.value?.ref?.slice(1) ?? -1)) {
      this.awaited = undefined;
      this.show(awaited, store.run === run && ['graph', 'health'].includes(store.view));
    }
  }

  override render() {
    const receiver = this.live.status?.receiver;
    const isWaiting = this.hasAttribute('waiting');
    return html`
      ${
        receiver
          ? html`<section
              class="card ${this.stop ? 'paused' : ''}"
              aria-label="Live session"
              @click=${IGNORE_SECOND_CLICK}
            >
              ${this.renderBar(receiver, isWaiting)} ${this.renderDrawer(receiver, isWaiting)}
            </section>`
          : nothing
      }
      ${this.notices().map(
        ({ key, text }) =>
          html`<p class="notice" role="status">
            ${icon(mdiAlertOutline)}<span>${text}</span>
            ${iconButton(mdiClose, 'Dismiss', () => (this.dismissed = [...this.dismissed, key]))}
          </p>`,
      )}
      ${
        receiver && isWaiting
          ? html`<section class="welcome">
              <h1>Waiting for a TensorFlow 1 session</h1>
              <tfdbg-connect-help .receiver=${receiver}></tfdbg-connect-help>
              <p class="muted">For a TensorFlow 2 program, use <code>tfdbg run</code> with this logdir instead.</p>
            </section>`
          : nothing
      }
    `;
  }

  private renderBar(receiver: ReceiverStatus, isWaiting: boolean) {
    const { stop } = this;
    const { stepping } = receiver;
    const address = html`${icon(mdiAccessPoint)}<span class="mono">${receiver.address}</span>`;
    return html`<div class="line">
      ${isWaiting ? html`<span class="address">${address}</span>` : this.renderOpener('help', address, 'How to connect')}
      ${stop && stepping ? this.renderStop(stop, stepping.stops) : this.renderActivity(receiver)}
      ${stepping ? this.renderControls(stepping) : nothing}
      <p class="unseen" aria-live="polite">
        ${stop ? `${REASONS[stop.reason]} in step ${stop.training_step}, at ${stop.value?.tensor ?? 'the start of Session.run'}` : nothing}
      </p>
    </div>`;
  }

  private renderActivity(receiver: ReceiverStatus) {
    const clear = () => void this.send({ action: 'clear_until' });
    return html`<div class="state">
      <span class="muted clip">${describeActivity(receiver)}</span>
      ${receiver.stepping?.until ? iconButton(mdiClose, 'Clear the condition', clear) : nothing}
    </div>`;
  }

  private renderStop(stop: ProgramStop, stops: ProgramStop[]) {
    const { value } = stop;
    const next = stops[(stops.indexOf(stop) + 1) % stops.length];
    return html`<div class="state">
      <strong>${REASONS[stop.reason]} ${value ? 'in' : 'before'} step ${formatCount(stop.training_step)}</strong>
      ${
        value
          ? html`<button class="value" title="Show this value" @click=${() => this.show(stop, false)}>
                ${tail(value.tensor, 'mono')}
              </button>
              <span class="place muted clip">${formatLocation(value)}</span>
              <tfdbg-health-pill .health=${value.health}></tfdbg-health-pill>`
          : html`<span class="muted clip">of <span class="mono">${stop.fetches.join(', ')}</span></span>`
      }
      ${
        stops.length > 1
          ? html`<button class="chip" @click=${() => (this.chosenRun = next?.run)}>
              Next of ${stops.length} paused
            </button>`
          : nothing
      }
    </div>`;
  }

  private renderControls({ pausing, breakpoints }: Stepping) {
    const { stop } = this;
    const button = (path: string, text: string, title: string, command: Command) =>
      html`<button class="chip" title=${title} @click=${() => this.send(command)}>${icon(path)}${text}</button>`;
    const stepper = (path: string, text: string, title: string, to: Stride) =>
      html`<button class="chip repeats" title=${title} aria-disabled=${!stop} @click=${() => this.step(to)}>
        ${icon(path)}${text}
      </button>`;
    const isHeld = Boolean(stop) || pausing;
    const untilBad: Command = { action: 'continue', until: { threshold: null, pattern: null } };
    const count = breakpoints.length ? ` (${breakpoints.length})` : '';
    return html`<div class="controls" role="group" aria-label="Stepping">
      ${
        isHeld
          ? button(mdiPlay, 'Continue', 'Run on to the next breakpoint', { action: 'continue' })
          : button(mdiPause, 'Pause', 'Hold the program as soon as it can be', { action: 'pause' })
      }
      ${stepper(mdiDebugStepInto, 'Next tensor', 'Compute one more watched tensor', 'tensor')}
      ${stepper(mdiDebugStepOver, 'Next run', 'Run on to the start of the next Session.run', 'session_run')}
      ${button(mdiFastForward, 'Until NaN or Inf', 'Run on to the next tensor that holds NaN or Inf', untilBad)}
      ${this.renderOpener('stops', `Breakpoints${count}`, 'Breakpoints, and a threshold to run to')}
    </div>`;
  }

  private renderOpener(drawer: Drawer, face: unknown, title: string) {
    const isOpen = this.drawer === drawer;
    const toggle = () => (this.drawer = isOpen ? undefined : drawer);
    return html`<button class="chip opener" title=${title} aria-expanded=${isOpen} @click=${toggle}>
      ${face}${icon(mdiChevronDown)}
    </button>`;
  }

  private renderDrawer(receiver: ReceiverStatus, isWaiting: boolean) {
    const { drawer } = this;
    const { refusal } = this.live;
    return html`
      ${refusal ? html`<p class="drawer refusal" role="alert">${refusal}</p>` : nothing}
      ${drawer === 'help' && !isWaiting ? html`<tfdbg-connect-help class="drawer help" .receiver=${receiver}></tfdbg-connect-help>` : nothing}
      ${
        drawer === 'stops' && receiver.stepping
          ? html`<tfdbg-stop-settings
              class="drawer"
              .stepping=${receiver.stepping}
              .send=${this.send}
            ></tfdbg-stop-settings>`
          : nothing
      }
    `;
  }

  private step(to: Stride): void {
    const { stop } = this;
    if (!stop) return;
    this.chosenRun = stop.run;
    this.live.step(to, stop.run);
  }

  private notices() {
    const { status } = this.live;
    return status ? noticesOf(status).filter(({ key }) => !this.dismissed.includes(key)) : [];
  }

  private show({ run, value }: ProgramStop, keepView: boolean): void {
    const { store } = this;
    if (run === null) return;
    if (value?.ref) store.open({ run, ref: value.ref, view: keepView ? store.view : 'tensor' });
    else if (store.run?.name !== run) store.open({ run });
  }

  static override styles = [
    baseStyles,
    controlStyles,
    css`
      :host(:not([hidden])) {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 8px;
      }
      .card {
        border: 1px solid var(--border);
        border-radius: 8px;
        background: var(--surface);
        container-type: inline-size;
      }
      .card.paused {
        border-color: var(--accent);
      }
      .line,
      .state,
      .controls,
      .address,
      .notice {
        display: flex;
        align-items: center;
        gap: 6px;
      }
      .line {
        flex-wrap: wrap;
        gap: 6px 12px;
        padding: 5px 6px;
      }
      .address {
        padding-left: 6px;
      }
      .state {
        flex: 1 1 0;
        gap: 10px;
        min-width: 0;
        white-space: nowrap;
      }
      .state > .icon-button {
        flex: none;
        margin: -4px -6px;
      }
      .value {
        display: flex;
        min-width: 40px;
        color: var(--accent-text);
        text-decoration: underline;
      }
      .place {
        flex: none;
        max-width: 160px;
      }
      tfdbg-health-pill {
        flex: none;
      }
      @container (width < 1380px) {
        tfdbg-health-pill {
          display: none;
        }
      }
      @container (width < 1100px) {
        .place {
          display: none;
        }
      }
      @container (width < 960px) {
        .controls {
          flex-basis: 100%;
        }
      }
      .controls > :first-child {
        width: 88px;
      }
      .chip[aria-disabled='true'] {
        background: none;
        opacity: 0.45;
        cursor: default;
      }
      .opener {
        padding-right: 4px;
      }
      .opener[aria-expanded='true'] {
        background: var(--selected);
      }
      .opener[aria-expanded='true'] > :last-child {
        rotate: 180deg;
      }
      .drawer {
        padding: 10px 12px;
        border-top: 1px solid var(--border);
      }
      .help {
        grid-template-columns: minmax(0, 820px);
        max-width: none;
      }
      .refusal {
        color: var(--nan);
      }
      .notice {
        gap: 8px;
        padding: 2px 4px 2px 12px;
        border: 1px solid var(--caution);
        border-radius: 8px;
        background: color-mix(in srgb, var(--caution) 10%, var(--surface));
      }
      .notice > span {
        flex: 1;
        overflow-wrap: anywhere;
      }
      .welcome {
        display: grid;
        gap: 14px;
        width: min(780px, 100%);
        margin: 10vh auto 0;
        font-size: 14px;
      }
      h1 {
        font-size: 22px;
        font-weight: 500;
      }
    `,
  ];
}
