from ..support.dumps import diagnose, line_of

TWO_FAULTS = """
import tensorflow as tf

first = tf.Variable(1.0)
second = tf.Variable(1.0)
untouched = tf.Variable(1.0)

@tf.function
def step(a, b):
    first.assign_add(tf.math.log(tf.abs(a)))  # first
    second.assign_add(1.0 / tf.abs(b))  # second
    untouched.assign_add(a)
    return first + second

for number in range(50):
    step(tf.constant(float(number < 20 or number % 10)), tf.constant(float(number != 7)))
"""


def test_repeats_are_one_finding_and_independent_faults_are_two(record):
    findings = diagnose(record.program(TWO_FAULTS)).findings
    assert [(f.line, f.step, f.last_step, f.count, f.variables) for f in findings] == [
        (line_of(TWO_FAULTS, "# second"), 7, 7, 1, ("second",)),
        (line_of(TWO_FAULTS, "# first"), 20, 40, 3, ("first",)),
    ]


def test_the_path_leads_from_the_origin_to_the_harm(record):
    (finding,) = diagnose(record.case("log_zero")).findings
    assert [(hop.op_type, hop.remark) for hop in finding.path] == [
        ("Log", "origin"),
        ("Mul", "becomes NaN"),
        ("Sum", None),
        ("Neg", None),
        ("train_step", "result"),
    ]
    assert [hop.line for hop in finding.path[:2]] == [15, 16]
    assert (finding.path[0].health.neg_inf, finding.path[1].health.nan) == (1, 1)
    assert finding.consequence == "It became NaN in Mul, then reached the step's result and the variable w."


def test_the_path_of_a_gradient_starts_at_its_forward_op_and_ends_in_the_variable(record):
    (finding,) = diagnose(record.case("norm_gradient")).findings
    hops = [(hop.op_type, hop.remark) for hop in finding.path]
    assert hops[:2] == [("Sqrt", "forward op"), ("SqrtGrad", "origin")]
    assert hops[-1] == ("AssignSubVariableOp", "written to w")


def test_a_harmless_finding_comes_after_the_harmful_one_and_gives_its_reason(record):
    fault, mask = diagnose(record.case("mask_then_overflow")).findings
    assert (fault.harmful, mask.harmful) == (True, False)
    assert (mask.count, mask.step, mask.last_step, mask.suggestion) == (5, 0, 4, None)
    assert mask.consequence == "Softmax at train.py:14 turns it into a finite value."


def test_a_spoiled_variable_is_no_new_origin(record):
    for case in ("keras_loss", "distance_gradient_eager", "mirrored_replicas", "v1_session", "pow_in_map_fn"):
        assert len(diagnose(record.case(case)).findings) == 1, case


def test_keras_weights_are_named_by_layer(record):
    variables = diagnose(record.case("nan_in_dataset")).findings[0].variables
    assert {"sequential/dense/kernel", "sequential/dense/bias"} < set(variables)


def test_bad_data_is_blamed_on_the_call_that_passed_it(record):
    finding = diagnose(record.case("nan_argument")).findings[0]
    assert (finding.op_name, finding.code) == ("x", 'train_step(np.array([[value, 1.0]], "float32"))')
    assert "the argument x of train_step" in finding.explanation


def test_past_the_limit_the_earliest_origins_are_listed(record):
    lines = ["import tensorflow as tf", "zero = tf.abs(0.0)", *["print(tf.math.log(zero))"] * 103]
    diagnosis = diagnose(record.program("\n".join(lines)))
    assert [finding.line for finding in diagnosis.findings] == list(range(3, 103))
    assert diagnosis.notes == ("3 later origins are not listed; the limit is 100 of each kind.",)
