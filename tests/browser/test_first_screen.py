"""What the page says before any click, for each kind of logdir."""

import re

import pytest
from playwright.sync_api import expect


def test_opens_on_the_op_step_and_line_of_the_fault(open_tab, start_viewer, record_program):
    tab = open_tab(start_viewer("--logdir", record_program()))
    expect(tab.page.get_by_role("tab", name="NaN Debugger")).to_have_attribute("aria-selected", "true")
    expect(tab.verdict.get_by_role("heading", level=1)).to_contain_text("Step 30: Log made -Inf")
    expect(tab.verdict.get_by_role("button", name="program.py:10")).to_be_visible()
    expect(tab.verdict).to_contain_text("log_softmax")
    expect(tab.source_line).to_contain_text("logs = tf.math.log(probs)")
    expect(tab.source_line).to_be_in_viewport()
    expect(tab.op_title).to_have_text("Log")
    expect(tab.frame.get_by_role("region", name="Spoiled variables")).to_contain_text("Log spoiled 1 variable")


def test_source_is_highlighted(tab):
    keyword = tab.source.get_by_text("return", exact=True).first
    assert keyword.evaluate("word => getComputedStyle(word).color != getComputedStyle(word.parentNode).color")


@pytest.mark.parametrize(
    ("mode", "pill"),
    [
        ("FULL_HEALTH", "float32, rank 2, 2 elements: -Inf ×1, zero ×1"),  # noqa: RUF001
        ("CURT_HEALTH", "NaN or Inf"),
    ],
)
@pytest.mark.thorough(but=["FULL_HEALTH"])
def test_the_pill_says_what_the_mode_knows(open_tab, server, mode, pill):
    tab = open_tab(server, run=mode)
    expect(tab.op_title).to_have_text("Log")
    expect(tab.op_section("Outputs").get_by_role("img")).to_have_accessible_name(pill)


@pytest.mark.thorough
def test_a_run_without_values_says_in_every_view_how_to_record_again(open_tab, server):
    tab = open_tab(server, run="NO_TENSOR")
    expect(tab.run_picker).to_contain_text("Unknown")
    expect(tab.verdict).to_contain_text("cannot tell")
    expect(tab.verdict).to_contain_text("NO_TENSOR")
    expect(tab.verdict).to_contain_text("tfdbg run --logdir")
    expect(tab.selected_row).to_contain_text("no values")
    expect(tab.frame.locator("tfdbg-timeline-pane")).to_contain_text("FULL_HEALTH")
    for view, setting in {"Health": "FULL_HEALTH", "Tensor": "FULL_TENSOR", "Alerts": "FULL_HEALTH"}.items():
        tab.show(view)
        expect(tab.view).to_contain_text(f'tensor_debug_mode="{setting}"')


def test_markup_in_names_and_source_stays_text(open_tab, server, odd_name):
    tab = open_tab(server, run=odd_name)
    expect(tab.run_picker).to_contain_text(odd_name)
    expect(tab.source_line).to_contain_text("# <img src=x onerror=alert(1)>")
    expect(tab.stack).to_contain_text("<img src=x")
    tab.op_section("Inputs").get_by_role("button", name="<img src>").click()
    for view in ("Events", "Graph", "Health", "Alerts"):
        tab.show(view)
        expect(tab.view).to_contain_text("<img src>")
        expect(tab.frame.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize(("run", "headline"), [("clean", "No NaN or Inf"), ("harmless", "did no harm")])
def test_a_run_without_a_fault_says_so_and_still_selects_an_event(open_tab, server, run, headline):
    tab = open_tab(server, run=run)
    expect(tab.verdict).to_contain_text(headline)
    expect(tab.selected_row).to_be_visible()
    expect(tab.source_line).to_be_visible()


def test_a_tf1_run_has_a_timeline_of_traces(open_tab, server):
    tab = open_tab(server, run="tf1")
    tab.click_timeline(0.1)
    expect(tab.selected_row).to_contain_text("step 0")


def test_says_when_the_source_was_not_recorded(open_tab, server):
    tab = open_tab(server, run="no_source")
    expect(tab.source.get_by_role("heading")).to_have_text("cell.py:1")
    expect(tab.source).to_contain_text("was not recorded")


def test_a_link_to_a_missing_run_says_so(open_tab, server):
    tab = open_tab(server, run="gone")
    expect(tab.frame.get_by_text("no run named “gone”")).to_be_visible()
    expect(tab.verdict).to_be_visible()


def rewrite_runs(page, **fields):
    """Makes the real server's runs look as they do in a state that is too brief or too rare to catch."""

    def rewrite(route):
        reply = route.fetch().json()
        for run in reply.get("runs") or [reply["run"]]:
            run.update(fields)
        route.fulfill(json=reply)

    page.route(re.compile(r"/tfdbg/(overview|diagnosis)"), rewrite)


def test_nothing_is_final_while_the_run_is_being_read(open_tab, server, page):
    rewrite_runs(page, state="reading", progress=0.4)
    tab = open_tab(server, run="clean")
    expect(tab.selected_row).to_be_visible()
    expect(tab.verdict).to_contain_text("40% read")
    expect(tab.verdict).not_to_contain_text("No NaN")
    expect(tab.run_picker).to_contain_text("Reading")
    expect(tab.frame.get_by_text("1 execution so far")).to_be_visible()

    page.unroute_all(behavior="wait")
    expect(tab.verdict).to_contain_text("No NaN or Inf")


def test_a_failed_run_says_why(open_tab, server, page):
    rewrite_runs(page, state="failed", error="The disk is on fire.")
    tab = open_tab(server, run="clean")
    expect(tab.frame.get_by_role("status")).to_contain_text("could not be read The disk is on fire.")
    page.unroute_all(behavior="wait")
