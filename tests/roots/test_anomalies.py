"""What counts as unusual in a batch, and what does not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tensorboard_plugin_tfdbg.recorder.core.input_anomalies import anomalies_in, range_of

from ..support.cases import needs_keras_3
from ..support.dumps import diagnose

RNG = np.random.default_rng(0)


def found(batches):
    return [(one.kind, one.step, one.rows, one.feature) for one in anomalies_in("x", dict(enumerate(batches)))]


@pytest.mark.parametrize(
    "batches",
    [
        RNG.normal(size=(20, 16, 8)),
        RNG.lognormal(size=(20, 16)),
        RNG.random((5, 4, 8, 8, 3)),
        RNG.random((20, 16, 8)) < 0.02,
        [RNG.normal(size=(4, length)) for length in (3, 9, 5)],
    ],
)
def test_ordinary_data_has_none(batches):
    assert found([np.asarray(batch, "float32") for batch in batches]) == []


@given(st.integers(0, 9), st.integers(0, 15), st.integers(0, 7), st.sampled_from([-999, 9999, 1e30]))
def test_an_outlier_is_placed_exactly(step, row, feature, value):
    batches = np.random.default_rng(1).normal(size=(10, 16, 8)).astype("float32")
    batches[step, row, feature] = value
    (anomaly,) = anomalies_in("x", dict(enumerate(batches)))
    assert found(batches) == [("outlier", step, (row,), feature)]
    assert (anomaly.value, anomaly.shown.marked) == (pytest.approx(value), (feature,))


def test_a_sentinel_in_a_tenth_of_the_rows_is_still_no_scale():
    batches = RNG.normal(size=(4, 20, 3))
    batches[:, :2, 1] = -999
    assert found(batches) == [("outlier", step, (0, 1), 1) for step in range(4)]


@given(
    arrays.arrays(
        st.sampled_from(["float16", "float64", "uint8", "int64"]), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_any_array_can_be_looked_at(array):
    kinds = {one.kind for one in anomalies_in("x", {0: array, 1: array})}
    assert ("non_finite" in kinds) == (not np.isfinite(array).all())
    assert len(range_of("x", {0: array}).lows) == len(np.atleast_1d(array))


def test_a_blank_row_is_noted_only_if_it_is_new():
    batches = RNG.normal(size=(3, 8, 5))
    batches[2, 6] = 255
    assert range_of("x", dict(enumerate(batches))).blank_rows == (6,)
    batches[0, 1] = 0
    assert range_of("x", dict(enumerate(batches))).blank_rows == ()


def test_huge_values_that_cancel_are_an_overflow_with_its_root_in_the_data(record):
    source = """
import numpy as np, tensorflow as tf

w, x = tf.Variable(1.0), np.random.default_rng(0).random((6, 8, 4096), "float32")
x[4, 3] = np.where(x[4, 3] < 0.5, 3e38, -3e38)

@tf.function
def step(x):
    w.assign_add(tf.reduce_sum(x))

for batch in x:
    step(batch)
"""
    finding = diagnose(record.own(source)).findings[0]
    assert (finding.cause, finding.root.kind, finding.root.row.index) == ("overflow", "data", 3)


@pytest.mark.parametrize(("scale", "kind"), [(1, "learning_rate"), (500, "data")])
@pytest.mark.thorough(but=[1])
@needs_keras_3
def test_ids_may_be_large_but_whole_targets_may_not(record, scale, kind):
    source = f"""
import keras, numpy as np

keras.utils.set_random_seed(0)
ids, y = np.random.randint(5000, size=(512, 6)), np.random.randint(1, 6, size=512) * {scale}
layers = [keras.layers.Embedding(5000, 8), keras.layers.Flatten(), keras.layers.Dense(16), keras.layers.Dense(1)]
model = keras.Sequential(layers)
model.compile(keras.optimizers.SGD({2 / scale**0.5}), "mse")
model.fit(ids, y, verbose=0)
"""
    root = diagnose(record.own(source)).findings[0].root
    assert root.kind == kind
    assert "x" not in root.fix.replace(":", " ").split()


def test_an_empty_list_beside_the_rows_is_no_empty_batch(record):
    source = """
import tensorflow as tf

w = tf.Variable(0.0)
tf.function(lambda images, boxes: w.assign(tf.math.log(w * tf.reduce_sum(images))))(tf.ones((2, 3)), tf.ones((0, 4)))
"""
    assert diagnose(record.own(source)).findings[0].root.kind == "formula"


@needs_keras_3
def test_the_programs_own_schedule_is_never_called_for_us(record):
    source = """
import keras, numpy as np, tensorflow as tf

class Counting(keras.optimizers.schedules.LearningRateSchedule):
    calls = 0

    def __call__(self, step):
        Counting.calls += tf.executing_eagerly()
        return 3.0

x = np.random.default_rng(0).normal(size=(512, 8))
model = keras.Sequential([keras.layers.Dense(16), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(Counting()), "mse")
model.fit(x, x[:, :1], verbose=0)
assert Counting.calls < 3, Counting.calls
"""
    assert diagnose(record.own(source)).findings[0].root.kind == "learning_rate"
