import { mdiChevronLeft, mdiChevronRight, mdiMenuDown, mdiMenuUp } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { api, type AlertSort } from '../../api/client';
import type { AlertRow, AlertTable as Reply } from '../../api/types';
import { countOf, formatClock, formatCount, formatTime, inKeptSteps, soFar } from '../../lib/format';
import { formatEventMoment } from '../../lib/position';
import type { Settings } from '../../state/place';
import { StoreElement } from '../../state/store-element';
import { baseStyles, controlStyles, viewStyles } from '../../styles/shared';
import { FOR_HEALTH } from '../../widgets/advice';
import { arrowKeys } from '../../widgets/arrow-keys';
import { choiceField, textField } from '../../widgets/fields';
import { icon, iconButton } from '../../widgets/icon';
import { roleTag, roleTagStyles } from '../../widgets/role-tag';
import { tail } from '../../widgets/text';

const PAGE_ROWS = 100;
const COUNTS = ['nan', 'neg_inf', 'pos_inf', 'events'] as const;
const TITLES: Record<AlertSort, string> = {
  tensor: 'Tensor',
  role: 'Role',
  device: 'Device',
  first: 'When',
  nan: 'NaN',
  neg_inf: '-Inf',
  pos_inf: '+Inf',
  events: 'NaN or Inf',
};

/** An eager op's type is the start of its name, and is the part to keep. */
function renderName({ tensor, op_type, is_eager }: AlertRow) {
  if (!is_eager) return tail(tensor);
  return html`<span class="eager" title=${tensor}
    ><span class="type clip">${op_type}</span><span class="place clip">${tensor.slice(op_type.length)}</span></span
  >`;
}

/** Each tensor that ever held NaN or Inf: what part it had in the fault, when, and in how many events. */
@customElement('tfdbg-alert-table')
export class AlertTable extends StoreElement {
  private readonly table = this.resource(api.alerts);
  private readonly facets = this.resource(api.facets);

  /** In the address, a minus before the column means descending, and pages count from 1. */
  private get query() {
    const { store } = this;
    const order = store.setting('alerts.sort') ?? '';
    const sort = (Object.keys(TITLES) as AlertSort[]).find((key) => key === order.replace(/^-/, ''));
    const page = /^[1-9]\d{0,8}$/.exec(store.setting('alerts.page') ?? '')?.[0] ?? 1;
    return {
      tensor: store.setting('alerts.text') ?? '',
      device: store.setting('alerts.device') ?? '',
      sort: sort ?? 'role',
      descending: Number(sort !== undefined && order.startsWith('-')),
      begin: (Number(page) - 1) * PAGE_ROWS,
    };
  }

  override willUpdate(): void {
    this.ask(this.table, { ...this.query, end: this.query.begin + PAGE_ROWS });
    this.ask(this.facets, {});
  }

  private change(change: Settings): void {
    this.store.amend({ 'alerts.page': '', ...change });
    this.renderRoot.querySelector('.body')?.scrollTo(0, 0);
  }

  override render() {
    const { latest: table, error } = this.table;
    if (table?.unfiltered === 0) return html`<p class="message"><span>${this.whyEmpty()}</span></p>`;
    const { tensor, device } = this.query;
    const devices = this.facets.latest?.devices.map(({ name, title }): [string, string] => [name, title]) ?? [];
    return html`
      <div class="bar" role="search" aria-label="Filters">
        ${textField('tensor', 'Tensor name or regex', 'Tensor or regex', tensor, (text) => this.change({ 'alerts.text': text }))}
        ${devices.length > 1 || device ? choiceField('Device', 'Any device', devices, device, (name) => this.change({ 'alerts.device': name })) : nothing}
        ${table ? this.renderPager(table) : nothing}
      </div>
      ${error ? html`<p class="message" role="status">${error.message}</p>` : table && this.renderTable(table, new Map(devices))}
    `;
  }

  private whyEmpty() {
    const { run } = this.store;
    if (run?.modes.some((mode) => mode !== 'NO_TENSOR' && mode !== 'SHAPE'))
      return `No tensor holds NaN or Inf${soFar(run)}.`;
    return html`No values were recorded, so there can be no alerts. ${FOR_HEALTH}`;
  }

  private renderPager({ total, begin, rows }: Reply) {
    const turn = (to: number) =>
      to >= 0 && to < total ? () => this.change({ 'alerts.page': String(to / PAGE_ROWS + 1) }) : undefined;
    const count = countOf(total, 'row');
    if (total <= PAGE_ROWS) return html`<span class="total muted" role="status">${count}</span>`;
    return html`
      <span class="total muted" role="status"
        >${formatCount(begin + 1)}–${formatCount(begin + rows.length)} of ${count}</span
      >
      ${iconButton(mdiChevronLeft, 'Previous page', turn(begin - PAGE_ROWS))}
      ${iconButton(mdiChevronRight, 'Next page', turn(begin + PAGE_ROWS))}
    `;
  }

