"""The health view, symptoms and comparisons."""

import re

import pytest
from playwright.sync_api import expect

from ..support.health_programs import MARKUP, copy_health_dumps
from ..support.tensorboard_process import WITHOUT_TENSORFLOW

# The theme's colours that a canvas has in one row, at a share of that row's height.
COLORS = """(canvas, [share, names]) => {
    const row = canvas.getContext('2d').getImageData(0, canvas.height * share, canvas.width, 1);
    const pixels = new DataView(row.data.buffer), style = getComputedStyle(canvas);
    const found = new Set(Array.from({length: canvas.width}, (_, i) => pixels.getUint32(4 * i) >>> 8));
    return names.filter((name) => found.has(parseInt(style.getPropertyValue('--' + name).slice(1), 16)));
}"""


@pytest.fixture(scope="module")
def health_server(record, start_tensorboard, tmp_path_factory):
    copy_health_dumps(record, logdir := tmp_path_factory.mktemp("health"))
    server = start_tensorboard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
    server.wait_until_read()
    return server


def colors(tab, share):
    expect(tab.frame.locator("[aria-busy=true]")).to_have_count(0)
    return tab.layers.locator("canvas").evaluate(COLORS, [share, ["all-zero", "surface", "nan"]])


def click_cell(tab, across, down):
    box = (canvas := tab.layers.locator("canvas")).bounding_box()
    canvas.click(position={"x": across * box["width"], "y": down * box["height"]})


def test_a_run_with_a_dead_layer_opens_on_it_and_any_cell_can_be_picked(open_tab, health_server, page):
    tab = open_tab(health_server, run="dead")
    status = tab.view.get_by_role("status")
    expect(tab.run_picker).to_contain_text("Symptoms")
    expect(tab.verdict.get_by_role("heading", level=1)).to_have_text('Dead units in layer "hidden_2", from step 0.')
    expect(tab.verdict).to_contain_text("What to change")
    expect(status).to_contain_text("hidden_2 Relu · Step 0 · largest 0 · 100% dead · train.py:10")
    expect(tab.source_line).to_contain_text("far_below")
    assert colors(tab, 1 / 2) == ["all-zero", "surface"] and colors(tab, 1 / 6) == []
    tab.check_accessibility()

    click_cell(tab, 0.605, 1 / 6)
    expect(status).to_contain_text(re.compile(r"hidden_1 Relu · Step 60 · largest \d.*other views show step", re.S))
    expect(tab.source_line).to_contain_text("hidden_1")
    tab.view.get_by_role("radio", name="Gradients").click()
    expect(tab.layers.get_by_role("rowheader")).to_have_count(6)
    for key in ("ArrowDown", "PageDown", "ArrowUp", "ArrowLeft"):
        tab.layers.press(key)
    expect(status).to_contain_text("head kernel · Step 59 · largest gradient 0")
    expect(page).to_have_url(re.compile("moment=59"))
    page.frames[-1].goto(page.frames[-1].url)
    expect(status).to_contain_text("head kernel · Step 59")
    expect(tab.source_line).to_contain_text("head")

    tab.view.get_by_role("slider", name="Loss").press("End")
    expect(status).to_contain_text("Loss · Step 99")
    tab.findings.get_by_role("button", name="Dead units").click()
    expect(status).to_contain_text("hidden_2 Relu · Step 0")


def test_an_overflow_behind_a_symptom_is_never_said_to_do_no_harm(open_tab, health_server):
    tab = open_tab(health_server, run="mixed")
    expect(tab.verdict.get_by_role("heading", level=1)).to_contain_text('Silent overflow in layer "norm"')
    expect(tab.view.get_by_role("slider", name="Loss scale")).to_be_visible()
    tab.findings.get_by_text("that reached no result").click()
    tab.findings.get_by_role("list", name="Harmless findings").get_by_role("button").first.click()
    expect(tab.verdict).to_contain_text("What you have selected reached no result")
    expect(tab.verdict.get_by_role("heading", level=1)).to_contain_text("Silent overflow")
    expect(tab.path).to_be_visible()
    expect(tab.frame.get_by_text("no harm")).to_have_count(0)


