"""Journeys through the views, as of someone who doubts the verdict."""

import re

import pytest
from playwright.sync_api import expect

from ..support.tensorboard_process import wait_until

VIEWS = ("Path", "Events", "Graph", "Health", "Tensor", "Alerts")


def test_the_timeline_tells_a_mask_from_the_fault_and_zooms_down_to_the_op(tab):
    assert min(tab.painted("nan")) == pytest.approx(30 / 40, abs=0.03)
    harmless = tab.painted("harmless")
    assert harmless[0] < 0.05 and harmless[-1] > 0.95

    tab.click_timeline(0.3)
    expect(tab.selected_row).to_contain_text(re.compile(r"step 1[12]"))
    position = int(tab.timeline.get_attribute("aria-valuenow"))
    tab.timeline.press("ArrowRight")
    expect(tab.selected_row).to_have_attribute("aria-posinset", str(position + 2))

    box = tab.timeline.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 70
    tab.page.mouse.move(x, y)
    tab.page.mouse.wheel(0, -400)
    begin, end = tab.zoom()
    assert end - begin == pytest.approx((int(tab.timeline.get_attribute("aria-valuemax")) + 1) / 4, abs=1)
    tab.page.mouse.down()
    tab.page.mouse.move(x - 200, y, steps=3)
    tab.page.mouse.up()
    wait_until(lambda: tab.zoom()[0] > begin + 20 or tab.page.wait_for_timeout(20))

    tab.page.keyboard.press("o")
    tab.page.keyboard.press("g")
    expect(tab.frame.get_by_role("textbox", name="Go to step")).to_be_focused()
    tab.page.keyboard.type("31\n")
    expect(tab.timeline).to_have_attribute("aria-valuetext", "Log, step 31")
    tab.page.keyboard.press("[")
    expect(tab.timeline).to_have_attribute("aria-valuetext", "Log, step 30")
    tab.page.keyboard.press("f")
    wait_until(lambda: len(tab.painted("neg_inf")) > 30)  # The one op that holds -Inf is now a wide cell.


def test_filters_find_the_fault_unaided(open_tab, server):
    tab = open_tab(server, run="FULL_HEALTH", view="events", ref="t0")
    count, rows = tab.view.get_by_role("status"), tab.events.get_by_role("option")
    expect(rows.first).to_be_visible()
    tab.page.keyboard.press("/")
    expect(tab.view.get_by_role("searchbox", name="Op name")).to_be_focused()
    tab.page.keyboard.type("^(log|sum)$")
    expect(count).to_contain_text("of 120 that match")
    tab.view.get_by_role("button", name="NaN or Inf only").click()
    expect(count).to_contain_text("of 30 that match")
    tab.view.get_by_role("combobox", name="Op type").select_option("Log")
    expect(count).to_contain_text("of 10 that match")
    tab.view.get_by_role("searchbox", name="Step").fill("soon")
    expect(count).to_contain_text("must be a step or a range")
    tab.expected_errors.append("step=soon")
    tab.view.get_by_role("searchbox", name="Step").fill("0-30")
    expect(rows).to_have_count(1)
    tab.page.keyboard.press("Enter")
    expect(tab.source_line).to_contain_text("tf.math.log(probs)")

    tab.view.get_by_role("button", name="Clear the filters").click()
    expect(count).not_to_contain_text("match")
    expect(tab.selected_row).to_be_in_viewport()


def test_a_gradient_fault_is_followed_through_the_graph(open_tab, server):
    tab = open_tab(server, run="gradient", view="graph")
    selected = tab.view.locator("[aria-current=true]")
    expect(selected).to_contain_text("Sqrt")
    expect(selected.get_by_role("img")).to_have_accessible_name(re.compile(r"zero"))

    tab.view.get_by_role("button", name="Gradient: SqrtGrad").click()
    expect(selected).to_contain_text(re.compile(r"SqrtGrad.*on the path of the finding.*\+Inf", re.S))
    selected.press("ArrowDown")
    expect(selected).to_contain_text(re.compile(r"Reshape.*on the path", re.S))
    expect(selected).to_be_focused()
    tab.page.keyboard.press("ArrowUp")
    tab.view.get_by_role("button", name="Forward op: Sqrt").click()
    expect(tab.source_line).to_contain_text("tf.sqrt(squares)")

    nodes = tab.view.get_by_role("img")
    opener = tab.view.get_by_role("button", name=re.compile(r"^Show \d+ more inputs? of Mul")).first
    expect(opener).to_be_visible()
    before = nodes.count()
    opener.click()
    expect(nodes).not_to_have_count(before)


