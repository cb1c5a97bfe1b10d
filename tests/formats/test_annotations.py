"""Version 1 of the side file, spelled out, so that no later change can stop it from being read."""

import struct

import msgspec
import numpy as np
import pytest

from tensorboard_plugin_tfdbg.formats import annotations

HEALTH = {"finite": False, "dtype": "float32", "rank": 0, "shape": [], "size": 1, "nan": 1, "neg_inf": 0, "pos_inf": 0}
ELEMENT = {"index": [1], "value": "NaN", "inputs": ["-1"], "rows": [1], "description": "At [1]."}
# fmt: off
VERSION_1 = [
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


def test_the_layout_of_rows():
    execution = np.frombuffer(struct.pack("<3q", 1, 2, 3), annotations.EXECUTION_ROW)[0]
    assert [execution[name] for name in ("offset", "step", "forward_tensor_id")] == [1, 2, 3]
    tensor = np.frombuffer(struct.pack("<qiqiiBdd", *range(8)), annotations.TENSOR_ROW)[0]
    names = ("offset", "slot", "step", "iteration", "form", "flags", "min", "max")
    assert [tensor[name] for name in names] == list(range(8))
