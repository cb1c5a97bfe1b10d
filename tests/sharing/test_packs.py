"""A pack says what its logdir says."""

import json
import math
import shutil
import socket
import zipfile

import fsspec
import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main
from tensorboard_plugin_tfdbg.queries.views.stored_values import StoredValues
from tensorboard_plugin_tfdbg.sharing import pack_excerpts
from tensorboard_plugin_tfdbg.store.index.magnitudes import first_of_each_series
from tensorboard_plugin_tfdbg.store.model.refs import TraceRef, parse_ref

from ..support.cases import SOURCES
from ..support.dumps import copy_of, diagnose, file_of, read
from ..support.programs import EARLY_FAULT, HEALTHY, MIXED
from ..workers.jobs import run_job, training
from .comparing import all_bytes, as_shown, share

STAYS_NAN = EARLY_FAULT.replace("STEPS", "300")
LONG_LOOP = """
import tensorflow as tf

@tf.function
def epoch(x):
    for i in tf.range(400):
        x = x + tf.math.log(tf.abs(tf.cast(i - 250, tf.float32)))
    return x

epoch(tf.constant(0.0))
"""
TF1_FILES = """
import sys
import tensorflow.compat.v1 as tf
from tensorflow.python.debug.wrappers.dumping_wrapper import DumpingDebugWrapperSession

tf.disable_eager_execution()
x = tf.placeholder(tf.float32, [2])
loss = tf.reduce_sum(tf.log(x))
session = DumpingDebugWrapperSession(tf.Session(), sys.argv[1])
for step in range(30):
    session.run(loss, {x: [1, abs(step - 20)]})
"""
DUMPS = {
    "TF1 files": lambda record: record.program(TF1_FILES, None),
    "function": lambda record: record.case("mask_then_overflow"),
    "eager": lambda record: record.case("distance_gradient_eager"),
    "session": lambda record: record.case("v1_session"),
    "dataset": lambda record: record.case("cleaned_in_map_harmful"),
    "full tensors": lambda record: record.program(MIXED, "FULL_TENSOR"),
    "no values": lambda record: record.program(HEALTHY, "NO_TENSOR"),
    "clean": lambda record: record.program(HEALTHY),
    "stays NaN": lambda record: record.program(STAYS_NAN),
    "evicted": lambda record: record.program(STAYS_NAN, buffer=1000),
    "long loop": lambda record: record.program(LONG_LOOP),
    "own": lambda record: record.own(SOURCES["where_gradient"]),
    "own session": lambda record: record.own(SOURCES["v1_session"]),
    "divergence": lambda record: record.own(SOURCES["divergence"]),
    "guarded": lambda record: record.program(SOURCES["log_zero"], None, recorder="guard"),
    "job": lambda record: run_job(record, training({(1, 3): "forward"}), "stock"),
    "own job": lambda record: run_job(record, training({(1, 3): "forward"}), "record"),
    "half a job": lambda record: run_job(record, training({(1, 3): "forward"}), "record") / "worker_0",
}


@pytest.mark.parametrize("kind", DUMPS)
@pytest.mark.parametrize("room", ["ample", "little"])
@pytest.mark.thorough(but=["little"])
def test_the_same_diagnosis_and_the_same_events_behind_it(record, tmp_path, request, kind, room):
    if room == "little":
        request.getfixturevalue("little_room")
    dump = DUMPS[kind](record)
    assert as_shown(share("pack", dump, tmp_path / "run.zip")) == as_shown(dump)


def test_a_long_run_keeps_the_steps_around_its_fault(record, tmp_path, little_room, capsys):
    pack = share("pack", record.program(STAYS_NAN), tmp_path / "run.zip")
    steps = set(read(pack).calls.step.tolist())
    assert {4, 5} <= steps and len(steps) < 10
    assert "with the events of steps" in capsys.readouterr().out
    assert (diagnose(pack).findings[0].step, diagnose(pack).findings[0].count) == (5, 1)


def test_a_long_loop_keeps_the_iterations_around_its_fault(record, tmp_path, little_room):
    dump = record.program(LONG_LOOP)
    assert len(read(share("pack", dump, tmp_path / "run.zip")).traces) < len(read(dump).traces) / 10


def test_the_kept_steps_alone_lead_to_the_same_origin(record, tmp_path, little_room, monkeypatch):
    dump = record.program(STAYS_NAN)
    pack = share("pack", dump, tmp_path / "run.zip")
    monkeypatch.setattr("tensorboard_plugin_tfdbg.diagnosis.diagnoser.stored_diagnosis", lambda _: None)
    ours, theirs = (diagnose(logdir).findings[0] for logdir in (pack, dump))
    assert (ours.step, ours.line, ours.explanation) == (theirs.step, theirs.line, theirs.explanation)


def test_a_divergence_keeps_its_whole_history(record, tmp_path, little_room):
    dump = DUMPS["divergence"](record)
    ours, theirs = (
        next(first_of_each_series(reversed(read(logdir).annotations.magnitudes)))
        for logdir in (share("pack", dump, tmp_path / "run.zip"), dump)
    )
    assert ours.log2_peaks.tobytes() == theirs.log2_peaks.tobytes()
    assert ours.last_steps.tolist() == theirs.last_steps.tolist()


def test_a_guarded_run_takes_the_values_of_its_origin_but_not_its_batch_or_weights(record, tmp_path):
    pack = share("pack", DUMPS["guarded"](record), tmp_path / "run.zip")
    assert [name for name in zipfile.ZipFile(pack).namelist() if "/" in name] == ["step-3/values.npz"]
    assert diagnose(pack).files == ("step-3/values.npz",)


