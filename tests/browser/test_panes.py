"""Graph, History and Tensor tell the truth about the selection."""

import re

import pytest
from playwright.sync_api import expect

from ..support.dumps import copy_of
from ..support.pane_programs import pane_dumps
from ..support.recorder import CASES
from ..support.tensorboard_process import WITHOUT_TENSORFLOW
from ..support.view_programs import SLOW_DIVERGENCE


@pytest.fixture(scope="module")
def panes_server(record, start_tensorboard, tmp_path_factory):
    logdir = tmp_path_factory.mktemp("panes")
    dumps = {name: dump for name, dump in pane_dumps(record).items() if "roots" not in name}
    dumps["norm"] = record.own((CASES / "norm_gradient.py").read_text())
    dumps["slow"] = record.own(SLOW_DIVERGENCE)
    dumps["missing"] = dumps["cut"] = dumps["bad label"]
    dumps["origin"] = record.program((CASES / "log_zero.py").read_text(), None, recorder="guard")
    for name, dump in dumps.items():
        copy_of(dump, logdir / name)
    (logdir / "missing" / "step-1" / "batch.npz").unlink()
    cut = logdir / "cut" / "step-1" / "batch.npz"
    cut.write_bytes(cut.read_bytes()[:500])
    server = start_tensorboard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
    server.wait_until_read()
    return server


@pytest.fixture
def open_view(open_tab, panes_server, page):
    page.set_viewport_size({"width": 1280, "height": 736})  # What TensorBoard's own bar leaves of 800.
    return lambda run, view, **place: open_tab(panes_server, run=run, view=view, **place)


def choose(tab, label):
    tab.view.get_by_role("combobox", name="Tensor").select_option(label=label)


@pytest.mark.parametrize("run", ["lstm", "stock lstm"])
@pytest.mark.thorough(but=["lstm"])
def test_the_graph_of_an_lstm_opens_on_the_failing_gradient_and_keeps_its_timestep(open_view, run):
    tab = open_view(run, "graph")
    jumps, selected = tab.view.get_by_role("group", name="Jumps"), tab.view.locator("[aria-current=true]")
    expect(jumps).to_contain_text("5 of 12")
    expect(selected).to_be_in_viewport(ratio=0.99)
    gradient = tab.view.get_by_role("button", name=re.compile(r"SqrtGrad.*on the path.*Inf", re.S))
    expect(gradient).to_be_in_viewport(ratio=0.99)

    gradient.click()
    expect(jumps).to_contain_text("8 of 12")
    jumps.get_by_role("button", name="Next iteration").click()
    expect(jumps).to_contain_text("9 of 12")
    jumps.get_by_role("button", name="Forward op: Sqrt").click()
    expect(jumps).to_contain_text("4 of 12")


@pytest.mark.thorough
def test_the_gradient_of_a_matmul_in_a_loop_is_a_matmul(open_view, panes_server):
    rows = panes_server.get("views/rows", run="lstm", text="^sequential.*while.*MatMul$")["rows"]
    tab = open_view("lstm", "graph", ref=rows[0]["event"]["ref"])
    tab.view.get_by_role("button", name="Gradient: MatMul").click()
    expect(tab.view.get_by_role("group", name="Jumps")).to_contain_text("12 of 12")


@pytest.mark.thorough
def test_the_path_goes_on_through_ops_without_a_record_which_have_no_history(open_view):
    tab = open_view("norm", "graph")
    expect(tab.view.locator("path.edge.wire.on-path")).to_have_count(5)
    selected = tab.view.locator("[aria-current=true]")
    for op_type in ("SqrtGrad", "Reshape", "Tile"):
        selected.press("ArrowDown")
        expect(selected).to_contain_text(re.compile(rf"{op_type}.*on the path", re.S))

    tab.show("Health")
    expect(tab.view.get_by_role("heading").first).to_contain_text("Tile")
    expect(tab.view).to_contain_text("This op has no recorded values")
    expect(tab.view.get_by_role("slider")).to_have_count(0)
    tab.view.get_by_role("button", name="Show what it got from SqrtGrad").click()
    expect(tab.view.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile(r"^Step 2 .*\+Inf"))


