"""The page on runs of `tfdbg.record`."""

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from ..roots.test_programs import SOURCES as ROOTS
from ..support.dumps import line_of
from ..support.recorder import CASES
from ..support.tensorboard_process import WITHOUT_TENSORFLOW
from ..support.view_programs import SLOW_DIVERGENCE

NEARING_THE_LIMIT = """
import tensorflow as tf

scale = tf.Variable([0.0, 2.0], dtype=tf.float16)

@tf.function
def grow():
    scale.assign(scale * 1.01)

for _ in range(1000):
    grow()
"""
BAD_VALIDATION = """
import keras, numpy as np

model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)], name="tuned>1")
model.compile("sgd", "mse")
x, y = np.ones((6, 2)), np.ones(6)
model.fit(x, y, batch_size=2, epochs=2, validation_data=(x * np.nan, y), validation_freq=2, verbose=0)
"""


@pytest.fixture(scope="module")
def own_server(record, start_tensorboard, tmp_path_factory):
    logdir = tmp_path_factory.mktemp("own")
    sources = {case: (CASES / f"{case}.py").read_text() for case in ("divergence", "loop_overflow")}
    sources["validation"] = BAD_VALIDATION
    for name, source in {**sources, "nearing": NEARING_THE_LIMIT, "slow": SLOW_DIVERGENCE}.items():
        shutil.copytree(record.own(source), logdir / name)
    shutil.copytree(record.program((CASES / "keras_loss.py").read_text(), None, recorder="guard"), logdir / "guarded")
    for name in ("sentinel_in_half", "rate_steps_up"):
        shutil.copytree(record.program(ROOTS[name], None, recorder="guard"), logdir / name)
    server = start_tensorboard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
    server.wait_until_read()
    return server


def test_the_verdict_says_where_in_the_users_terms(open_tab, own_server):
    tab = open_tab(own_server, run="validation")
    expect(tab.verdict.get_by_role("heading", level=1)).to_have_text("In validation batch 1, every row of x holds NaN.")
    expect(tab.verdict).to_contain_text("Step 6, in validation: NaN came from")
    place = '"tuned>1", epoch 2, validation batch 1'
    expect(tab.verdict).to_contain_text(f"Model {place}, optimizer iteration 6.")
    expect(tab.verdict).to_contain_text('the metric "loss". The weights are fine.')
    expect(tab.verdict).not_to_contain_text("OptionalGetValue")
    expect(tab.findings).to_contain_text(place)


def test_a_divergence_says_where_it_began_and_invents_no_counts(open_tab, own_server):
    tab = open_tab(own_server, run="divergence")
    growth = tab.findings.get_by_role("region", name="Where the growth began")
    expect(growth).to_contain_text(re.compile(r"dense/kernel.*train\.py:12.*Step\s*0.*→ [\d.]+e\d+", re.S))
    pill = re.compile(r"^float32 \[64, 1\]: finite, \+Inf; min [\d.]+e\d+; elements not counted$")
    expect(tab.op_section("Outputs").get_by_role("img")).to_have_accessible_name(pill)
    expect(tab.op_section("Inputs")).to_contain_text(re.compile(r"e19 … "))
    expect(tab.alerts).to_contain_text("in the kept steps")


@pytest.mark.thorough
def test_a_divergence_is_traced_back_in_the_history(open_tab, own_server):
    tab = open_tab(own_server, run="slow", view="history")
    chart = tab.view.get_by_role("slider")
    expect(chart).to_contain_text("Limit of float32")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"^Step 4\d\d .*\+Inf"))
    chart.press("ArrowLeft")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"^Step 4\d\d · largest [\d.]+e3[78]$"))

    layers = tab.layers.get_by_role("row")
    expect(layers.filter(has_text="encoder")).to_have_text("encoder")
    expect(layers.filter(has_text="gain")).to_contain_text(re.compile(r"rose at (19|20)\d"))
    tab.layers.get_by_role("rowheader", name="gain").click()
    expect(tab.view.get_by_role("heading").first).to_contain_text("ReadVariableOp")
    expect(tab.frame.get_by_text("The nearest step with an event of this tensor")).to_be_visible()
    tab.check_accessibility()


