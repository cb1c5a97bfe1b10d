"""Version 1 of the side file, spelled out, so that no later change can stop it from being read."""

import struct
import typing
from pathlib import Path

import msgspec
import numpy as np
import pytest

from tensorboard_plugin_tfdbg.formats import side_file as annotations
from tensorboard_plugin_tfdbg.formats import sizes_file as sizes

HEALTH = {"finite": False, "dtype": "float32", "rank": 0, "shape": [], "size": 1, "nan": 1, "neg_inf": 0, "pos_inf": 0}
ELEMENT = {"index": [1], "value": "NaN", "inputs": ["-1"], "rows": [1], "description": "At [1]."}
POSITION = {"training_step": 3, "stage": "validation", "model": "net", "epoch": 1, "batch": 4, "iteration": 9}
# fmt: off
VERSION_1 = [
    {
        "type": "inputs",
        "time": 2.5,
        "step": 4,
        "first_step": 0,
        "ranges": [{"name": "y", "dtype": "int32", "shape": [1], "is_whole": True, "lows": [2.0], "highs": [2.0]}],
        "anomalies": [
            {
                **{"kind": "outlier", "input": "x", "step": 4, "rows": [6], "batch_size": 16, "feature": 2},
                **{"value": -999.0, "usual": 2.5, "is_new": True},
                "shown": {"input": "x", "index": 6, "values": ["-999"], "first": 0, "marked": [0]},
            }
        ],
        "rate": {"by_step": [[0, 0.5]], "default": 0.25},
    },
    {"type": "header", "failed": False, "version": 1, "recorder": "record"},
    {"type": "graph", "graph_id": "g", "owner": "while", "first_input": 0, "parameters": ["x"], "results": ["y"],
     "returned": 1, "forward": {"grad": ["g", "Log"]}},
    {"type": "variables", "by_handle_id": {7: "w"}},
    {"type": "events", "executions": b"e", "outputs": b"o", "traces": b"t", "forms": [["float32", [2, None], 4]],
     "arguments": [[0, 1, HEALTH]], "session_runs": [[1.5, 3]]},
    {"type": "gap", "reason": "paused", "time": 1.5},
    {"type": "raised", "time": 1.5, "step": 3, "function": "train", "error": "InvalidArgumentError"},
    {"type": "skipping", "last_step_began": 1.0, "time": 1.5},
    {"type": "resumed", "time": 1.5, "first_step_ended": 2.0},
    {"type": "magnitudes", "time": 1.5, "tensors": [["g", "Log", 0, "float32", b""]], "first_steps": [0],
     "last_steps": [3], "log2_peaks": b"p", "bad_steps": b"b"},
    {"type": "replay", "step": 3, "kinds": "NaN", "reproduced": True, "variables": ["w"], "element": ELEMENT,
     "files": ["step-3/batch.npz"], "notes": ["A note."]},
    {"type": "excerpt", "diagnosis": b"{}", "executions": 1, "traces": 2, "summary": "Part.", "job_diagnosis": b"{}",
     "workers": 2},
    {"type": "remark", "note": {"text": "A note.", "blind": True}},
    {"type": "libraries", "standard": ["/usr/lib/python3.11"], "packages": ["/env/site-packages"]},
    {"type": "cell", "path": "/tmp/ipykernel_1/2.py", "number": 7},
    {"type": "reached", "time": 1.5, "position": POSITION, "model_id": 7, "trained": True, "fetched": ["loss:0"]},
    {"type": "metrics", "by_handle_id": {7: "accuracy"}},
    {"type": "finding", "time": 1.5, "model_ids": [7], "finding": b"{}"},
    {"type": "checked", "steps": 3, "other_steps": 2, "tolerated": True},
    {"type": "replay", "step": 3, "kinds": "NaN", "position": POSITION, "until": 1.5, "was_replayed": False},
    {"type": "heartbeat", "step": 3},
    {"type": "paused"},
    {"type": "training", "time": 1.5, "number": 0, "model": "net", "guarded": True, "is_over": True, "first_loss": 2.0,
     "signals": [["dead", "dense", "Relu", "float32", b"c", "g", "Relu", 0, True, True, 32]],
     "first_steps": [0], "last_steps": [3], "counts": [4], "values": b"v", "bad_steps": b"b",
     "spikes": [{"step": 2, "loss": 9.0, "usual": 0.5, "steps_before": 1, "rates": [0.1, 1.0]}],
     "cuts": [{"reason": "zero", "weights": ["w"], "layer": "dense", "op_type": "Relu", "code_location": b"c",
               "begins_model": True, "incoming": 0.5, "outgoing": 0.0}]},
    {"type": "unwatched"},
    {"type": "layer_of_op", "time": 1.5, "layer": "encoder/dense"},
    {"type": "end", "time": 1.5},
]
# fmt: on


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) >= len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("record", VERSION_1, ids=lambda record: record["type"])
def test_every_field_is_read(record):
    decoded = annotations.decode(msgspec.msgpack.encode(record))
    assert holds(msgspec.msgpack.decode(annotations.encode(decoded)), record)


def test_every_kind_is_spelled_out_here_and_documented():
    kinds = {kind.__struct_config__.tag for kind in typing.get_args(annotations.Annotation)}
    page = (Path(__file__).parents[2] / "docs/internals/file-format.md").read_text(encoding="utf-8")
    assert kinds == {record["type"] for record in VERSION_1}
    assert [kind for kind in kinds if f"`{kind}`" not in page] == []


def test_the_layout_of_the_sizes_file():
    kinds = "metadata", "source_files", "stack_frames", "graphs", "annotations", "graph_execution_traces", "execution"
    stated, payload = dict(zip(kinds, range(10, 17), strict=True)), struct.pack("<8Q", 1, *range(10, 17))
    assert (sizes.decode(payload), sizes.encode(stated)) == (stated, payload)
    assert sizes.decode(struct.pack("<8Q", 2, *range(7))) == sizes.decode(payload + b"later") == {}


def test_the_layout_of_rows():
    execution = np.frombuffer(struct.pack("<3q", 1, 2, 3), annotations.EXECUTION_ROW)[0]
    assert [execution[name] for name in ("offset", "step", "forward_tensor_id")] == [1, 2, 3]
    tensor = np.frombuffer(struct.pack("<qiqiiBdd", *range(8)), annotations.TENSOR_ROW)[0]
    names = ("offset", "slot", "step", "iteration", "form", "flags", "min", "max")
    assert [tensor[name] for name in names] == list(range(8))