def test_a_healthy_validation_is_shown_on_the_clock_of_the_training(open_view, panes_server):
    events = [row["event"] for row in panes_server.get("views/rows", run="validation", type="BiasAdd")["rows"]]
    tab = open_view("validation", "history", ref=events[-1]["ref"])
    chart = tab.view.get_by_role("slider")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"^Step 120 · largest \d{3}"))
    expect(tab.view).to_contain_text("in validation")
    expect(chart.locator("text.end")).to_have_text(["100", "1000", "Step"])
    assert chart.locator("path.sizes").get_attribute("d").count("M") == 2  # No line crosses the steps without a record.

    tab = open_view("validation", "history", ref=events[0]["ref"])
    expect(chart).to_have_attribute("aria-valuemax", "119")
    layers = tab.layers
    layers.hover()
    tab.page.mouse.wheel(0, 1000)
    expect(layers).to_contain_text("adam, update")
    expect(layers).not_to_contain_text("rose")


@pytest.mark.thorough
def test_the_step_where_a_slow_growth_began_can_be_picked_and_linked(open_view, page):
    tab = open_view("slow", "history")
    chart, status = tab.view.get_by_role("slider"), tab.view.get_by_role("status")
    expect(chart.locator("text.end")).to_have_text([re.compile(r"\d")] * 3 + ["Step"])
    tab.layers.get_by_role("row").filter(has_text="gain").get_by_text("rose at 200").click()
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"^Steps 200.20\d · largest .* events not kept"))
    expect(status).to_contain_text("the other panes show step")

    chart.press("ArrowLeft")
    expect(status).to_contain_text(re.compile(r"Steps 19\d.199 · largest 1\."))
    expect(page).to_have_url(re.compile(r"moment=19\d"))
    page.frames[-1].goto(page.frames[-1].url)
    expect(status).to_contain_text(re.compile(r"Steps 19\d.199 · largest 1\."))
    chart.press("End")
    expect(tab.op).to_contain_text("step 499")
    expect(status).to_have_count(0)


def test_a_batch_opens_on_its_bad_label_and_a_link_keeps_the_tensor_and_the_slice(open_view, page):
    tab = open_view("bad label", "tensor")
    cell, chooser = tab.view.get_by_role("gridcell", selected=True), tab.view.get_by_role("combobox", name="Tensor")
    expect(cell).to_have_text("NaN")
    expect(chooser).to_have_value(re.compile(":labels$"))

    choose(tab, "counts")
    expect(tab.view.locator("tfdbg-health-pill").get_by_role("img")).to_have_accessible_name(
        re.compile(r"^int64 \[6\]: negative .2, zero")
    )
    expect(tab.view).not_to_contain_text("no values")

    choose(tab, "features")
    expect(cell).to_have_text("6.882974…e+130")
    assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    expect(tab.view.get_by_text("6.882974042501693e+130")).to_be_in_viewport()
    expect(tab.view.get_by_text(re.compile(r"Columns 0.\d of 40"))).to_be_in_viewport()
    tab.view.get_by_role("button", name="More columns").click()
    expect(tab.view.get_by_text(re.compile(r"Columns [1-9].\d+ of 40"))).to_be_visible()
    tab.check_accessibility()

    tab.view.get_by_label("Index on axis 1").fill("33")
    tab.view.get_by_role("combobox", name="Rows").select_option("1")
    expect(page).to_have_url(re.compile(r"slice=\d\.33_1_0"))
    page.frames[-1].goto(page.frames[-1].url)
    expect(chooser).to_have_value(re.compile(":features$"))
    expect(tab.view.get_by_text(re.compile(r"Rows 3\d.3\d of 40"))).to_be_visible()
    expect(tab.view.get_by_label("Index on axis 1")).to_have_value("33")


@pytest.mark.parametrize(("run", "words"), [("missing", "is missing"), ("cut", "cannot be read: it is cut short")])
@pytest.mark.thorough(but=["cut"])
def test_a_lost_batch_is_said_to_be_lost(open_view, run, words):
    tab = open_view(run, "tensor")
    expect(tab.view).to_contain_text(f"step-1/batch.npz {words}")
    expect(tab.view).to_contain_text("The list above has the last good weights.")


@pytest.mark.parametrize("route", ["tensors", "tensor", "heatmap", "cells"])
@pytest.mark.thorough(but=["tensor"])
def test_a_tensor_names_its_op_and_says_which_request_failed(open_view, page, route):
    address = re.compile(rf"views/{route}\?")
    page.route(address, lambda request: request.fulfill(status=502, body=""))
    tab = open_view("origin", "tensor")
    tab.expected_errors.append(f"views/{route}?")
    expect(tab.view).to_contain_text("could not be loaded. TensorBoard answered with HTTP status 502.")
    if route != "tensors":
        expect(tab.view.get_by_role("heading")).to_have_text("Log")