def test_a_damaged_run_keeps_its_notes_and_its_doubt(record, tmp_path):
    dump = copy_of(record.case("log_zero"), tmp_path / "logs")
    for kind in ("graph_execution_traces", "source_files"):
        file_of(dump, kind).write_bytes(file_of(dump, kind).read_bytes()[20:])
    assert diagnose(dump).notes
    assert as_shown(share("pack", dump, tmp_path / "run.zip")) == as_shown(dump)


@pytest.fixture
def several(record, tmp_path):
    for folder, dump in [
        ("a/é 12:30", record.case("log_zero")),
        ("b", record.program(HEALTHY)),
        ("b", record.case("v1_session")),
        ("copy", record.case("log_zero")),
    ]:
        for file in dump.iterdir():  # Two dumps may have begun in the same second.
            (tmp_path / "logs" / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, tmp_path / "logs" / folder / f"{file.stem}{dump.parent.name}{file.suffix}")
    return tmp_path / "logs"


def test_several_runs_keep_their_names(several, tmp_path):
    shown = as_shown(share("pack", several, tmp_path / "run.zip"))
    assert set(shown) == {"a/é 12:30", "b", "b (2)", "copy"}
    assert shown == as_shown(several)


def test_a_pack_in_its_own_logdir_is_runs_of_its_own_and_is_not_packed_again(several):
    names = set(tfdbg.open_logdir(several))
    for _ in range(2):
        share("pack", several, several / "run.zip")
    assert set(tfdbg.open_logdir(several)) == names | {f"run.zip/{name}" for name in names}


def test_a_pack_can_be_packed_again_and_unzipped(record, tmp_path, little_room):
    dump = record.program(STAYS_NAN)
    again = share("pack", share("pack", dump, tmp_path / "first.zip"), tmp_path / "second.zip")
    zipfile.ZipFile(again).extractall(tmp_path / "unzipped")
    assert as_shown(again) == as_shown(tmp_path / "unzipped") == as_shown(dump)
    assert json.loads((tmp_path / "unzipped" / "tfdbg_pack.json").read_text())["version"] == 1


def test_any_zip_file_of_a_logdir_opens(several, tmp_path):
    assert as_shown(shutil.make_archive(tmp_path / "logs", "zip", several)) == as_shown(several)


def test_the_command_opens_a_pack_in_place(record, tmp_path, capsys):
    pack = share("pack", record.case("log_zero"), tmp_path / "run.zip")
    capsys.readouterr()
    assert main(["diagnose", str(pack)]) == 1
    assert "Step 3: Log made -Inf" in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == [pack]


@pytest.mark.parametrize("host", ["worker", "log", "1.lab.example"])
def test_an_anonymized_job_keeps_its_findings_whatever_a_host_is_called(record, tmp_path, monkeypatch, host):
    monkeypatch.setattr(socket, "gethostname", lambda: host)
    dump = DUMPS["own job"](record)
    pack = share("pack", dump, tmp_path / "run.zip", "--anonymize")
    (ours,), (theirs,) = (diagnose(logdir).findings for logdir in (pack, dump))
    assert (ours.worker, ours.op_type, ours.explanation) == ("worker 1", "Log", theirs.explanation)
    assert read(pack).graphs.devices == read(dump).graphs.devices
    assert read(dump).workers[0].membership.cluster.encode() not in all_bytes(pack.read_bytes())


def test_with_little_room_the_tensors_of_the_finding_come_first(record, tmp_path, monkeypatch):
    monkeypatch.setattr(pack_excerpts, "MAX_VALUE_BYTES", 1000)
    (run,) = tfdbg.open_logdir(share("pack", record.case("log_zero", "FULL_TENSOR"), tmp_path / "run.zip")).values()
    diagnosis, navigator = run.diagnose(), run._analysis.navigator
    arrays = StoredValues(navigator, diagnosis, run._location.file_sets[0])
    origin = parse_ref(diagnosis.findings[0].ref)
    output, given = (arrays.load(kept.id).elements.tolist() for kept in arrays.kept_for(origin).tensors)
    assert (given, output) == ([[0, 1]], [[-math.inf, 0]])
    sites = navigator.recording.traces.site
    assert arrays.kept_for(TraceRef(int((sites == sites[origin.index]).argmax()))).tensors == []


def test_a_logdir_and_a_pack_may_be_at_a_url(record, tmp_path):
    bucket, dump = fsspec.filesystem("memory"), DUMPS["guarded"](record)
    bucket.put(str(dump), f"/{tmp_path.name}", recursive=True)
    pack = share("pack", f"memory://{tmp_path.name}", tmp_path / "run.zip")
    bucket.put(str(pack), f"/{tmp_path.name}/run.zip")
    assert as_shown(f"memory://{tmp_path.name}/run.zip") == as_shown(dump)
    assert diagnose(pack).files == ("step-3/values.npz",)
    report = share("report", f"memory://{tmp_path.name}/run.zip", tmp_path / "report.html")
    assert "Step 3: Log made -Inf" in report.read_text(encoding="utf-8")


def test_a_large_job_keeps_the_worker_that_made_the_nan(record, tmp_path, monkeypatch):
    monkeypatch.setattr("tensorboard_plugin_tfdbg.sharing.pack_selection.MAX_WORKERS", 1)
    dump = DUMPS["job"](record)
    pack = share("pack", dump, tmp_path / "run.zip")
    assert [worker.name for worker in read(pack).workers] == ["worker 1"]
    (ours,), (theirs,) = (as_shown(logdir, ["name", "wall_time"]).values() for logdir in (pack, dump))
    assert ours == theirs