@pytest.mark.thorough
def test_a_harmful_run_opens_on_its_nan_and_lists_what_came_before(open_tab, health_server):
    tab = open_tab(health_server, run="then NaN")
    expect(tab.run_picker).to_contain_text("Harmful")
    expect(tab.path).to_be_visible()
    tab.findings.get_by_role("list", name="Symptoms").get_by_role("button").click()
    expect(tab.verdict).to_contain_text('Before it: Dead units in layer "hidden_2"')
    expect(tab.layers.get_by_role("row", selected=True)).to_contain_text("hidden_2")
    tab.verdict.get_by_role("button", name="Show it").click()
    expect(tab.path).to_be_visible()


def test_a_deep_training_is_picked_from_a_list_and_crossed_by_its_overview(open_tab, health_server):
    tab = open_tab(health_server, run="two", measure="weight")
    expect(tab.run_picker).to_contain_text("Clean")
    rows = tab.layers.get_by_role("rowheader")
    expect(rows).to_have_count(2)
    tab.view.get_by_role("combobox", name="Training").select_option(index=1)
    expect(rows.first).to_contain_text("deep_0")
    assert rows.count() < 45
    overview = tab.view.locator("tfdbg-layer-overview")
    overview.click(position={"x": 5, "y": overview.bounding_box()["height"] - 2})
    expect(rows.last).to_contain_text("deep_89")


@pytest.mark.thorough
def test_the_guard_shows_weights_and_says_what_it_did_not_look_for(open_tab, health_server):
    tab = open_tab(health_server, run="guarded training")
    expect(tab.verdict).to_contain_text(re.compile("Not looked for: .*dead units"))
    expect(tab.view.get_by_role("radio")).to_have_text(["Weights"])
    click_cell(tab, 0.505, 0.01)
    expect(tab.view.get_by_role("status")).to_contain_text("hidden_1 kernel · Step 50 · root mean square 0.")
    expect(tab.source_line).to_be_visible()


@pytest.mark.thorough
def test_markup_in_a_layers_name_stays_text(open_tab, health_server):
    tab = open_tab(health_server, run="markup", dark=True)
    for part in tab.verdict, tab.findings, tab.layers, tab.view.get_by_role("status"):
        expect(part).to_contain_text(MARKUP)
    expect(tab.frame.locator("img")).to_have_count(0)
    tab.check_accessibility()


def test_a_second_run_is_drawn_over_it_with_the_tensor_where_they_part(open_tab, health_server):
    tab = open_tab(health_server, run="mixed")
    tab.frame.get_by_role("button", name="Compare with").click()
    tab.frame.get_by_role("menuitem").filter(has_text="float32").click()
    answer = tab.frame.get_by_role("region", name="Comparison")
    expect(answer.get_by_role("heading", level=1)).to_contain_text("step 32")
    expect(answer).to_contain_text(
        re.compile(r"B \(mixed\): NaN or Inf in float16\s*A \(float32\): [\d.e]+ in float32")
    )
    expect(answer.locator("ins")).to_contain_text("mixed_float16")
    expect(tab.source_line).to_contain_text("power =")
    expect(tab.view.get_by_role("status")).to_contain_text(
        re.compile(r"norm \w+ · Step 32 · NaN or Inf · in float32: \d")
    )
    expect(tab.layers.get_by_title("The runs part here")).to_be_visible()
    expect(tab.view.get_by_role("slider", name="Loss", exact=True).locator("path")).to_have_count(2)
    assert (colors(tab, 1.25 / 4), colors(tab, 1.75 / 4)) == (["nan"], [])
    tab.check_accessibility()

    tab.frame.get_by_role("button", name="Stop comparing").click()
    expect(tab.verdict).to_contain_text("Silent overflow")
    expect(tab.view.get_by_role("slider", name="Loss", exact=True).locator("path")).to_have_count(1)
