"""Symptoms of real recordings: in `tfdbg diagnose`, in packs and in reports, and what the flags leave out of them."""

import struct

import numpy as np
import pytest
from msgspec.structs import replace

from tensorboard_plugin_tfdbg import Symptom
from tensorboard_plugin_tfdbg.cli.main import main
from tensorboard_plugin_tfdbg.sharing.anonymizer import Anonymizer
from tensorboard_plugin_tfdbg.sharing.privacy import Privacy
from tensorboard_plugin_tfdbg.store.index.trainings import latest_trainings

from ..support.dumps import copy_of, diagnose, line_of, read
from ..support.programs import HEALTHY
from ..workers.jobs import run_job
from .comparing import all_bytes, as_shown, share

WILD = 3133725.0
# The name of the host is in the names of the model and of a layer.
TROUBLED = """
import socket, sys
import keras, numpy as np, tensorboard_plugin_tfdbg as tfdbg

socket.gethostname = lambda: "gpu" + "box7"
tfdbg.record(sys.argv[1])
keras.utils.set_random_seed(0)
x = np.random.default_rng(0).normal(size=(1024, 4)).astype("float32")
y = 2 * x[:, :1]
y[40 * 16] = 12534900 / 4
bias = keras.initializers.Constant(-10)
hidden = keras.layers.Dense(8, "relu", bias_initializer=bias, name=f"{socket.gethostname()}_hidden")  # trade secret
model = keras.Sequential([keras.Input((4,)), hidden, keras.layers.Dense(1)], name=socket.gethostname())
model.compile(keras.optimizers.Adam(0.01), "mse")
model.fit(x, y, batch_size=16, shuffle=False, verbose=0)
"""
OVERFLOW = """
import tensorflow as tf

x = tf.fill([2, 4], tf.constant(400, tf.float16))
print(x / tf.reduce_mean(x * x, -1, keepdims=True))
"""
JOB = """
import keras, numpy as np, tensorflow as tf

strategy = tf.distribute.MultiWorkerMirroredStrategy()
with strategy.scope():
    hidden = keras.layers.Dense(8, "relu", bias_initializer=keras.initializers.Constant(-10), name="hidden")  # dead
    model = keras.Sequential([keras.Input((4,)), hidden, keras.layers.Dense(1)])
    optimizer = keras.optimizers.SGD(0.01)
x = np.random.default_rng(0).normal(size=(16, 4)).astype("float32")

def replica_step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(tf.constant(x)) - x[:, :1]))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    return loss

@tf.function
def train_step():
    return strategy.reduce("SUM", strategy.run(replica_step), None)

for step in range(30):
    train_step()
"""
SECRETS = {
    "--no-source": [b"trade secret"],
    "--no-values": [b"3133725", struct.pack(">d", WILD)],
    "--anonymize": [b"gpubox7"],
}


@pytest.fixture
def troubled(record):
    return record.program(TROUBLED, None)


def tables_of(logdir):
    return latest_trainings(read(logdir).annotations.trainings)


def lines_of(recording):
    """Of each training's signals."""
    tables = latest_trainings(recording.annotations.trainings)
    frames = [[recording.stacks.resolve(one.code_location).user_frame for one in own.record.signals] for own in tables]
    return [[frame and frame.line for frame in own] for own in frames]


def test_a_symptom_fails_the_command_only_if_asked(record, troubled, tmp_path, capsys):
    assert main(["diagnose", str(troubled)]) == 0
    text = capsys.readouterr().out
    assert "Symptom: dead units in layer" in text
    assert 'gpubox7_hidden", from step 0' in text and "loss spike, at step 40" in text
    assert main(["diagnose", str(troubled), "--fail-on-symptoms"]) == 1
    assert capsys.readouterr().out == text
    assert main(["diagnose", str(record.program(HEALTHY)), "--fail-on-symptoms"]) == 0

    copy_of(troubled, tmp_path / "troubled")
    copy_of(record.program(HEALTHY, "NO_TENSOR"), tmp_path / "unknown")
    assert main(["diagnose", str(tmp_path), "--json"]) == 3
    assert main(["diagnose", str(tmp_path), "--json", "--fail-on-symptoms"]) == 1
    assert main(["diagnose", str(tmp_path), "--run", "unknown", "--fail-on-symptoms"]) == 3


