"""The timeline, the events, the table of alerts and the lines of source."""

import json

import pytest

from tensorboard_plugin_tfdbg.queries.indexes.event_states import State
from tensorboard_plugin_tfdbg.server.view_routes import ROUTES

from ...support.dumps import line_of
from ...support.view_programs import MASK_THEN_LOG

LOG_LINE = line_of(MASK_THEN_LOG, "tf.math.log")


def lanes_of(run):
    return {lane["title"]: lane for lane in run.tracks(bucket=1)["lanes"]}


def test_ops_lie_in_the_lane_of_their_phase(run):
    masked = run("FULL_HEALTH")
    step = masked.step(step=30)
    tracks = masked.tracks(begin=step["begin"], end=step["end"], bucket=1)
    names = {
        lane["title"]: [name for name, count in zip(tracks["names"], lane["events"], strict=True) if count]
        for lane in tracks["lanes"]
    }
    assert "Log" in names["Forward"] and "Reciprocal" in names["Backward"]
    assert names["Update"] == ["Mul"]  # That of the learning rate, in a hand-written update.
    assert (set(tracks["steps"]), [call["name"] for call in tracks["calls"]]) == ({30}, ["train_step"])


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("log_zero_eager", ["Eager ops", "Forward", "Backward", "Update"]),
        ("v1_gradient", ["Functions", "Forward", "Backward", "Update"]),
        ("mirrored_replicas", ["Eager ops", "Functions", "Input", "Forward", "Backward", "Update", "CPU:0", "CPU:1"]),
    ],
)
def test_a_run_has_the_lanes_that_it_can_fill(run, name, titles):
    assert list(lanes_of(run(name))) == titles


def test_a_mask_stays_harmless_after_the_real_fault(run):
    masked = run("FULL_HEALTH")
    rows = masked.rows(bad=1)["rows"]
    harmless = [row for row in rows if row["state"] == State.HARMLESS]
    assert {row["place"] for row in harmless} == {f"train.py:{line_of(MASK_THEN_LOG, '-inf')}"}
    assert {row["event"]["step"] for row in harmless} == set(range(40))
    assert next(row for row in rows if row["state"] > State.HARMLESS)["event"]["ref"] == masked.origin
    markers = masked.tracks(bucket=8)["markers"]
    assert markers[0] == {"finding": 0, "position": masked.event(masked.origin)["position"]}
    assert len(markers) == 2


def test_steps_that_were_left_out_are_a_gap_and_cannot_be_gone_to(run):
    diverging = run("divergence")
    gap = diverging.tracks(bucket=4)["gaps"][0]
    before, after = (diverging.pick(begin=at, end=at + 1)["step"] for at in (gap["position"] - 1, gap["position"]))
    assert after - before - 1 == gap["steps"] > 100
    assert diverging.step(step=after - 3)["step"] == after


def test_going_to_a_step_keeps_the_tensor(run):
    masked = run("FULL_HEALTH")
    event = masked.event(masked.step(step=7, ref=masked.origin)["ref"])["event"]
    assert (event["op_name"], event["step"], event["alert"]) == ("Log", 7, False)


@pytest.mark.parametrize("line", [f"train.py:{LOG_LINE}", f" {LOG_LINE} ", rf"\train.py: {LOG_LINE}"])
def test_events_are_filtered_by_line(run, line):
    assert [event["op_type"] for event in run("FULL_HEALTH").events(line=line)] == ["Log"] * 40


def test_a_file_is_not_matched_by_the_end_of_its_name(run):
    assert run("FULL_HEALTH").rows(line=f"ain.py:{LOG_LINE}")["total"] == 0


def test_events_and_alerts_are_filtered_by_device(run):
    mirrored = run("mirrored_replicas")
    second = mirrored.facets()["devices"][1]["name"]
    events = mirrored.events(device=second)
    assert {mirrored.event(event["ref"])["device"] for event in events} == {second}
    assert len(events) == sum(lanes_of(mirrored)["CPU:1"]["events"])
    table = mirrored.alerts(device=second)
    assert {row["device"] for row in table["rows"]} == {second} and table["total"] < table["unfiltered"]


