"""A training's history stays small and true as rows are merged, and the rules bear any record."""

import math
import zlib
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from msgspec.structs import replace

from tensorboard_plugin_tfdbg.diagnosis.symptoms.rules import signs_in
from tensorboard_plugin_tfdbg.dialects.tensorflow.dialect import TENSORFLOW
from tensorboard_plugin_tfdbg.formats.training_records import Cut, Measure, Signal, Spike, Training
from tensorboard_plugin_tfdbg.recorder.core.training.history import MOST_ROWS, TrainingHistory
from tensorboard_plugin_tfdbg.store.index.trainings import table_from

LOSS = Signal("loss", "", "Mean", "float32")


def history_of(values, *signals, live=None):
    """A row of `values` has a step's loss and loss scale, and then its other signals."""
    history = TrainingHistory(0, LOSS)
    for key, signal in enumerate(signals):
        history.column(key, signal, ())
    for step, row in enumerate(np.array(values, float)):
        history.add(3 * step, row.copy(), np.isnan(row) & (np.arange(len(row)) != 1), live and live(step))
    return history


@given(st.integers(1, 1100), st.integers(0, 99))
@settings(max_examples=15)
def test_each_row_sums_up_its_own_steps(steps, seed):
    random = np.random.default_rng(seed)
    values = np.where(random.random((steps, 3)) < 0.1, math.nan, random.lognormal(size=(steps, 3)))
    table = history_of(values, Signal("gradient", "a", "w", "float32")).table(is_over=True)
    assert len(table.counts) <= MOST_ROWS
    assert table.counts.sum() == steps
    assert len(set(table.counts[:-1])) <= 1
    for row, own in enumerate(np.split(values, table.counts.cumsum()[:-1])):
        before, losses = table.counts[:row].sum(), own[~np.isnan(own[:, 0]), 0]
        assert (table.first_steps[row], table.last_steps[row]) == (3 * before, 3 * (before + len(own) - 1))
        expected = losses.mean() if len(losses) else math.nan, np.fmin.reduce(own[:, 1]), np.fmax.reduce(own[:, 2])
        np.testing.assert_allclose(table.values[row], expected, rtol=1e-6)
        assert table.bad_steps[row, 2] == np.isnan(own[:, 2]).sum()


def test_a_unit_is_dead_from_the_row_after_it_last_fired():
    dead = Signal("dead", "a", "Relu", "float32", units=4)
    history = history_of(
        [[1, math.nan, 0]] * 600, dead, live=lambda step: np.flatnonzero(step < np.r_[0, 100, 100, 600])
    )
    table = history.table(is_over=True)
    assert table.values[:, 2].tolist() == np.where(table.first_steps < 3 * 100, 0.25, 0.75).tolist()


def test_a_signal_that_comes_later_is_unknown_before():
    history = history_of([[1, math.nan]] * 300)
    history.column("late", Signal("weight", "a", "w", "float32"), ())
    history.add(900, np.array([1, math.nan, 7]), np.zeros(3, bool))
    np.testing.assert_equal(history.table(is_over=True).values[:, 2], [math.nan] * 150 + [7])


def kinds_of(losses, *, is_over=True):
    table = history_of([[loss, math.nan] for loss in losses]).table(is_over=is_over)
    return [(sign.kind, sign.step // 3) for sign in signs_in(table, TENSORFLOW)]


@pytest.mark.parametrize(
    ("losses", "signs"),
    [
        ([1.0] * 50 + [1e4] + [1.0] * 50, [("spike", 50)]),
        ([1.0] * 50 + [1e4, math.nan], [("spike", 50)]),
        ([1.0] * 50 + [30.0] + [1.0] * 50, []),
        ([2.0] * 5 + [1e-7] * 50 + [1e-2] + [1e-7] * 50, []),  # A converged loss flickers.
        ([2.0] * 5 + [1e-3] * 50 + [2.0] * 30, [("spike", 55)]),
        ([2.0] * 5 + [1e-3] * 50 + [2.0 * 0.9**step for step in range(30)], []),  # It learns another task.
        ([1.2**step for step in range(100)], [("growth", 3)]),
        ([-(1.2**step) for step in range(100)], [("growth", 3)]),
        ([1.01**step for step in range(100)], []),
        ([1.0] * 5 + [math.nan] * 100, []),
    ],
)
def test_the_course_of_a_loss(losses, signs):
    assert kinds_of(losses) == signs


def test_a_spike_is_not_told_while_it_may_be_the_start_of_a_divergence():
    assert kinds_of([1.0] * 50 + [1e4, 1.0], is_over=False) == []


NAMES = st.sampled_from(["", "a", "Relu", "Softmax", "{x}", "StopGradient"])
WHOLE = st.integers(-(2**63), 2**64) | st.integers(-2, 300)
SIGNALS = st.builds(
    Signal,
    st.sampled_from(get_args(Measure)),
    NAMES,
    NAMES,
    st.sampled_from(["float16", "float32", "?"]),
    is_hidden=st.booleans(),
    is_on_every_path=st.booleans(),
    units=WHOLE,
)
CUTS = st.builds(
    Cut,
    reason=st.sampled_from(["missing", "zero", "underflow"]),
    weights=st.lists(NAMES).map(tuple),
    layer=NAMES,
    op_type=st.none() | NAMES,
    begins_model=st.booleans(),
)


@st.composite
def records(draw):
    signals, rows = draw(st.lists(SIGNALS, min_size=1, max_size=8)), draw(st.integers(1, 12))
    shape, numbers = (rows, len(signals)), st.floats(width=32) | st.sampled_from([0.0, 1.0])
    steps = st.lists(WHOLE, min_size=rows, max_size=rows)
    return Training(
        time=0,
        number=0,
        guarded=draw(st.booleans()),
        is_over=draw(st.booleans()),
        first_loss=draw(st.none() | st.floats()),
        signals=signals,
        first_steps=draw(st.just(list(range(rows))) | steps),
        last_steps=draw(st.just(list(range(rows))) | steps),
        counts=draw(st.just([40] * rows) | steps),
        values=zlib.compress(draw(arrays("<f4", shape, elements=numbers)).tobytes()),
        bad_steps=zlib.compress(draw(st.just(np.zeros(shape, "<u4")) | arrays("<u4", shape)).tobytes()),
        spikes=tuple(draw(st.lists(st.builds(Spike, step=WHOLE, loss=st.floats(), usual=st.floats()), max_size=2))),
        cuts=tuple(draw(st.lists(CUTS, max_size=2))),
    )


@given(records())
@settings(max_examples=100)
@pytest.mark.filterwarnings("error")
def test_the_rules_bear_any_record(record):
    table = table_from(record)
    for sign in signs_in(table, TENSORFLOW) if table else ():
        assert bool(sign.explanation) == bool(sign.suggestion)


@given(records(), st.sampled_from(["signals", "first_steps", "last_steps", "counts"]))
def test_a_record_that_contradicts_itself_is_left_out(record, field):
    assert table_from(replace(record, **{field: getattr(record, field) * 2})) is None
    assert table_from(replace(record, values=record.values[:2])) is None
