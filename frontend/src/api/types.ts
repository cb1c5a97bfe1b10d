// Generated from tensorboard_plugin_tfdbg/queries/replies.py by `npm run types`. Do not edit.

export type Reply =
  | Overview
  | RunDiagnosis
  | Timeline
  | Events
  | EventDetail
  | AlertAt
  | Failure
  | Tracks
  | Located
  | Rows
  | RowOf
  | Facets
  | AlertTable
  | Neighbourhood
  | Jumps
  | TensorHistory
  | Layers
  | Trainings
  | HealthMap
  | ComparedRuns
  | KeptTensors
  | TensorSummary
  | Heatmap
  | Cells
  | BadElement
  | SourceFiles
  | LineMarks
  | LiveStatus
  | SharePreview;

/**
 * GET overview[?refresh=1]. `refresh` looks for new runs and new bytes at once.
 */
export interface Overview {
  logdir: string;
  folder: string | null;
  searching: boolean;
  notes: string[];
  runs: RunSummary[];
  default_run: string | null;
}
export interface RunSummary {
  name: string;
  title: string;
  start_time: number;
  state: 'failed' | 'reading' | 'ready';
  error: string | null;
  progress: number;
  growing: boolean;
  running: boolean;
  unfinished: boolean;
  paused: boolean;
  modified: number;
  last_step: number | null;
  newer: string | null;
  revision: number;
  verdict: ('clean' | 'harmful' | 'harmless' | 'unknown') | null;
  modes: string[];
  windowed: boolean;
  guarded: boolean;
  excerpt: string | null;
  executions: number;
  traces: number;
  alerts: number;
  symptoms: number;
  trainings: number;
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
  symptoms: Symptom[];
  unchecked_symptoms: (
    | 'dead_units'
    | 'gradient_underflow'
    | 'growth'
    | 'loss_scale_collapse'
    | 'no_gradient'
    | 'saturated_units'
    | 'silent_overflow'
    | 'spike'
    | 'vanishing_gradient'
  )[];
}
/**
 * One origin of NaN or Inf, with all its repeats.
 */