  private renderTable({ rows }: Reply, devices: Map<string, string>) {
    const { run, selectedRef } = this.store;
    // CURT_HEALTH does not say which kind it saw.
    const hasKinds = !run?.modes.includes('CURT_HEALTH') || run.windowed;
    const counts = COUNTS.filter((key) => (key === 'events') !== hasKinds);
    const columns: AlertSort[] = [
      'tensor',
      'role',
      ...(devices.size > 1 ? (['device'] as const) : []),
      'first',
      ...counts,
    ];
    const tabStop = rows.find(({ ref }) => ref === selectedRef) ?? rows[0];
    const renderRow = (row: AlertRow) =>
      html`<tr aria-current=${row.ref === selectedRef} @click=${() => this.store.select(row.ref, 'alerts')}>
        <th scope="row">
          <button tabindex=${row === tabStop ? 0 : -1} title=${row.op_type}>${renderName(row)}</button>
        </th>
        <td class="role">${roleTag(row.role)}</td>
        ${devices.size > 1 ? html`<td title=${row.device}>${devices.get(row.device)}</td>` : nothing}
        <td title=${formatTime(row.wall_time)}>
          ${formatEventMoment(row)}
          <span class="muted ${row.training_step === null ? '' : 'clock'}">${formatClock(row.wall_time)}</span>
        </td>
        ${counts.map((key) => html`<td class=${row[key] ? key : 'muted'}>${formatCount(row[key])}</td>`)}
      </tr>`;
    return html`<div class="body">
      <table aria-busy=${!this.table.current}>
        <caption class="muted">
          Counts are of events${inKeptSteps(run)}, not of elements.
        </caption>
        <thead>
          <tr>
            ${columns.map((key) => this.renderHeading(key))}
          </tr>
        </thead>
        <tbody @keydown=${arrowKeys({ activate: true })}>
          ${rows.map(renderRow)}
        </tbody>
      </table>
    </div>`;
  }

  private renderHeading(sort: AlertSort) {
    const isSorted = sort === this.query.sort;
    // The largest counts are the interesting ones.
    const descending = isSorted ? 1 - this.query.descending : Number(COUNTS.some((key) => key === sort));
    const order = this.query.descending ? 'descending' : 'ascending';
    return html`<th scope="col" class="by-${sort}" aria-sort=${isSorted ? order : 'none'}>
      <button @click=${() => this.change({ 'alerts.sort': (descending ? '-' : '') + sort })}>
        ${TITLES[sort]}${isSorted ? icon(this.query.descending ? mdiMenuDown : mdiMenuUp) : nothing}
      </button>
    </th>`;
  }

  static override styles = [
    baseStyles,
    controlStyles,
    viewStyles,
    roleTagStyles,
    css`
      .eager {
        display: flex;
        min-width: 0;
      }
      .type {
        flex: none;
        max-width: 100%;
      }
      .place {
        white-space: pre;
      }
      .tensor {
        flex: 1 1 100px;
        width: 0;
      }
      .total {
        padding: 0 4px;
        font-size: 12px;
      }
      .body {
        flex: 1;
        overflow: hidden auto;
        scroll-padding-top: 28px;
      }
      table {
        width: 100%;
        border-spacing: 0;
        white-space: nowrap;
      }
      caption {
        padding: 6px 12px;
        caption-side: bottom;
        font-size: 12px;
        text-align: left;
      }
      th,
      td {
        height: 28px;
        padding: 0 12px 0 0;
        font-weight: 400;
        text-align: left;
      }
      th:first-child {
        width: 100%;
        max-width: 0;
        padding-left: 12px;
      }
      th button {
        display: flex;
        align-items: center;
        gap: 0 6px;
        width: 100%;
        height: 26px;
      }
      thead th {
        position: sticky;
        top: 0;
        border-bottom: 1px solid var(--border);
        background: var(--surface);
        color: var(--muted);
        font-size: 12px;
        font-weight: 500;
      }
      thead button {
        gap: 0;
      }
      thead th:not([aria-sort='none']) {
        color: var(--text);
      }
      td {
        font-size: 12px;
        font-variant-numeric: tabular-nums;
      }
      td:not([title], .role) {
        min-width: 52px;
        text-align: right;
      }
      .by-first ~ th button {
        justify-content: flex-end;
      }
      tbody tr {
        cursor: pointer;
      }
      tbody tr:hover {
        background: var(--hover);
      }
      tbody tr[aria-current='true'] {
        background: var(--selected);
        box-shadow: inset 3px 0 var(--accent);
      }
      .nan,
      .events {
        color: var(--nan);
      }
      .neg_inf {
        color: var(--neg_inf);
      }
      .pos_inf {
        color: var(--pos_inf);
      }
      .clock {
        margin-left: 4px;
      }
      @container (width < 640px) {
        .clock {
          display: none;
        }
      }
      @container (width < 520px) {
        th,
        td {
          padding-right: 6px;
        }
        td:not([title], .role) {
          min-width: 0;
        }
      }
    `,
  ];
}
