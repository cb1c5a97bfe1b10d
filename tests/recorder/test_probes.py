"""What the probes report is true."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tensorboard_plugin_tfdbg.formats.health import BAD, NAN, flags_of, health_from_extremes, health_of_array
from tensorboard_plugin_tfdbg.store.model.refs import TraceRef
from tensorboard_plugin_tfdbg.structure.navigator import Navigator

from ..support.dumps import diagnose, line_of, read

LISTENING = """
import os, numpy as np, tensorflow as tf
del os.environ["XLA_FLAGS"]  # Here it is the optimised code that matters.
from tensorboard_plugin_tfdbg.formats.health import BAD, flags_of, health_of_array
from tensorboard_plugin_tfdbg.recorder.core import events
from tensorboard_plugin_tfdbg.recorder.tensorflow import hooks

class Ear(events.Listener):
    def hear(self, event):
        if event.function:
            self.traces = list(event.all_traces())
    def fail(self, error):
        raise error
    def abandon(self):
        pass

ear = Ear()
hooks.attach(ear)
"""


@pytest.mark.parametrize("xla", [False, True])
def test_one_bad_element_shows_in_any_place_and_dtype(record, xla):
    """That Min and Max pass NaN on is a property of each kernel, vectorised part and remainder alike."""
    record.check(
        LISTENING
        + f"""