def test_the_alert_table_counts_events_and_sorts(run):
    masked = run("FULL_HEALTH")
    (log,) = masked.alerts(tensor="^log:")["rows"]
    assert [log[key] for key in ("ref", "training_step", "nan", "neg_inf", "pos_inf")] == [masked.origin, 30, 9, 1, 0]
    assert masked.alerts()["rows"][0] == log
    rows = masked.alerts(sort="first")["rows"]
    assert [row["wall_time"] for row in rows] == sorted(row["wall_time"] for row in rows)
    assert sum(row["events"] for row in rows) == masked.rows(bad=1)["total"]
    most = masked.alerts(sort="neg_inf", descending=1)["rows"][0]
    assert (most["neg_inf"], most["role"], log["role"]) == (40, "harmless", "origin")


def test_the_file_that_makes_the_ops_is_listed_before_its_launcher_and_the_libraries(run):
    program, launcher, *libraries = run("FULL_HEALTH").files()["files"]
    assert program["path"].endswith("train.py") and launcher["path"].endswith("recording_server.py")
    assert program["user"] and launcher["user"]
    assert libraries and not any(file["user"] for file in libraries)


def test_a_line_has_its_ops_and_their_health_in_the_selected_step(run):
    masked = run("FULL_HEALTH")
    file = masked.files()["files"][0]["index"]

    def worst(ref):
        return {mark["line"]: mark["worst"] for mark in masked.line_marks(file=file, ref=ref)["marks"]}

    at_fault, before = worst(masked.origin), worst(masked.step(step=29)["ref"])
    assert [at_fault[LOG_LINE + offset] for offset in (-1, 0, 1)] == [State.FINE, State.NEG_INF, State.NAN]
    assert max(before.values()) == State.HARMLESS
    ops = masked.line_ops(file=file, line=LOG_LINE + 1, ref=masked.origin)["rows"]
    assert [(row["event"]["op_type"], row["event"]["step"]) for row in ops[:3]] == [
        ("Mul", 30),
        ("Sum", 30),
        ("Neg", 30),
    ]


@pytest.mark.parametrize(
    ("filters", "words"),
    [
        ({"step": "three"}, "a step or a range"),
        ({"line": "train.py"}, "a file and a line"),
        ({"text": "x" * 501}, "longer than 500"),
        ({"text": r"^(.|\w|\D|\S)+(.|\w)+(.|\D)+(?<!.)$"}, "takes too long"),
    ],
)
def test_a_bad_filter_is_refused_by_name(run, filters, words):
    status, body = run("own cond_in_nested_while").fetch("rows", **filters)
    assert status == 400 and words in json.loads(body)["error"]


GOOD = {
    **{"ref": "t3", "bucket": 16, "step": 1, "file": 0, "line": 1, "tensor": "t3.0", "at": "0,0", "begin": 0, "end": 9},
    **dict.fromkeys(("row_axis", "row", "column", "finding", "sheet", "backwards", "direction", "near"), 0),
    **dict.fromkeys(("column_axis", "rows", "columns", "signal"), 1),
    **{"measure": "weight", "against": "two"},
}
BAD_VALUES = ["", "-5", "9" * 18, "é<b>\x00", "o0e0", "o99999t0", "a{99999999}"]
READS = {
    "tracks": "begin end bucket",
    "pick": "begin end near lane",
    "step": "step ref",
    "rows": "text type step device line kind bad begin",
    "alerts": "tensor device sort descending",
    "neighbourhood": "ref opened finding",
    "nearest": "maker step direction",
    "row_of": "ref reach",
    "cells": "tensor at row_axis column_axis row rows columns",
    "bad_element": "at",
    "npy": "name",
    "line_ops": "file line ref",
}
OF_A_TRAINING = {"health": "training measure begin end against", "signal": "training signal step"}
READS |= {**OF_A_TRAINING, "comparison": "against"}


@pytest.mark.parametrize("route", [path.removeprefix("/views/") for path in ROUTES])
def test_no_parameter_makes_a_route_fail(run, route):
    full = run("dead" if route in OF_A_TRAINING else "FULL_TENSOR")
    good = {**GOOD, "tensor": f"{full.origin}.0"}
    assert full.fetch(route, **good)[0] == 200
    for name in READS.get(route, "ref").split():
        for value in BAD_VALUES:
            status, body = full.fetch(route, **{**good, name: value})
            assert status in (200, 400, 404), (name, value, body)
