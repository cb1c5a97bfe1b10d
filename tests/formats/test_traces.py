from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorboard_plugin_tfdbg.formats import traces
from tensorboard_plugin_tfdbg.formats.messages import DebugEvent
from tensorboard_plugin_tfdbg.formats.records import RecordReader

from ..support.dumps import file_of, framed, payloads
from ..support.programs import MIXED, MODES


def decode(written, gather):
    data, decoder, rows = b"".join(map(framed, written)), traces.TraceDecoder(), []
    for batch in RecordReader(lambda offset, count: data[offset : offset + count], 4096).batches(len(data)):
        for time, site, flags in zip(*decoder.decode(batch, gather=gather), strict=True):
            rows.append(None if site == traces.UNREADABLE else (np.nan_to_num(time), decoder.sites[site], flags))
    return rows


@pytest.fixture(scope="module")
def real(record):
    return payloads(file_of(record.case("mirrored_replicas"), "graph_execution_traces"))


@pytest.mark.parametrize("mode", MODES)
def test_gathering_equals_parsing(record, mode):
    written = payloads(file_of(record.program(MIXED, mode), "graph_execution_traces"))
    rows = decode(written, gather=True)
    assert len(rows) == len(written) > 0
    assert rows == decode(written, gather=False)


def test_repeats_of_a_tensor_are_not_parsed(real, monkeypatch):
    parsed = []
    monkeypatch.setattr(traces, "parse_event", lambda payload: parsed.append(1) or DebugEvent.FromString(payload))
    rows = decode(real * 20, gather=True)
    assert len({site.device for _, site, _ in rows}) == 2
    assert len(parsed) <= len({site for _, site, _ in rows}) + 2


def test_a_summary_in_typed_fields_gives_the_same_columns(real):
    rewritten = []
    for index, payload in enumerate(real):
        event = DebugEvent.FromString(payload)
        tensor = event.graph_execution_trace.tensor_proto
        if index % 3:
            tensor.double_val.extend(np.frombuffer(tensor.tensor_content))
            tensor.ClearField("tensor_content")
        rewritten.append(event.SerializeToString())
    assert decode(rewritten, gather=True) == decode(real, gather=True)


@given(st.data())
def test_the_two_paths_agree_on_any_bytes(real, data):
    written = list(real[:40])
    for _ in range(data.draw(st.integers(1, 8))):
        payload = data.draw(st.sampled_from(real[:40]))
        begin = data.draw(st.integers(0, len(payload)))
        changed = (
            payload[:begin]
            + data.draw(st.binary(min_size=1, max_size=9))
            + payload[begin + data.draw(st.integers(0, 9)) :]
        )
        written.insert(data.draw(st.integers(0, len(written))), changed)
    assert decode(written, gather=True) == decode(written, gather=False)


def test_a_record_keeps_nothing_of_a_layout_that_it_did_not_fit(record):
    by_mode = [payloads(file_of(record.program(MIXED, mode), "graph_execution_traces")) for mode in MODES]
    for written in (list(chain(*by_mode)), list(chain(*by_mode[::-1]))):
        assert decode(written, gather=True) == decode(written, gather=False)
