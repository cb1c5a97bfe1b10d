"""A training's layers across its steps, and a second run over them."""

import json

import pytest

from tensorboard_plugin_tfdbg.queries.indexes.event_states import State

from ...support.dumps import line_of
from ...support.health_programs import DEAD_LAYER, IN_FLOAT32


def names(reply):
    return [f"{row['layer']} {row['name']}" for row in reply["rows"]]


def test_a_dead_layer_is_all_zeros_and_its_symptom_points_at_it(run):
    dead = run("dead")
    (spot,) = dead.trainings()["symptoms"]
    reply = dead.health(training=spot["training"], measure=spot["measure"])
    assert names(reply) == ["hidden_1 Relu", "hidden_2 Relu", "head MatMul"]
    assert reply["first_steps"] == reply["last_steps"] == list(range(100))
    row = reply["rows"][spot["rows"]["activation"]]
    assert (set(row["own"]["peak"]), set(row["dead"]), row["line"]) == ({0}, {1}, line_of(DEAD_LAYER, "hidden_2"))
    assert 10 ** reply["high"] >= max(reply["rows"][0]["own"]["peak"]) > 10 ** reply["low"]
    assert len(reply["loss"]["own"]["peak"]) == 100 and reply["loss_scale"] is None
    assert names(dead.health(measure="gradient"))[spot["rows"]["gradient"]] == "hidden_2 kernel"


def test_a_cell_leads_to_the_nearest_event_of_its_tensor(run):
    dead = run("dead")
    signal = dead.health(measure="activation")["rows"][1]["signal"]
    kept, near = (dead.signal(signal=signal, step=step) for step in (99, 60))
    assert kept["step"] == 99 and near["step"] > 60
    assert dead.event(near["ref"])["event"]["op_name"].endswith("hidden_2/Relu")


def test_a_reply_has_only_the_rows_that_were_asked_for(run):
    two = run("two")
    assert len(two.trainings()["trainings"]) == 2
    reply = two.health(training=1, measure="weight", begin=88, end=500)
    assert (reply["total"], reply["begin"], reply["first_steps"][0]) == (90, 88, 20)
    assert [row["name"] for row in reply["rows"]] == ["deep_88", "deep_89"]
    assert len(reply["overview"]) == 90 and len(reply["overview"][0]["peak"]) == 16


def test_the_guard_has_weights_and_no_events(run):
    guarded = run("guarded training")
    assert [one["measures"] for one in guarded.trainings()["trainings"]] == [["weight"]]
    assert guarded.signal(signal=guarded.health(measure="weight")["rows"][0]["signal"], step=5) is None


def test_an_overflow_that_may_be_behind_a_symptom_is_not_called_harmless(run):
    rows = run("mixed").health(measure="activation")["rows"]
    states = next(row["own"]["states"] for row in rows if row["layer"] == "norm")
    assert states == [State.FINE] * 32 + [State.BAD] * 64


def test_another_run_lies_over_it_and_the_first_difference_has_a_row(run):
    mixed = run("mixed")
    compared = mixed.comparison(against="float32")
    first, spot = compared["comparison"]["first"], compared["spot"]
    assert (first["kind"], first["step"], first["line"]) == ("overflow", 32, line_of(IN_FLOAT32, "power ="))
    reply, alone = mixed.health(measure="activation", against="float32"), run("float32").health(measure="activation")
    assert (reply["rows"][spot["rows"][spot["measure"]]]["layer"], spot["step"]) == ("norm", 32)
    assert [row["other"] for row in reply["rows"]] == [row["own"] for row in alone["rows"]]
    assert reply["loss"]["other"] == alone["loss"]["own"] and reply["loss_scale"]["other"] is None


def test_a_shorter_run_leaves_the_later_steps_empty_and_the_guards_weights_are_not_drawn(run):
    peaks = run("then NaN").health(measure="weight", against="dead")["rows"][0]["other"]["peak"]
    assert None not in peaks[:100] and peaks[100:] == [None]
    reply = run("dead").health(measure="weight", against="guarded training")
    assert reply["loss"]["other"] and not any(row["other"] for row in reply["rows"])


@pytest.mark.parametrize(
    ("name", "route", "parameters", "said"),
    [
        ("FULL_HEALTH", "health", {"measure": "weight"}, "no record of a training"),
        ("dead", "health", {"measure": "loss"}, "The measure parameter"),
        ("dead", "health", {"measure": "weight", "training": 1}, "The training parameter"),
        ("dead", "signal", {"signal": 999, "step": 0}, "The signal parameter"),
        ("dead", "comparison", {"against": "nothing"}, "The against parameter names no run"),
    ],
)
def test_a_bad_request_is_refused_by_name(run, name, route, parameters, said):
    status, body = run(name).fetch(route, **parameters)
    assert status in (400, 404) and said in json.loads(body)["error"]
