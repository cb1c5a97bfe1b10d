"""What only a client made by hand can send, and the flags."""

import json
import queue
import subprocess
from unittest import mock

import grpc
import numpy as np
import pytest

from tensorboard_plugin_tfdbg.formats.tf1.protos import CLASSES
from tensorboard_plugin_tfdbg.tf1_receiver import read_ahead
from tensorboard_plugin_tfdbg.tf1_receiver.receiver import Receiver
from tensorboard_plugin_tfdbg.tf1_receiver.settings import Settings

from ..support.dumps import diagnose, framed, read
from ..support.tensorboard_process import WITHOUT_TENSORFLOW, wait_until
from . import wire

GRAPH = wire.definition(x=("Placeholder",), y=("Log", "x"))
BACKUP = "__debugger_data__/debugger_alert_registry_backup.json"
ZERO, MINUS_INF = np.float32([0]), np.float32([-np.inf])


def log_of_zero(address, path=""):
    opening = wire.graph_chunk(GRAPH[9:], 1, 2), wire.graph_chunk(GRAPH[:9], 0, 2), wire.metadata(path=path)
    return wire.send_events(address, *opening, wire.value("x", ZERO), wire.value("y", MINUS_INF))


def refusal(action, *arguments):
    with pytest.raises(grpc.RpcError) as raised:
        action(*arguments)
    return raised.value.code().name, raised.value.details()


def test_there_is_one_reply_to_a_graph_and_one_to_the_metadata(listener):
    with listener.new_runs() as runs:
        assert log_of_zero(listener.address, "/replies") == [b"", b""]
    assert diagnose(runs[0]).findings[0].cause == "log_of_zero"


@pytest.mark.parametrize(
    ("payload", "code", "words"),
    [
        (b"\xff\xff\xff", "INVALID_ARGUMENT", "not a valid Event"),
        (CLASSES["Event"](graph_def=b"no bars").SerializeToString(), "INVALID_ARGUMENT", "graph chunk"),
        (wire.graph_chunk(b"\xff"), "INVALID_ARGUMENT", "not a valid GraphDef"),
        (wire.graph_chunk(b"", 2, 2), "INVALID_ARGUMENT", "chunk 2 of 2"),
        (wire.graph_chunk(b"", 0, 10**12), "RESOURCE_EXHAUSTED", "--tfdbg_max_message_mb"),
        (wire.value("y", ZERO, numChunks=10**9), "RESOURCE_EXHAUSTED", "The tensor y:0"),
        (wire.value("y", ZERO, numChunks="many"), "INVALID_ARGUMENT", "numChunks"),
        (wire.value("y", [np.nan] * 14, "DebugNumericSummary"), "INVALID_ARGUMENT", "not numbers"),
        (CLASSES["Event"](log_message={"message": "[]"}).SerializeToString(), "INVALID_ARGUMENT", "metadata"),
    ],
    ids=range(9),
)
def test_malformed_data_is_refused_and_harms_no_other_client(listener, payload, code, words):
    refused_with, reason = refusal(wire.send_events, listener.address, payload)
    assert (refused_with, words in reason) == (code, True), reason
    assert words in listener.status()["problems"][-1]
    assert wire.send_events(listener.address, wire.metadata(fetch=f"{words}:0")) == [b""]


def test_a_traceback_of_100_mb_passes(listener):
    stack = CLASSES["Stack"](frames=[{"file_id": 1, "line": 7, "function_id": 2}]).SerializeToString()
    ops = [{"name": "x", "stack": stack}, {"name": "y", "stack": stack}]
    strings = [{"id": number, "text": text} for number, text in enumerate([b"." * 100_000_000, b"/big.py", b"f"])]
    message = CLASSES["CallTraceback"](call_key='[[], ["y:0"]]', graph_traceback={"ops": ops, "strings": strings})
    wire.send(listener.address, "SendTracebacks", message.SerializeToString())
    with listener.new_runs() as runs:
        log_of_zero(listener.address, "/traceback")
    (finding,) = diagnose(runs[0]).findings
    assert (finding.file, finding.line) == ("/big.py", 7)


