"""What the guard costs, what it does when it cannot guard, and what it leaves behind."""

import signal

import numpy as np
import pytest

from tensorboard_plugin_tfdbg.recorder.guard.memory import available_memory

from ..support.cases import HAS_KERAS_3
from ..support.dumps import diagnose
from ..support.recorder import printed
from .test_step_functions import PRELUDE, run

TWO_DEVICES = """
import tensorflow as tf
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
"""


def test_what_cannot_be_guarded_is_said_once_and_goes_on(record):
    source = """
from tensorboard_plugin_tfdbg.recorder.tensorflow.guard import step_check as check

def trains(function):
    steps.assign(0)
    for number in range(3):
        function(batch(number))
    assert int(steps) == 3

def guarded(name):
    return tfdbg.guard(step, f"{sys.argv[1]}/{name}")

trains(tf.function(guarded("nested")))
with tf.distribute.experimental.CentralStorageStrategy().scope():
    central = guarded("central")
trains(central)

class TPUStrategy(tf.distribute.OneDeviceStrategy):
    pass

with TPUStrategy("CPU:0").scope():
    on_tpu = guarded("tpu")
trains(on_tpu)
check._planned = None
trains(guarded("fault"))
"""
    dump = run(record, source)
    reasons = {
        "nested": "inside a tf.function",
        "central": "CentralStorage",
        "tpu": "TPUs",
        "fault": "fault of its own",
    }
    for name, reason in reasons.items():
        diagnosis = diagnose(dump / name)
        assert (diagnosis.verdict, printed(dump).count(reason)) == ("unknown", 1)
        assert any(reason in note for note in diagnosis.notes)


def test_a_session_goes_on_and_the_verdict_is_unknown(record):
    source = """
import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
w = tf.Variable(1.0)
update = w.assign_sub(1.0)
with tf.Session() as session:
    session.run(w.initializer)
    print([float(session.run(update)) for _ in range(2)])
"""
    dump = record.program(source, None, recorder="guard")
    assert "[0.0, -1.0]" in printed(dump)
    assert printed(dump).count("tfdbg:") == printed(dump).count("cannot check a TF1 session") == 1
    assert diagnose(dump).verdict == "unknown"


def test_without_room_for_a_snapshot_each_step_is_checked_and_the_batch_is_kept(record):
    source = """
error = failure_of(tfdbg.guard(step, sys.argv[1], memory_limit=8, on_failure="skip"))
assert error.step == 25 and "cannot be skipped" in str(error), error
np.testing.assert_array_equal(np.load(error.folder + "/batch.npz")["x"], batch(25))
"""
    dump = run(record, source)
    diagnosis = diagnose(dump)
    assert (diagnosis.verdict, diagnosis.findings[0].training_step) == ("harmful", 25)
    assert "--memory-limit" in diagnosis.notes[0]
    assert printed(dump).count("Each step is still checked") == 1


def test_snapshots_are_on_the_host_and_hold_replicas_once(record):
    source = """
import gc
from tensorboard_plugin_tfdbg.recorder.guard.journal import Journal
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
with strategy.scope():
    big = tf.Variable(tf.ones([1000]), aggregation=tf.VariableAggregation.MEAN)

@tf.function
def mirrored(x):
    strategy.run(lambda: big.assign_add(tf.reduce_sum(tf.math.log(x)) * tf.ones([1000])))

guarded = tfdbg.guard(mirrored, sys.argv[1], memory_limit=6000, snapshot_every=2)
for number in range(5):
    guarded(batch(number))
(journal,) = [one for one in gc.get_objects() if type(one) is Journal]
first, second = journal.segments[-1].snapshot.values()
assert first is second and first.device.endswith("CPU:0")
assert failure_of(guarded).diagnosis.findings[0].op_type == "Log"
"""
    record.check(TWO_DEVICES + PRELUDE + source)


def test_a_healthy_step_fetches_one_small_vector_and_the_loss_and_has_no_conditional(record):
    source = """
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import kernels

half = tf.Variable(tf.ones([5], tf.float16))
masking = tf.function(lambda x: (step(x), tf.where(x > 1.5, x, -np.inf), half.assign(half)))
guarded, x = tfdbg.guard(masking, sys.argv[1]), tf.constant(batch(0))
for _ in range(3):
    guarded(x)
fetched, called = [], []
kind, quick_execute = type(x), execute.quick_execute
for name in ("_numpy", "numpy"):
    setattr(kind, name, lambda self, fetch=kind._numpy: fetched.append(self.shape) or fetch(self))
execute.quick_execute = lambda name, *rest: called.append(name) or quick_execute(name, *rest)
guarded(x)
assert [shape for shape in fetched if shape.rank] == [[7]] and len(called) == 2, (fetched, called)
for node in context.context().get_function_def(called[1]).node_def:
    assert node.op not in ("If", "StatelessIf", "Switch", "Case"), node
    devices = {kernel.device_type for kernel in kernels.get_registered_kernels_for_op(node.op).kernel}
    assert devices & {"GPU", "DEFAULT"} or not tf.test.is_built_with_cuda(), node
"""
    run(record, source)


def test_a_killed_run_shows_how_far_it_got(record):
    source = """
import signal, time
guarded = tfdbg.guard(step, sys.argv[1])
for number in range(8):
    time.sleep(1.1 * (number == 7))
    guarded(batch(number))
os.kill(os.getpid(), signal.SIGKILL)
"""
    notes = " ".join(diagnose(run(record, source, status=-signal.SIGKILL)).notes)
    assert "of 8 training steps" in notes
    assert "killed" in notes


def test_an_eager_loop_skips_its_bad_batch_and_keeps_it(record):
    source = """
from tensorboard_plugin_tfdbg.recorder.tensorflow.guard.automatic import AutomaticGuard
from tensorboard_plugin_tfdbg.recorder.guard.step_guard import Settings
import keras

def trained(numbers):
    keras.utils.set_random_seed(0)
    model, optimizer = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)], name="own"), keras.optimizers.Adam()
    for number in numbers:
        x = tf.constant(batch(number, bad=(3,)))
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(tf.math.log(x))))
        optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_weights), model.trainable_weights))
    return model.get_weights(), int(optimizer.iterations)

expected = trained([0, 1, 2, 4, 5])
AutomaticGuard(sys.argv[1], Settings("skip", 1), sys.exit)
np.testing.assert_equal(trained(range(6)), expected)
np.save(sys.argv[1] + "-expected", batch(3, bad=(3,)))
"""
    dump = run(record, source)
    (finding,) = diagnose(dump).findings
    assert (finding.op_type, finding.training_step, finding.iteration) == ("Log", 3, 3)
    assert finding.model == ("own" if HAS_KERAS_3 else None)  # Keras 2's layers read their variables without a record.
    (saved,) = np.load(dump / "step-3" / "batch.npz").values()
    np.testing.assert_array_equal(saved, np.load(f"{dump}-expected.npy"))


@pytest.mark.parametrize(
    ("entry", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 5000, "job/memory.current": 3000}),
        ("4:memory:/gone", {"memory/memory.limit_in_bytes": 5000, "memory/memory.usage_in_bytes": 3000}),
    ],
)
def test_the_memory_that_is_available_is_that_of_the_tightest_cgroup(tmp_path, entry, files):
    assert available_memory(tmp_path) > 2000
    for name, text in {"../../../proc/self/cgroup": entry, **files}.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    assert available_memory(tmp_path) == 2000