for dtype in (tf.float16, tf.bfloat16, tf.float32, tf.float64, tf.complex64, tf.complex128):
    function = tf.function(lambda x: tf.reverse(x, [0])[::-1], jit_compile={xla})
    for size in (1, 37, 70_001):
        for place in {{0, size // 2, size - 1}}:
            for value, flag in ((np.nan, 1), (-np.nan, 1), (-np.inf, 2), (np.inf, 4), (3.0, 0)):
                elements = np.ones(size, dtype.as_numpy_dtype)
                elements[place] = value
                function(tf.constant(elements))
                health = ear.traces[-1].health
                assert flags_of(health) & BAD == flag, (dtype, size, place, value, health)
                assert (health.shape, health.dtype) == ((size,), dtype.name)
                assert flag or health.max == 3
"""
    )


@pytest.mark.parametrize("xla", [False, True])
@pytest.mark.thorough(but=[False])
def test_extremes_and_counts_are_those_of_the_values(record, xla):
    record.check(
        LISTENING
        + f"""
def work(x, scalar):
    chain = [-x, scalar - x, x - scalar, x * scalar, x / scalar, tf.nn.relu(x), tf.sqrt(x), tf.math.log(x)]
    return [tf.identity(value) for value in (*chain, tf.reshape(chain[3], [-1]) + scalar)]

random, checked = np.random.default_rng(0), 0
for shape in ([4, 5], [None, 5], None):
    function = tf.function(work, jit_compile={xla}, input_signature=[tf.TensorSpec(shape), tf.TensorSpec([])])
    for _ in range(40):
        rows = 4 if shape == [4, 5] else random.integers(3)
        x = random.choice([-3e38, -2, 0, 0.3, 1, 7, 3e38][random.integers(4) :], (rows, 5))
        results = function(x.astype("float32"), random.choice([-2.5, 0.5, 3.0]).astype("float32"))
        for trace, result in zip(ear.traces[2:], results, strict=True):
            truth = health_of_array(result.numpy(), "float32")
            assert trace.health.finite == truth.finite and trace.health.size == truth.size, (trace, truth)
            for field in ("min", "max", "nan", "neg_inf", "pos_inf", "negative", "zero", "positive"):
                assert getattr(trace.health, field) in (None, getattr(truth, field)), (trace, truth)
            assert not (truth.finite and truth.size) or None not in (trace.health.min, trace.health.max)
            assert truth.finite or trace.site.op.type != "Log" or trace.health.nan == truth.nan
            checked += 1
assert checked == 1080
"""
    )


@given(
    arrays.arrays(np.float32, st.integers(0, 4), elements=st.sampled_from([-math.inf, -1, 0, 2, math.inf, math.nan]))
)
def test_a_range_claims_nothing_untrue(values):
    truth = health_of_array(values, "float32")
    low, high = values.min(initial=math.inf), values.max(initial=-math.inf)
    claimed = health_from_extremes("float32", values.shape, values.size, float(low), float(high))
    for field in ("finite", "size", "min", "max", "nan", "neg_inf", "pos_inf", "negative", "zero", "positive"):
        assert getattr(claimed, field) in (None, getattr(truth, field))
    assert flags_of(claimed) & BAD in (flags_of(truth) & BAD, flags_of(truth) & NAN or None)


@pytest.mark.parametrize("xla", [False, True])
@pytest.mark.thorough(but=[False])
def test_a_late_iteration_of_a_long_loop_is_kept(record, xla):
    source = f"""
        import tensorflow as tf

        @tf.function(jit_compile={xla})
        def total(x):
            for i in tf.range(1000.0):
                x += tf.maximum(tf.math.log(i % 7), 0.0)
                x += 1 / (i - 700)  # origin
            return x

        print(total(tf.zeros(2)))
        """
    dump = record.own(source)
    finding = diagnose(dump).findings[0]
    assert (finding.op_type, finding.line, finding.certain) == ("RealDiv", line_of(source, "# origin"), True)
    assert read(dump).trace_iteration(int(finding.ref[1:])) == 700
    assert len(read(dump).traces) < 1000


def test_each_call_of_a_nested_function_has_its_own_stack(record):
    source = """
        import tensorflow as tf

        @tf.function
        def root(x):
            return tf.sqrt(x)

        @tf.function
        def step(x):
            fine = root(x)
            return root(fine - 9)  # the call

        print(step(tf.constant(4.0)))
        """
    dump = record.own(source)
    stack = Navigator(read(dump)).stack(TraceRef(int(diagnose(dump).findings[0].ref[1:])))
    lines = [stack.frames[depth].line for depth in stack.user_depths]
    assert lines[-2:] == [line_of(source, "# the call"), line_of(source, "tf.sqrt")]


@pytest.mark.parametrize("options", ["jit_compile=False", "jit_compile=True", "run_eagerly=True"])
@pytest.mark.thorough(but=["jit_compile=False"])
def test_a_built_in_layer_is_blamed_where_it_was_built(record, options):
    source = f"""
        import keras, numpy as np

        model = keras.Sequential([keras.Input((2,))])
        model.add(keras.layers.Rescaling(2.0))
        model.add(keras.layers.Activation("exponential"))  # origin
        model.add(keras.layers.Dense(1, name="head"))
        model.compile("sgd", "mse", {options})
        model.fit(np.full((4, 2), 50.0), np.zeros(4), verbose=0)
        """
    finding = diagnose(record.own(source)).findings[0]
    assert (finding.op_type, finding.line) == ("Exp", line_of(source, "# origin"))
    assert any(name.endswith("head/kernel") for name in finding.variables)


@pytest.mark.parametrize("xla", [False, True])
@pytest.mark.thorough(but=[False])
def test_steps_per_execution_gives_the_true_step(record, xla):
    source = f"""
        import keras, numpy as np, tensorflow as tf

        y = np.ones((400, 1), "float32")
        y[290] = 0
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
        model.compile("sgd", lambda y, p: tf.square(p - tf.math.log(y)), steps_per_execution=100, jit_compile={xla})
        model.fit(y, y, batch_size=1, shuffle=False, verbose=0)
        """
    (finding,) = diagnose(record.own(source)).findings
    assert (finding.op_type, finding.step, finding.certain) == ("Log", 290, True)


@pytest.mark.parametrize("xla", [False, True])
def test_a_graph_sums_up_units_as_the_host_does(record, xla):
    record.check(
        LISTENING
        + f"""
from tensorboard_plugin_tfdbg.dialects.kinds import Activation
from tensorboard_plugin_tfdbg.recorder.core.training.units import sample_slices, summary_of

events_heard = []
ear.hear = events_heard.append
activations = {{
    "Relu": (tf.nn.relu, Activation.RECTIFIER),
    "Sigmoid": (tf.sigmoid, Activation.SIGMOID),
    "Tanh": (tf.tanh, Activation.TANH),
    "Softmax": (tf.nn.softmax, Activation.SOFTMAX),
}}
for dtype, shape in ((tf.float32, (200, 70)), (tf.float16, (3, 20, 5)), (tf.float64, (4, 3))):
    weight = tf.Variable(1, dtype=dtype)

    @tf.function(jit_compile={xla})
    def step(x):
        with tf.GradientTape() as tape:
            outputs = {{name: function(weight * x) for name, (function, _) in activations.items()}}
            loss = sum(map(tf.reduce_mean, outputs.values()))
        return outputs, tape.gradient(loss, weight)

    x = np.random.default_rng(0).choice([-20, -0.5, 0.25, 1, 20], shape)
    x[..., 1] = -1  # A dead unit.
    outputs, _ = step(tf.constant(x, dtype))
    event = next(one for one in reversed(events_heard) if one.function == "step")
    assert sorted(units.site.op.type for units in event.layout.units) == sorted(activations)
    for site, offset, length in event.layout.units:
        activation = activations[site.op.type][1]
        sample = outputs[site.op.type].numpy()[sample_slices(shape, activation)]
        np.testing.assert_allclose(event.log[offset : offset + length], summary_of(sample, activation), 1e-3)
"""
    )