def test_threads_that_share_a_stream_are_kept_apart(listener):
    """The first to finish closes the stream, and the other's last value comes on a new one."""
    other = wire.definition(a=("Placeholder",), b=("Sqrt", "a"))
    first = wire.graph_chunk(GRAPH), wire.metadata(1, path="/shared")
    second = wire.graph_chunk(other), wire.metadata(2, fetch="b:0", path="/shared")
    values = wire.value("x", ZERO), wire.value("a", np.float32([-1])), wire.value("y", MINUS_INF)
    with listener.new_runs() as runs:
        wire.send_events(listener.address, *first, *second, *values)
        wire.send_events(listener.address, wire.value("b", np.float32([np.nan])))
    recording = read(runs[0])
    calls = [recording.calls.traces(call) for call in range(len(recording.calls))]
    assert [[recording.traces.site_of(index).op_name for index in call] for call in calls] == [["x", "y"], ["a", "b"]]


def test_a_worker_that_sends_no_metadata_has_its_steps_counted(listener):
    steps = [(np.float32([1]), ZERO), (ZERO, MINUS_INF)]
    values = [wire.value(node, array) for step in steps for node, array in zip("xy", step, strict=True)]
    with listener.new_runs() as runs:
        assert wire.send_events(listener.address, wire.graph_chunk(GRAPH), *values) == [b""]
    assert diagnose(runs[0]).findings[0].step == 1


def test_values_arrive_while_their_stream_stays_open(listener):
    sending = queue.Queue()
    with wire.connect(listener.address) as channel:
        replies = channel.stream_stream("/tensorflow.EventListener/SendEvents")(iter(sending.get, None))
        sending.put(wire.value("lingering", ZERO))
        try:
            assert wait_until(lambda: listener.pills("lingering"))["lingering"][0]["shape"] == [1]
        finally:
            sending.put(None)
        assert list(replies) == []


@pytest.mark.parametrize("reads_ahead", [True, False])
def test_a_long_stream_arrives_in_order_with_or_without_grpcs_private_api(tmp_path, monkeypatch, reads_ahead):
    monkeypatch.setattr(read_ahead, "_BATCH_MESSAGES", 1)  # So that reading stops and resumes.
    if not reads_ahead:
        monkeypatch.setattr(read_ahead, "ReceiveMessageOperation", None)
    receiver = Receiver(Settings(port=0), str(tmp_path))
    monkeypatch.setattr(receiver.programs, "all", list)  # It would linger for the program's next Session.run.
    reader = mock.Mock(wraps=read_ahead._Reader)
    monkeypatch.setattr(read_ahead, "_Reader", reader)
    names = [f"op{number}" for number in range(100)]
    try:
        wire.send_events(receiver.address, wire.metadata(), *(wire.value(name, ZERO) for name in names))
    finally:
        receiver.stop()
    traces = read(tmp_path).traces
    assert [traces.site_of(index).op_name for index in range(len(traces))] == names
    assert reader.called == reads_ahead


def test_a_program_that_has_long_been_away_is_not_given_the_steps_of_one_that_has_just_begun(tmp_path):
    """There are no tracebacks to tell by, and it has more of the graph."""
    receiver, start = Receiver(Settings(port=0), str(tmp_path)), wire.definition(x=("Placeholder",))
    try:
        wire.send_events(receiver.address, wire.graph_chunk(GRAPH), wire.metadata(1, fetch="x:0"))
        receiver.programs.all()[0].left_at -= 3600
        wire.send_events(receiver.address, wire.graph_chunk(start), wire.metadata(1, fetch="init"))
        wire.send_events(receiver.address, wire.graph_chunk(GRAPH), wire.metadata(2))
        assert [program.last_index for program in receiver.programs.all()] == [1, 2]
    finally:
        receiver.stop()


def test_a_distributed_session_sends_its_graph_late_and_counts_from_zero(listener):
    start = wire.metadata(0, 0, "x:0", "/late"), wire.graph_chunk(wire.definition(x=("Placeholder",)))
    with listener.new_runs() as runs:
        wire.send_events(listener.address, *start, wire.value("x", ZERO))
        for step, (x, y) in enumerate([(np.float32([1]), ZERO), (ZERO, MINUS_INF)]):
            opening = wire.metadata(step, step, path="/late"), *[wire.graph_chunk(GRAPH)] * (step == 0)
            wire.send_events(listener.address, *opening, wire.value("x", x), wire.value("y", y))
    assert [(one.op_type, one.step) for run in runs for one in diagnose(run).findings] == [("Log", 1)]
    assert len(runs) == 1