def test_an_overflow_that_is_a_symptom_is_not_said_to_do_no_harm(record, capsys):
    dump = record.own(OVERFLOW)
    diagnosis = diagnose(dump)
    assert (diagnosis.verdict, [one.kind for one in diagnosis.symptoms]) == ("harmless", ["silent_overflow"])
    assert main(["diagnose", str(dump), "--markdown"]) == 0
    for shown in (str(diagnosis), diagnosis._repr_html_(), capsys.readouterr().out):
        assert "silent overflow" in shown and "no harm" not in shown and "Harmless" not in shown


@pytest.mark.usefixtures("little_room")
def test_a_pack_keeps_the_symptoms_their_events_and_the_training(troubled, tmp_path, capsys):
    pack = share("pack", troubled, tmp_path / "run.zip")
    account = capsys.readouterr().out
    assert "clean (2 symptoms)" in account and "a value of its batch" in account and "of each layer" in account
    assert len(read(pack).traces) < len(read(troubled).traces)
    assert as_shown(pack) == as_shown(troubled) and diagnose(pack).symptoms[0].ref

    (ours,), (theirs,) = tables_of(pack), tables_of(troubled)
    assert len(read(pack).annotations.trainings) == 1
    np.testing.assert_array_equal(ours.values, theirs.values)
    assert lines_of(read(pack)) == lines_of(read(troubled))
    assert line_of(TROUBLED, "# trade secret") in lines_of(read(pack))[0]
    assert theirs.record.spikes[0].anomaly and not ours.record.spikes[0].anomaly


@pytest.mark.parametrize("command", ["pack", "report", "--markdown", "--json"])
def test_each_flag_removes_its_secrets_and_no_others(troubled, tmp_path, capsys, command):
    for given in SECRETS:
        if command.startswith("--"):
            assert main(["diagnose", str(troubled), command, given]) == 0
            output = capsys.readouterr().out.encode()
        else:
            output = all_bytes(share(command, troubled, tmp_path / "output.zip", given).read_bytes())
        for flag, secrets in SECRETS.items():
            assert any(secret in output for secret in secrets) == (flag != given), (given, flag)


def test_without_values_a_training_has_only_rough_magnitudes(troubled, tmp_path):
    (ours,), (theirs,) = tables_of(share("pack", troubled, tmp_path / "run.zip", "--no-values")), tables_of(troubled)
    sizes, shares = ours.columns("loss", "activation", "gradient", "weight", "update"), ours.columns("dead")
    kept = ours.values[:, sizes]
    assert set(np.frexp(kept[np.isfinite(kept)])[0].tolist()) == {0, 0.5}
    np.testing.assert_allclose(kept, theirs.values[:, sizes], rtol=0.42)
    np.testing.assert_array_equal(ours.values[:, shares], theirs.values[:, shares])
    assert (ours.record.first_loss, ours.record.spikes) == (None, ())


def test_without_values_a_symptom_keeps_its_steps_counts_and_names():
    text = "Since step 1,200, 15 of 16 units of conv-2/dense_1 at a.py:7 gave 0, and 95% of row 3 held {} and ±{}."
    symptom = Symptom(kind="spike", step=0, file=None, line=None, explanation="", suggestion="")
    for values in (("0.25", "7"), ("-1.5e-07", "1,000"), ("-3", "0.031")):
        shared = Privacy(values=False).applied_to(replace(symptom, explanation=text.format(*values)))
        assert shared.explanation == text.format("[value]", "[value]")


def test_a_host_that_is_named_like_a_symptom_leaves_its_kind_alone(troubled):
    diagnosis = replace(diagnose(troubled), unchecked_symptoms=("spike",))
    shared = Privacy(anonymizer=Anonymizer(["spike"], [])).applied_to(diagnosis)
    assert (shared.symptoms[-1].kind, shared.unchecked_symptoms) == ("spike", ("spike",))


@pytest.mark.usefixtures("little_room")
def test_a_job_has_each_symptom_once_and_every_worker_s_training(record, tmp_path):
    logdir = run_job(record, JOB, "record")
    (symptom,) = diagnose(logdir).symptoms
    assert (symptom.kind, symptom.layer, symptom.worker) == ("dead_units", "hidden", "worker 0")
    assert symptom.line == line_of(JOB, "# dead") and symptom.ref
    assert lines_of(read(logdir)) == lines_of(read(logdir / "worker_1")) * 2

    pack = share("pack", logdir, tmp_path / "run.zip")
    assert as_shown(pack) == as_shown(logdir) and lines_of(read(pack)) == lines_of(read(logdir))
