"""Real recordings of programs that differ in one way."""

import pytest

import tensorboard_plugin_tfdbg as tfdbg

from .programs import EAGER, HALF, KERAS, LOOP, MIXED, changed, line_of

LATER_DATA = '.astype("float32")', '.astype("float32") * (2 if step >= 17 else 1)'


@pytest.fixture
def compare(record):
    def compared(source, *changes, recorder="record", **options):
        a = record.program(source, None, recorder=recorder)
        return tfdbg.compare(a, record.program(changed(source, *changes), None, recorder=recorder, **options))

    return compared


@pytest.mark.parametrize("source", [LOOP, EAGER], ids=["function", "eager"])
@pytest.mark.parametrize(
    ("changes", "kind", "step", "code"),
    [
        (("tf.tanh", "tf.sigmoid"), "value", 0, "tf.sigmoid"),
        (("0.05", "0.06"), "learning_rate", 0, "w.assign_sub"),
        (("rng(0)", "rng(5)"), "input", 0, None),
        (LATER_DATA, "input", 17, None),
        (("rng(1)", "rng(2)"), "weights", 0, "tf.cast(w1"),
    ],
    ids=["line", "rate", "data", "later data", "seed"],
)
def test_a_change_is_named(compare, source, changes, kind, step, code):
    comparison = compare(source, *changes)
    first = comparison.first
    assert (comparison.same, first.kind, first.step, first.last_step) == (False, kind, step, step)
    assert code is None or first.line == line_of(changed(source, *changes), code)
    assert (first.a.magnitude, first.a.min) != (first.b.magnitude, first.b.min)
    assert [trend.subject for trend in comparison.trends][:1] == ["the loss"]


def test_a_replaced_op_is_listed_with_the_edit(compare):
    comparison = compare(LOOP, "tf.tanh", "tf.sigmoid")
    assert (comparison.first.a.op_type, comparison.first.b.op_type) == ("Tanh", "Sigmoid")
    assert [ops.op_type for ops in (*comparison.only_in_a, *comparison.only_in_b)] == ["Tanh", "Sigmoid"]
    (change,) = comparison.sources
    assert [line[0] + line[1:].strip() for line in change.diff[1:]] == [
        "-hidden = tf.tanh(hidden)",
        "+hidden = tf.sigmoid(hidden)",
    ]
    assert comparison.first.a.ref and comparison.first.b.ref


@pytest.mark.parametrize("source", [LOOP, EAGER], ids=["function", "eager"])
def test_float16_that_only_rounds_is_the_same(compare, source):
    comparison = compare(source, *HALF)
    assert (comparison.same, comparison.first) == (True, None)
    assert {ops.purpose for ops in comparison.only_in_b} == {"cast"}


def test_a_changed_line_is_found_beside_a_changed_dtype(compare):
    first = compare(LOOP, *HALF, "tf.tanh", "tf.sigmoid").first
    assert (first.kind, first.op_type, first.step) == ("value", "Sigmoid", 0)


def test_a_loss_scale_of_the_users_own_is_no_difference(compare):
    scaling = "gradient(loss,", "gradient(scaled,", "* 1.0\n", "* 1.0\n        scaled = loss * 1000.0\n"
    comparison = compare(LOOP, *HALF, *scaling, "0.05 * gradient", "0.05 * (gradient / 1000.0)")
    assert comparison.same
    assert "Gradients were compared without the loss scale." in comparison.notes


def test_a_gradient_that_underflows_is_named(compare):
    first = compare(changed(LOOP, "* 1.0", "* 1e-9"), *HALF).first
    assert (first.kind, first.step, first.phase) == ("underflow", 0, "backward")
    assert first.b.magnitude == 0 < first.a.magnitude


def test_a_mask_that_becomes_inf_is_no_difference(compare):
    masked = "tf.nn.softmax(tf.where(tf.range(16) < 12, hidden, tf.cast(-1e9, dtype)))"
    assert compare(changed(LOOP, "tf.tanh(hidden)", masked), *HALF).same