def test_limits_a_damaged_backup_and_a_restart(start_listener, start_tensorboard, tmp_path):
    (tmp_path / BACKUP).parent.mkdir()
    (tmp_path / BACKUP).write_text('[["cpu", "a:0", {"nan": [1,')
    flags = "--tfdbg_max_message_mb", 1, "--tfdbg_alert_capacity", 1
    listener = start_listener(tmp_path, *flags, port_flag="--debugger_data_server_grpc_port")
    assert "has been set aside" in listener.output()
    assert "no authentication" in listener.output()
    assert (tmp_path / f"{BACKUP}.damaged").read_text().endswith("[1,")
    assert (listener.stepping(), listener.address.split(":")[0]) == (None, "127.0.0.1")

    for method in ("SendTracebacks", "SendSourceFiles"):
        code, reason = refusal(wire.send, listener.address, method, bytes(2 << 20))
        assert (code, "limit of 1 MB. Raise it with" in reason) == ("RESOURCE_EXHAUSTED", True)
    halves = [wire.value(name, np.zeros(50_000), numChunks=2) for name in "abc"]
    assert refusal(wire.send_events, listener.address, *halves)[0] == "RESOURCE_EXHAUSTED"

    log_of_zero(listener.address)
    wire.send_events(listener.address, wire.metadata(fetch="z:0", path="/z"), wire.value("z", MINUS_INF))
    row = {"device_name": wire.DEVICE, "tensor_name": "y:0", "first_timestamp": 1.7e15}
    row.update(nan_event_count=0, neg_inf_event_count=1, pos_inf_event_count=0)
    registry = {"tensors": 1, "dropped": 1, "dropped_examples": ["z:0"]}
    assert (listener.report(), listener.status()["registry"]) == ([row], registry)
    listener.process.kill()
    history = {"nan": [0, -1, -1], "neg_inf": [1, 1.7e15, 1.7e15], "pos_inf": [0, -1, -1]}
    assert json.loads((tmp_path / BACKUP).read_text()) == [[wire.DEVICE, "y:0", history]]

    again = start_listener(tmp_path, *flags)
    log_of_zero(again.address)
    assert (again.report(), again.status()["registry"]) == ([{**row, "neg_inf_event_count": 2}], registry)
    assert len(again.pills("y")["y"]) == 2
    assert [run["verdict"] for run in again.wait_until_read()["runs"]].count("harmful") >= 2


def test_an_old_folder_opens_with_no_flag_and_is_not_written_to(start_tensorboard, tmp_path):
    folder = tmp_path / "__debugger_data__"
    folder.mkdir()
    healthy, bad = [1, 2, 0, 0, 0, 0, 2, 0, 1, 2, 1.5, 0.25, 1, 1, 2], [1, 2, 2, *[0] * 5, np.inf, -np.inf]
    pills = [healthy, [*bad, np.nan, np.nan, 1, 1, 2]]
    events = [CLASSES["Event"](file_version="brain.Event:2").SerializeToString()]
    events += [wire.value("a/b", np.float64(pill), "DebugNumericSummary", step=i) for i, pill in enumerate(pills, 5)]
    (folder / "events.debugger.1500000000.0.out.tfevents.1500000000.host").write_bytes(b"".join(map(framed, events)))
    (tmp_path / BACKUP).write_text("{")
    before = sorted(tmp_path.rglob("*"))

    server = start_tensorboard("--logdir", tmp_path, command=WITHOUT_TENSORFLOW)
    module = json.loads(server.fetch("data/plugins_listing")[1])["debugger"]["loading_mechanism"]["module_path"]
    assert b"Graphs tab" in server.fetch(module.lstrip("/"))[1]
    route = "data/plugin/debugger/health_pills"
    found = server.post(route, 'node_names=["a/b"]')[1]["a/b"]
    assert [(pill["step"], pill["value"][8]) for pill in found] == [(5, 1), (6, "Infinity")]
    assert [row["nan_event_count"] for row in server.get("numerics_alert_report", plugin="debugger")] == [1]
    assert "is damaged" in server.get("live/status")["problems"][0]
    assert (server.fetch(route)[0], server.post(route, "node_names=7")[0]) == (405, 400)
    (finding,) = diagnose(tmp_path).findings
    assert (finding.op_name, finding.step) == ("a/b", 6)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_busy_port_is_an_error_at_start_up(listener, tmp_path):
    port = listener.address.split(":")[1]
    command = [*WITHOUT_TENSORFLOW, "--logdir", tmp_path, "--host", "127.0.0.1", "--port", "0", "--debugger_port", port]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert done.returncode == 1
    assert f"Error: --debugger_port: 127.0.0.1:{port} is already in use" in done.stderr
    assert "Traceback" not in done.stderr
