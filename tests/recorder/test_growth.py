"""Divergence, and tensors that near their dtype's limit."""

import numpy as np
import pytest

from tensorboard_plugin_tfdbg.diagnosis.explain.causes import suggestion_for
from tensorboard_plugin_tfdbg.dialects.advice import Advice
from tensorboard_plugin_tfdbg.store.index.magnitudes import history_from

from ..support.cases import HAS_KERAS_3
from ..support.dumps import diagnose, line_of, read
from ..support.recorder import printed

DESCENT = """
import tensorflow as tf

w = tf.Variable([1.0, -2.0], name="slope")

DECORATOR
def step(rate, noise):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.square(tf.identity(w) - noise))  # origin
    w.assign_sub(rate * tape.gradient(loss, w))
    return loss

tf.random.set_seed(0)
for number in range(STEPS):
    float(step(tf.constant(RATE), tf.random.normal([2]) * SPIKE))
"""


def descent(rate="0.1", steps=700, spike="1", decorator="@tf.function"):
    words = {"RATE": rate, "STEPS": str(steps), "SPIKE": spike, "DECORATOR": decorator}
    source = DESCENT
    for word, text in words.items():
        source = source.replace(word, text)
    return source


@pytest.mark.parametrize("decorator", ["@tf.function", "@tf.function(jit_compile=True)", ""])
@pytest.mark.thorough(but=["@tf.function"])
def test_divergence_names_what_began_to_grow_and_when(record, decorator):
    finding = diagnose(record.own(descent("0.1 if number < 500 else 2.0", 560, decorator=decorator))).findings[0]
    assert (finding.cause, finding.op_type, finding.line) == ("divergence", "Square", line_of(DESCENT, "# origin"))
    assert 496 <= finding.growth.step <= 502
    assert finding.growth.magnitude_before < 30
    assert finding.growth.magnitude_after > 1e17
    assert f"It began in step {finding.growth.step}" in finding.explanation
    assert not decorator or finding.growth.tensor == "the variable slope"


@pytest.mark.parametrize(
    ("advice", "old", "new"),
    [
        ("Lower the learning rate", "tf.constant(2.0)", "tf.constant(0.2)"),
        ("clip gradients", "tape.gradient(loss, w)", "tf.clip_by_norm(tape.gradient(loss, w), 1.0)"),
    ],
)
def test_the_suggested_fixes_cure_a_divergence(record, advice, old, new):
    source = descent("2.0", 100)
    assert advice in suggestion_for(diagnose(record.own(source)).findings[0].cause, Advice())
    assert diagnose(record.own(source.replace(old, new))).verdict == "clean"


def test_slow_divergence_is_seen_through_the_thinned_history(record):
    finding = diagnose(record.own(descent("0.1 if number < 300 else 1.02", 1600))).findings[0]
    assert finding.cause == "divergence"
    assert abs(finding.growth.step - 300) <= 64  # That is how long a row is, so far back.


def test_a_sudden_overflow_is_no_divergence(record):
    finding = diagnose(record.own(descent(steps=80, spike="(1e25 if number == 70 else 1)"))).findings[0]
    assert (finding.cause, finding.step, finding.growth) == ("overflow", 70, None)


@pytest.mark.thorough
def test_history_thins_and_keeps_a_spike(record):
    dump = record.own(descent(steps=3000, spike="(1e6 if number == 70 else 1)"))
    history = history_from([found for found in read(dump).annotations.magnitudes if found.tensors[0].graph_id][-1])
    assert len(history.first_steps) < 250
    assert history.first_steps.tolist() == [0, *(history.last_steps[:-1] + 1)]
    assert history.last_steps[-1] == 2999
    noise = history.log2_peaks[:, [tensor.name for tensor in history.tensors].index("noise")]
    (row,) = np.flatnonzero(noise > 10)
    assert history.first_steps[row] <= 70 <= history.last_steps[row]
    assert diagnose(dump).warnings == ()


def test_nearing_the_limit_is_a_warning_and_no_harm(record):
    source = """
        import tensorflow as tf

        @tf.function
        def step(x):
            masked = tf.where(x > 0, x, -6e4)
            return tf.nn.softmax(masked), x * x  # near

        for size in range(100, 240, 10):
            step(tf.constant([size, -1], tf.float16))
        """
    dump = record.own(source)
    assert diagnose(dump).verdict == "clean"
    (warning,) = diagnose(dump).warnings
    assert f"Mul at train.py:{line_of(source, '# near')} reached 5.29e+04 by step 13" in warning
    assert printed(dump).count("nearing the limit of float16") == 1


def test_masks_and_loss_scales_are_meant_to_be_large(record):
    source = f"""
        import keras, numpy as np, tensorflow as tf
        import {"tf_keras" if HAS_KERAS_3 else "keras"} as keras_2

        x = np.random.default_rng(0).normal(size=(2, 5, 8)).astype("float32")
        attention = keras.layers.MultiHeadAttention(2, 4)
        for _ in range(3):
            attention(x, x, use_causal_mask=True)
            tf.nn.softmax(x + tf.cast(x > 0, tf.float32) * -1e38)

        keras_2.mixed_precision.set_global_policy("mixed_float16")
        model = keras_2.Sequential([keras_2.Input((8,)), keras_2.layers.Dense(1)])
        model.compile("sgd", "mse")
        model.fit(x[0], x[1, :, 0], batch_size=1, verbose=0)
        """
    dump = record.own(source)
    assert diagnose(dump).warnings == ()
    assert "nearing" not in printed(dump)


def test_a_warning_in_a_gradient_names_the_forward_line(record):
    source = """
        import tensorflow.compat.v1 as tf
        tf.disable_v2_behavior()
        level, gain = tf.placeholder(tf.float32, []), tf.Variable(1.0)
        loss = tf.log(level * gain)  # steep
        train = tf.train.GradientDescentOptimizer(0.0).minimize(loss)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            for step in range(4):
                session.run(train, {level: 10.0 ** (-11 * step)})
        """
    (warning,) = diagnose(record.own(source)).warnings
    assert warning.startswith(f"The gradient of Log at train.py:{line_of(source, '# steep')} reached 1e+33")


def test_growth_is_dated_by_the_training_step_when_two_functions_train(record):
    source = """
        import tensorflow as tf

        def trainer(weight):
            def step(rate):
                with tf.GradientTape() as tape:
                    loss = weight * weight
                weight.assign_sub(rate * tape.gradient(loss, weight))
                return loss
            return tf.function(step)

        critic, generator = trainer(tf.Variable(1.0)), trainer(tf.Variable(1.0))
        for number in range(70):
            critic(tf.constant(0.01))
            generator(tf.constant(0.0 if number < 40 else -4.0))
        """
    finding = diagnose(record.own(source)).findings[0]
    assert 38 <= finding.growth.step <= 41
    assert finding.growth.training_step == 2 * finding.growth.step + 1
    assert f"It began in step {finding.growth.training_step} " in finding.explanation
