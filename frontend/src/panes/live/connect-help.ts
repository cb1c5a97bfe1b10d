import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import type { ReceiverStatus } from '../../api/types';
import { baseStyles } from '../../styles/shared';
import '../../widgets/recording-snippet';

/** How to point a program at the receiver. */
@customElement('tfdbg-connect-help')
export class ConnectHelp extends LitElement {
  @property({ attribute: false }) receiver!: ReceiverStatus;

  override render() {
    const { snippet, loopback, stepping } = this.receiver;
    return html`
      <p>Wrap your <code>tf.compat.v1.Session</code> like this. Each program appears here as a run:</p>
      <tfdbg-recording-snippet way="code" .text=${snippet.trimEnd()}></tfdbg-recording-snippet>
      <p>
        For a <code>MonitoredSession</code> or an Estimator, pass <code>TensorBoardDebugHook</code> the same address.
      </p>
      <p>
        <strong>If the first <code>Session.run</code> hangs,</strong> a proxy is the likely cause. gRPC obeys
        <code>http_proxy</code> even for this machine, unless <code>no_proxy</code> lists the address, as above.
      </p>
      <p class="muted">
        The port has no authentication.
        ${
          loopback
            ? html`Only this machine can reach it; <code>--tfdbg_host</code> opens it to others.`
            : 'Anyone who can reach this host can write runs into the logdir.'
        }
        ${stepping ? nothing : html`To pause and step the program, start TensorBoard with <code>--debugger_port</code>.`}
      </p>
    `;
  }

  static override styles = [
    baseStyles,
    css`
      :host {
        display: grid;
        gap: 10px;
        max-width: 820px;
      }
    `,
  ];
}