def test_a_guarded_run_leads_to_the_element_and_its_input(open_tab, own_server):
    tab = open_tab(own_server, run="guarded")
    said = re.compile(r"first bad element of the result is -Inf, at \[(\d+), (\d)\]")
    expect(tab.verdict).to_contain_text(said)
    row, column = said.search(tab.verdict.inner_text()).groups()
    expect(tab.findings.get_by_role("region", name="Saved by the guard")).to_contain_text("/batch.npz")

    tab.show("Tensor")
    cell = tab.view.get_by_role("gridcell", selected=True)
    expect(cell).to_have_text("-Inf")
    expect(tab.view.get_by_label("Index on axis 0")).to_have_value(row)
    tab.check_accessibility()
    tab.view.get_by_role("grid").press("Home")
    expect(cell).not_to_have_text("-Inf")
    tab.view.get_by_role("button", name="Next bad element").click()
    expect(cell).to_have_text("-Inf")

    tab.view.get_by_role("combobox", name="Tensor").select_option(label="input 0")
    expect(cell).to_have_text("0.0")
    with tab.page.expect_download() as download:
        tab.view.get_by_role("link", name="Download as .npy").click()
    assert download.value.suggested_filename == "Log_input_0.npy"
    assert np.load(download.value.path())[int(row), int(column)] == 0


def test_a_growing_run_shows_its_warning_once_and_says_why_steps_jump(open_tab, own_server):
    tab = open_tab(own_server, run="nearing")
    expect(tab.verdict.get_by_role("heading", level=1)).to_contain_text("Growth toward overflow")
    expect(tab.verdict).to_contain_text("No NaN or Inf")
    expect(tab.verdict.get_by_text("nearing the limit of float16")).to_have_count(1)
    expect(tab.run_picker).to_contain_text("Symptoms")
    toolbar = tab.frame.locator("tfdbg-run-toolbar")
    expect(toolbar).to_contain_text("tfdbg.record: healthy steps in between are checked and left out")
    expect(toolbar).not_to_contain_text("HEALTH")

    tab.events.press("Home")
    expect(tab.selected_row).to_contain_text("step 0")
    tab.events.press("End")
    expect(tab.selected_row).to_contain_text("function call")
    tab.events.press("ArrowUp")
    expect(tab.selected_row).to_contain_text("step 999")
    expect(tab.op_section("Outputs")).to_contain_text(re.compile(r"min 0\s*max \d{5}\s*near the limit of float16"))


@pytest.mark.thorough
def test_a_trace_in_a_loop_shows_its_iteration(open_tab, own_server):
    tab = open_tab(own_server, run="loop_overflow")
    expect(tab.verdict).to_contain_text("Iteration 7 of its loop.")
    expect(tab.op).to_contain_text("iteration 7")
    tab.show("Events")
    expect(tab.selected_row).to_contain_text("iter 7")


def test_the_root_comes_first_and_one_click_opens_its_row(open_tab, own_server):
    tab = open_tab(own_server, run="sentinel_in_half")
    expect(tab.verdict.get_by_role("heading", level=1)).to_contain_text("feature 2 of row 6 of x holds -999999")
    expect(tab.verdict).to_contain_text("Proven: without row 6, steps 0 to 4 are finite")
    chart = tab.verdict.get_by_role("figure", name="The loss in each trial")
    expect(chart.get_by_role("listitem")).to_have_text(["as it ran", "without row 6", "in float32", re.compile("rate")])
    assert min(label.bounding_box()["x"] for label in chart.locator("text").all()) >= chart.bounding_box()["x"]
    tab.verdict.get_by_text("Show row 6 of x").click()
    expect(tab.verdict.locator("li[aria-current=true]")).to_contain_text("-999999")
    tab.check_accessibility()


def test_the_fix_is_a_diff_and_its_place_opens_the_line(open_tab, own_server):
    tab = open_tab(own_server, run="rate_steps_up")
    expect(tab.verdict.locator("ins")).to_contain_text("[0.005, 0.005]")
    tab.verdict.get_by_role("button", name=f"train.py:{line_of(ROOTS['rate_steps_up'], 'Piecewise')}").click()
    expect(tab.source.get_by_text("PiecewiseConstantDecay")).to_be_in_viewport()
    expect(tab.source_line).to_contain_text("model.compile")
