// Generated from tensorboard_plugin_tfdbg/server/replies.py by `npm run types`. Do not edit.

export type Reply = Overview | RunDiagnosis | Timeline | Events | EventDetail | AlertAt | Failure;

/**
 * GET overview[?refresh=1]. `refresh` looks for new runs and new bytes at once.
 */
export interface Overview {
  logdir: string;
  searching: boolean;
  notes: string[];
  runs: RunSummary[];
  default_run: string | null;
}
export interface RunSummary {
  name: string;
  start_time: number;
  state: 'failed' | 'reading' | 'ready';
  error: string | null;
  progress: number;
  growing: boolean;
  revision: number;
  verdict: ('clean' | 'harmful' | 'harmless' | 'unknown') | null;
  modes: string[];
  windowed: boolean;
  executions: number;
  traces: number;
  alerts: number;
}
/**
 * GET diagnosis?run=
 */
export interface RunDiagnosis {
  run: RunSummary;
  diagnosis: Diagnosis | null;
}
/**
 * The verdict on one run. Harmful findings come first, the earliest first.
 */
export interface Diagnosis {
  name: string;
  verdict: 'clean' | 'harmful' | 'harmless' | 'unknown';
  notes: string[];
  findings: Finding[];
  warnings: string[];
  files: string[];
}
/**
 * One origin of NaN or Inf, with all its repeats.
 */
export interface Finding {
  harmful: boolean;
  certain: boolean;
  step: number | null;
  phase: 'backward' | 'forward' | 'input' | 'update';
  op_type: string | null;
  op_name: string | null;
  file: string | null;
  line: number | null;
  code: string | null;
  cause: string;
  explanation: string;
  consequence: string;
  suggestion: string | null;
  doubt: string | null;
  count: number;
  last_step: number | null;
  variables: string[];
  ref: string;
  path: PathStep[];
  growth: Growth | null;
  element: Element | null;
}
/**
 * One op on the way from an origin to where its value ended.
 */
export interface PathStep {
  ref: string;
  op_type: string | null;
  op_name: string | null;
  file: string | null;
  line: number | null;
  health: Health | null;
  remark: string | null;
}
/**
 * Counts of a tensor's elements. A field that the recording mode does not keep is null.
 */
export interface Health {
  finite: boolean | null;
  dtype: string | null;
  rank: number | null;
  shape: (number | null)[] | null;
  size: number | null;
  nan: number | null;
  neg_inf: number | null;
  pos_inf: number | null;
  negative: number | null;
  zero: number | null;
  positive: number | null;
  min: number | null;
  max: number | null;
  holds: ('nan' | 'neg_inf' | 'pos_inf')[];
}
/**
 * Where a divergence began.
 */
export interface Growth {
  step: number | null;
  tensor: string;
  op_type: string | null;
  op_name: string | null;
  file: string | null;
  line: number | null;
  magnitude_before: number;
  magnitude_after: number;
}
/**
 * The first bad element of an origin's result, of its gradient, or of a bad batch.
 */
export interface Element {
  index: number[];
  value: string;
  inputs: string[];
  rows: number[] | null;
  description: string;
}
/**
 * GET timeline?run=&buckets=[&kind=execution|trace][&begin=&end=]
 *
 * Bucket i covers the events `edges[i]` to `edges[i + 1]`. There are never more buckets than events.
 * A function call counts as an alert if any trace inside it is one.
 */
export interface Timeline {
  total: number;
  edges: number[];
  calls: number[];
  alerts: number[];
  nan: number[];
  neg_inf: number[];
  pos_inf: number[];
  first_alert: (number | null)[];
}
/**
 * GET events?run=&kind=execution|trace&begin=&end=. At most 500 rows; `end` may lie past the total.
 */
export interface Events {
  total: number;
  begin: number;
  rows: EventRow[];
}
export interface EventRow {
  ref: string;
  kind: 'execution' | 'op' | 'trace';
  index: number | null;
  wall_time: number | null;
  step: number | null;
  iteration: number | null;
  op_type: string | null;
  op_name: string | null;
  graph_name: string | null;
  is_call: boolean;
  alert: boolean;
  outputs: Output[];
  output_count: number;
}
export interface Output {
  slot: number | null;
  health: Health | null;
}
/**
 * GET event?run=&ref=
 */
export interface EventDetail {
  event: EventRow;
  device: string | null;
  inputs: Link[];
  input_count: number;
  consumers: Link[];
  consumer_count: number;
  forward: Link | null;
  stack: StackFrame[];
  focus_frame: number | null;
  execution_index: number | null;
  trace_index: number | null;
  alert_position: number | null;
  previous_alert: string | null;
  next_alert: string | null;
}
/**
 * An input or a consumer, with the health of its value in the same call and loop iteration.
 */
export interface Link {
  ref: string | null;
  op_type: string | null;
  op_name: string | null;
  health: Health | null;
  remark: string | null;
}
export interface StackFrame {
  file: string | null;
  line: number | null;
  function: string | null;
  file_index: number | null;
  user: boolean;
  code: string | null;
}
/**
 * GET alert?run=&position=
 */
export interface AlertAt {
  ref: string;
}
/**
 * The body of every 400 and 404.
 */
export interface Failure {
  error: string;
}