export interface Finding {
  harmful: boolean;
  certain: boolean;
  step: number | null;
  phase: ('backward' | 'forward' | 'input' | 'update') | null;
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
  worker: string | null;
  workers: string[];
  training_step: number | null;
  stage: ('prediction' | 'training' | 'validation') | null;
  model: string | null;
  epoch: number | null;
  batch: number | null;
  iteration: number | null;
  cell: number | null;
  root: Root | null;
  proof: string | null;
  trials: Trial[];
  losses: Losses | null;
  loop_iteration: number | null;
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
  cell: number | null;
  roles: (
    | 'absorbed'
    | 'after_gap'
    | 'becomes_nan'
    | 'constant'
    | 'first_seen'
    | 'forward_op'
    | 'origin'
    | 'records_end'
    | 'result'
    | 'shared'
    | 'unused'
    | 'update_skipped'
    | 'written'
  )[];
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
  training_step: number | null;
  cell: number | null;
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
 * What the user has to change.
 */
export interface Root {
  kind: 'data' | 'formula' | 'learning_rate' | 'precision' | 'state';
  step: number | null;
  file: string | null;
  line: number | null;
  explanation: string;
  fix: string;
  proven: boolean;
  code: string | null;
  fixed_code: string | null;
  cell: number | null;
  ref: string;
  row: BatchRow | null;
}
/**
 * A stretch of one row of a batch, flattened, around what is at fault in it.
 */
export interface BatchRow {
  input: string;
  index: number;
  values: string[];
  first: number;
  marked: number[];
}
/**
 * A replay with one thing changed.
 */
export interface Trial {
  kind: 'data' | 'formula' | 'learning_rate' | 'precision' | 'state';
  change: string;
  cured: boolean;
  steps: number;
  loss: number | null;
  stayed_finite: boolean;
  losses: Losses;
  condition: string;
  key: string;
}
/**
 * One for each step of a replay. It is null where the step gave none, or NaN or Inf.
 */
export interface Losses {
  first_step: number;
  values: (number | null)[];
}
/**
 * Trouble short of NaN. It never changes the verdict.
 */
export interface Symptom {
  kind:
    | 'dead_units'
    | 'gradient_underflow'
    | 'growth'
    | 'loss_scale_collapse'
    | 'no_gradient'
    | 'saturated_units'
    | 'silent_overflow'
    | 'spike'
    | 'vanishing_gradient';
  step: number | null;
  file: string | null;
  line: number | null;
  explanation: string;
  suggestion: string;
  layer: string | null;
  model: string | null;
  op_type: string | null;
  code: string | null;
  cell: number | null;
  worker: string | null;
  ref: string;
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
  training_step: number | null;
  stage: ('prediction' | 'training' | 'validation') | null;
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
  position: number;
  finding: number | null;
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
  cell: number | null;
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
export interface Tracks {
  total: number;
  begin: number;
  end: number;
  bucket: number;
  steps: number[];
  lanes: Lane[];
  calls: Span[];
  names: string[];
  gaps: Gap[];
  markers: Marker[];
}
/**
 * One number for each bucket in each list.
 */
export interface Lane {
  id: string;
  title: string;
  events: number[];
  alerts: number[];
  harmless: number[];
  worst: number[];
}
export interface Span {
  begin: number;
  end: number;
  name: string;
  ref: string | null;
}
export interface Gap {
  position: number;
  steps: number;
}
export interface Marker {
  position: number;
  finding: number;
}
export interface Located {
  ref: string;
  step: number | null;
  begin: number;
  end: number;
}
export interface Rows {
  total: number;
  begin: number;
  rows: Row[];
}
export interface Row {
  event: EventRow;
  state: number;
  role: ('feeds origin' | 'harmless' | 'origin' | 'spread') | null;
  place: string | null;
  device: string | null;
}
export interface RowOf {
  row: number;
  listed: boolean;
  around: Rows;
}
/**
 * What the filters can choose from.
 */
export interface Facets {
  op_types: string[];
  devices: Device[];
}
export interface Device {
  name: string;
  title: string;
}
export interface AlertTable {
  total: number;
  unfiltered: number;
  begin: number;
  rows: AlertRow[];
}
export interface AlertRow {
  ref: string;
  position: number;
  role: ('feeds origin' | 'harmless' | 'origin' | 'spread') | null;
  tensor: string;
  op_type: string;
  is_eager: boolean;
  device: string;
  wall_time: number;
  training_step: number | null;
  stage: ('prediction' | 'training' | 'validation') | null;
  nan: number;
  neg_inf: number;
  pos_inf: number;
  events: number;
}
export interface Neighbourhood {
  centre: string;
  nodes: GraphNode[];
  edges: Edge[];
}
export interface GraphNode {
  id: string;
  link: Link;
  slot: number | null;
  graph_name: string | null;
  backward: boolean;
  on_path: boolean;
  hidden_inputs: number;
  hidden_consumers: number;
  opens_inputs: boolean;
  opens_consumers: boolean;
}
export interface Edge {
  start: string;
  end: string;
  kind: 'gradient' | 'leap' | 'wire';
  on_path: boolean;
}
export interface Jumps {
  within: string | null;
  outer: Jump | null;
  inner: Jump[];
  forward: Jump | null;
  gradient: Jump | null;
  iteration: number;
  iterations: number;
  previous_iteration: string | null;
  next_iteration: string | null;
}
export interface Jump {
  label: string;
  ref: string;
}
export interface TensorHistory {
  name: string;
  dtype: string | null;
  limit: number | null;
  checked: boolean;
  complete: boolean;
  points: HistoryPoint[];
  sheet: number;
  stage: ('prediction' | 'training' | 'validation') | null;
  has_record: boolean;
  given: Jump | null;
}
export interface HistoryPoint {
  first_step: number;
  last_step: number;
  peak: number | null;
  state: number;
  health: Health | null;
  ref: string | null;
}
export interface Layers {
  first_steps: number[];
  last_steps: number[];
  has_sizes: boolean;
  left_out: number;
  layers: Layer[];
}
/**
 * One number for each range of steps in each list.
 */
export interface Layer {
  name: string;
  phase: ('backward' | 'forward' | 'input' | 'update') | null;
  growth: (number | null)[];
  states: number[];
  makers: number[];
  growth_began: number | null;
}
export interface Trainings {
  trainings: TrainingEntry[];
  symptoms: Spot[];
}
export interface TrainingEntry {
  title: string;
  measures: ('activation' | 'gradient' | 'update' | 'weight')[];
}
/**
 * Where in the health view something is to be marked.
 */
export interface Spot {
  training: number;
  measure: 'activation' | 'gradient' | 'update' | 'weight';
  rows: {
    [k: string]: number;
  };
  step: number | null;
}
export interface HealthMap {
  first_steps: number[];
  last_steps: number[];
  loss: SignalRow | null;
  loss_scale: SignalRow | null;
  low: number;
  high: number;
  total: number;
  begin: number;
  rows: SignalRow[];
  overview: Series[];
}
export interface SignalRow {
  signal: number;
  layer: string;
  name: string;
  dtype: string;
  file: string | null;
  line: number | null;
  cell: number | null;
  own: Series;
  other: Series | null;
  least: number | null;
  most: number | null;
  dead: (number | null)[] | null;
  saturated: (number | null)[] | null;
}
/**
 * One number for each range of steps in each list.
 */
export interface Series {
  peak: (number | null)[];
  states: number[];
}
/**
 * The open run is `b`.
 */
export interface ComparedRuns {
  comparison: Comparison;
  spot: Spot | null;
}
export interface Comparison {
  name_a: string;
  name_b: string;
  same: boolean | null;
  summary: string;
  first: Difference | null;
  later: Difference | null;
  trends: Trend[];
  only_in_a: LoneOps[];
  only_in_b: LoneOps[];
  sources: SourceChange[];
  notes: string[];
}
/**
 * The first tensor at which the runs part.
 *
 * The fields from `phase` to `layer` are of the op to look at. In a large function, `a` and `b` may be the next tensor
 * that was measured.
 */
export interface Difference {
  kind: 'input' | 'learning_rate' | 'non_finite' | 'overflow' | 'random' | 'underflow' | 'value' | 'weights';
  step: number | null;
  last_step: number | null;
  phase: ('backward' | 'forward' | 'input' | 'update') | null;
  op_type: string | null;
  op_name: string | null;
  file: string | null;
  line: number | null;
  cell: number | null;
  code: string | null;
  layer: string | null;
  variable: string | null;
  explanation: string;
  a: Side;
  b: Side;
}
/**
 * A tensor as one of the two runs has it.
 */
export interface Side {
  op_type: string | null;
  op_name: string | null;
  graph_id: string;
  slot: number;
  file: string | null;
  line: number | null;
  cell: number | null;
  code: string | null;
  layer: string | null;
  variable: string | null;
  dtype: string | null;
  magnitude: number | null;
  min: number | null;
  max: number | null;
  finite: boolean;
  ref: string;
}
/**
 * How the loss, or one layer's magnitude, went over the steps that both runs have.
 */
export interface Trend {
  subject: string;
  is_loss: boolean;
  /**
   * @minItems 2
   * @maxItems 2
   */
  a: never[];
  /**
   * @minItems 2
   * @maxItems 2
   */
  b: never[];
  step: number | null;
}
/**
 * Ops of one type and one line, which the other run does not have.
 */
export interface LoneOps {
  op_type: string;
  count: number;
  file: string | null;
  line: number | null;
  cell: number | null;
  purpose: ('cast' | 'loss_scaling') | null;
}
export interface SourceChange {
  file_a: string;
  file_b: string;
  diff: string[];
}
export interface KeptTensors {
  tensors: KeptTensor[];
  losses: string[];
}
export interface KeptTensor {
  id: string;
  label: string;
  group: string;
  own: boolean;
  op_type: string | null;
  op_name: string | null;
}
export interface TensorSummary {
  shape: number[];
  health: Health;
  first_bad: number[] | null;
  histogram: Histogram | null;
}
/**
 * Of the finite elements, in bins of equal width.
 */
export interface Histogram {
  low: number;
  high: number;
  counts: number[];
}
export interface Heatmap {
  block_rows: number;
  block_columns: number;
  values: (number | null)[][];
  states: number[][];
}
export interface Cells {
  row: number;
  column: number;
  values: string[][];
}
export interface BadElement {
  at: number[] | null;
}
export interface SourceFiles {
  files: SourceEntry[];
}
export interface SourceEntry {
  index: number;
  path: string;
  cell: number | null;
  host: string;
  user: boolean;
}
export interface LineMarks {
  file: number;
  marks: LineMark[];
}
export interface LineMark {
  line: number;
  ran: number;
  worst: number;
}
export interface LiveStatus {
  receiver: ReceiverStatus | null;
  registry: RegistryStatus | null;
  problems: string[];
}
export interface ReceiverStatus {
  address: string;
  loopback: boolean;
  snippet: string;
  programs: ReceivedProgram[];
  stepping: Stepping | null;
}
export interface ReceivedProgram {
  run: string | null;
  host: string;
  state: 'cut_off' | 'idle' | 'paused' | 'running';
  step: number | null;
  training_step: number | null;
  fetches: string[];
}
export interface Stepping {
  pausing: boolean;
  until: Until | null;
  stops: ProgramStop[];
  breakpoints: BreakpointRow[];
}
/**
 * Met by NaN or Inf and, with a threshold, by a float of a larger absolute value.
 */
export interface Until {
  threshold: number | null;
  pattern: string | null;
}
export interface ProgramStop {
  id: number;
  run: string | null;
  reason: 'breakpoint' | 'condition' | 'pause' | 'step';
  step: number;
  training_step: number;
  fetches: string[];
  value: PausedValue | null;
}
export interface PausedValue {
  tensor: string;
  op_type: string | null;
  file: string | null;
  line: number | null;
  health: Health;
  ref: string | null;
}
export interface BreakpointRow {
  breakpoint: NodeBreakpoint | RegexBreakpoint | LineBreakpoint;
  tensors: number | null;
}
export interface NodeBreakpoint {
  kind: 'node';
  name: string;
}
export interface RegexBreakpoint {
  kind: 'regex';
  pattern: string;
}
export interface LineBreakpoint {
  kind: 'line';
  file: string;
  line: number;
}
export interface RegistryStatus {
  tensors: number;
  dropped: number;
  dropped_examples: string[];
}
/**
 * GET share/preview?run=&form=markdown|report|pack[&no_source=1&no_values=1&anonymize=1&with_batch=1]
 */
export interface SharePreview {
  file_name: string;
  size: number;
  revision: number;
  held: AccountEntry[];
  left_out: AccountEntry[];
  text: string | null;
}
export interface AccountEntry {
  text: string;
  details: string[];
}