@pytest.mark.thorough
def test_steps_out_of_a_loop_and_into_it(open_tab, server):
    tab = open_tab(server, run="loops", view="graph")
    selected = tab.view.locator("[aria-current=true]")
    expect(selected).to_contain_text("+Inf")
    tab.view.get_by_role("button", name="Previous iteration").click()
    expect(selected).to_contain_text(re.compile(r"Rsqrt.*finite", re.S))
    tab.view.get_by_role("button", name="Out to body of while/while").click()
    expect(selected).to_contain_text("If")
    tab.view.get_by_role("button", name=re.compile(r"Into .*true")).click()
    expect(tab.view.get_by_role("group", name="Jumps")).to_contain_text(re.compile(r"In\s+\S*true"))


@pytest.mark.thorough
def test_a_line_of_source_leads_to_its_ops(tab):
    expect(tab.source.get_by_title("1 op in this step, with -Inf")).to_have_text("-Inf")
    tab.source.get_by_text("reduce_sum").click()
    ops = tab.stack.get_by_role("list", name="Ops of the line")
    ops.get_by_role("button", name=re.compile(r"^Sum.*step 30.*NaN")).click()
    expect(tab.op_title).to_have_text("Sum")

    tab.source.get_by_role("textbox").press("ArrowUp")
    expect(ops.get_by_role("button")).to_have_text([re.compile(r"^\s*Log")])
    tab.stack.get_by_role("button", name="Show its events in all steps").click()
    expect(tab.view.get_by_role("status")).to_contain_text("of 40 that match")

    tab.source.get_by_role("button", name="program.py").click()
    expect(tab.source.get_by_role("menuitem").first).to_contain_text("program.py")
    tab.source.get_by_role("textbox", name="Filter").fill("ops/nn_ops.py")
    tab.page.keyboard.press("Enter")
    expect(tab.source.get_by_role("heading")).to_contain_text("nn_ops.py")
    tab.verdict.get_by_role("button", name="program.py:10").click()
    expect(tab.source_line).to_contain_text("tf.math.log(probs)")


def test_the_alert_table_sorts_filters_and_selects(tab):
    tab.show("Alerts")
    rows = tab.view.locator("tbody tr")
    expect(rows.first).to_contain_text(re.compile(r"origin\s+step 30"))
    expect(rows.last).to_contain_text(re.compile(r"harmless\s+step 0"))
    tab.view.get_by_role("button", name="NaN", exact=True).click()
    expect(rows.first.get_by_role("cell").nth(2)).to_have_text("10")
    tab.view.get_by_role("searchbox").fill("^sum:")
    expect(rows).to_have_count(1)
    rows.click()
    expect(tab.op_title).to_have_text("Sum")


def test_panes_resize_by_mouse_and_keys_and_stay_so(tab):
    def width():
        return tab.source.bounding_box()["width"]

    divider, before = tab.frame.get_by_role("separator", name="Size of the source"), width()
    box = divider.bounding_box()
    tab.page.mouse.move(box["x"] + 4, box["y"] + 50)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] - 96, box["y"] + 50)
    tab.page.mouse.up()
    assert width() == pytest.approx(before + 100, abs=2)
    divider.press("ArrowRight")
    after = width()
    assert before < after < before + 90
    tab.page.frames[-1].goto(tab.page.frames[-1].url)
    expect(tab.source_line).to_be_visible()
    assert width() == pytest.approx(after, abs=2)


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.thorough(but=["light"])
def test_every_view_opens_by_key_and_passes_axe(open_tab, server, page, theme):
    tab = open_tab(server, run="FULL_HEALTH", dark=theme == "dark")
    expect(tab.source_line).to_be_visible()
    expect(tab.frame.locator("html.dark")).to_have_count(int(theme == "dark"))
    for key, view in enumerate(VIEWS, 1):
        page.keyboard.press(str(key))
        expect(tab.frame.get_by_role("tab", name=view, exact=True)).to_have_attribute("aria-selected", "true")
        expect(tab.view).to_contain_text("FULL_TENSOR" if view == "Tensor" else "Log")
        tab.check_accessibility()
    for key, role, name in (("r", "menu", "Runs"), ("?", "dialog", "Keyboard shortcuts")):
        page.keyboard.press(key)
        expect(tab.frame.get_by_role(role, name=name)).to_be_visible()
        tab.check_accessibility()
        page.keyboard.press("Escape")