def test_the_nan_after_a_changed_rate_is_told_too(compare):
    comparison = compare(LOOP, "0.05", "50.0")
    assert (comparison.first.kind, comparison.later.kind) == ("learning_rate", "non_finite")
    assert comparison.later.a.finite and not comparison.later.b.finite
    assert comparison.trends[0].step is not None and comparison.trends[0].b[1] is None


def test_runs_of_different_lengths_are_compared_as_far_as_both_go(compare):
    comparison = compare(changed(LOOP, "range(30)", "range(300)"), "range(300)", "range(500)")
    assert comparison.same
    assert "A ends with step 299, and B with step 499." in comparison.notes
    assert "steps 0 to 63" in comparison.notes[0] and "in groups of up to" in comparison.notes[0]


def test_a_change_among_merged_steps_is_given_their_range(compare):
    later = '.astype("float32")', '.astype("float32") * (2 if step >= 101 else 1)'
    first = compare(changed(LOOP, "range(30)", "range(300)"), *later).first
    assert first.kind == "input"
    assert first.step <= 101 <= first.last_step < first.step + 8


def test_healthy_mixed_precision_blames_no_op(compare):
    """The bias before batch normalisation has a gradient of pure noise, which Adam turns into whole steps."""
    comparison = compare(KERAS, *MIXED)
    assert (comparison.same, comparison.first) == (True, None)
    assert {ops.purpose for ops in comparison.only_in_b} == {"cast", "loss_scaling"}


def test_a_silent_overflow_is_named(compare):
    first = compare(changed(KERAS, "1.5", "300.0"), *MIXED).first
    assert (first.kind, first.op_type, first.line) == ("overflow", "Square", line_of(KERAS, "square(h)"))
    assert (first.a.dtype, first.b.dtype, first.b.finite) == ("float32", "float16", False)
    assert first.a.magnitude > 65504


def test_renamed_layers_and_shifted_lines_in_another_file_are_the_same(compare):
    edits = "import keras\n", "# Renamed.\n\nimport keras\n", '"first"', '"one"', '"second"', '"two"'
    # One thread, so that timing cannot change the order of a sum.
    serial = "import tensorflow as tf\ntf.config.threading.set_inter_op_parallelism_threads(1)\n" + KERAS
    comparison = compare(serial, *edits, file_name="другой файл.py")
    assert (comparison.same, comparison.only_in_a, comparison.only_in_b) == (True, (), ())
    assert comparison.summary == "Every value that was compared is equal."
    assert "+# Renamed." in comparison.sources[0].diff


@pytest.mark.parametrize("recorder", ["record", "few probes"])
def test_a_changed_rate_is_put_on_the_optimizers_line(compare, recorder):
    first = compare(KERAS, "0.003", "0.01", recorder=recorder).first
    assert (first.kind, first.step, first.line) == ("learning_rate", 0, line_of(KERAS, "Adam("))


def test_noise_that_adam_scales_up_is_no_change_of_the_rate(compare):
    """A batch's rows in another order change only the rounding, and so the gradient of a bias before normalisation."""
    reverse = "y = (x", "x = x.reshape(20, 32, 12)[:, ::-1].reshape(640, 12)\ny = (x"
    comparison = compare(KERAS, *reverse, recorder="few probes")
    assert (comparison.same, comparison.summary) == (True, "The runs differ by no more than rounding explains.")


def test_a_large_function_names_the_op_between_its_probes(compare):
    comparison = compare(LOOP, "tf.tanh", "tf.sigmoid", recorder="few probes")
    assert (comparison.first.op_type, comparison.first.line) == ("Sigmoid", line_of(LOOP, "tf.tanh"))
    assert any("large function" in note for note in comparison.notes)


@pytest.mark.thorough
def test_other_labels_blame_no_op(compare):
    assert compare(KERAS, "> 0)", "> 0.5)").first.kind == "input"
