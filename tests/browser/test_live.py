"""Stepping a real TF1 program from the page, and its health pills on the Graphs dashboard."""

import re

import pytest
from playwright.sync_api import expect

from ..live.listener import Listener
from ..support.dumps import line_of

PROGRAM = """
def wrap(sess):
    v1.summary.FileWriter({logdir!r}, sess.graph).close()
    return Gated(sess, ADDRESS)
train(wrap, 6, bad_step=4)
"""


@pytest.fixture
def listener(tmp_path):
    server = Listener(tmp_path, "--tfdbg_alert_capacity", 1, "--path_prefix", "/a/prefix", "--reload_interval", 1)
    yield server
    server.process.kill()
    server.process.wait()


def test_from_an_empty_logdir_to_a_paused_value_and_its_health_pill(listener, record, open_tab, page):
    tab = open_tab(listener)
    bar = tab.frame.get_by_role("region", name="Live session")
    expect(tab.frame.get_by_role("heading", level=1)).to_have_text("Waiting for a TensorFlow 1 session")
    expect(tab.frame.locator("tfdbg-connect-help")).to_contain_text(f'(sess, "{listener.address}")')
    expect(tab.frame.locator("tfdbg-connect-help")).to_contain_text("unless no_proxy lists")

    def press(name):
        bar.get_by_role("button", name=name, exact=True).press("Enter")

    press("Pause")
    expect(bar).to_contain_text("will be held")
    with listener.running(record, PROGRAM.format(logdir=str(listener.logdir / "graph"))) as program:
        expect(bar).to_contain_text("Paused before step 0 of init")
        press("Next run")
        expect(bar).to_contain_text("Paused before step 0 of loss:0")
        press("Next tensor")
        expect(bar).to_contain_text("Paused in step 0")

        press("Until NaN or Inf")
        expect(bar).to_contain_text("Stopped in step 4 Log:0")
        for _ in ("at once", "after a reload"):
            expect(tab.frame.locator("tfdbg-tensor-table")).to_contain_text("Inf")
            expect(tab.source_line).to_contain_text("# origin")
            page.reload()
        expect(bar).to_contain_text("Stopped in step 4 Log:0")

        press("Breakpoints")
        bar.get_by_label("Kind of breakpoint").select_option("line")
        bar.get_by_label("Where to break").fill(f"train.py:{line_of(listener.source(''), '# product')}")
        bar.get_by_label("Where to break").press("Enter")
        expect(bar.get_by_role("listitem")).to_contain_text(re.compile(r"\d tensors"))
        tab.check_accessibility()
        press("Continue")
        expect(bar).to_contain_text("Breakpoint in step 5")
        bar.get_by_role("button", name="Remove the breakpoint").click()
        press("Continue")
        program.result()
    expect(tab.verdict).to_contain_text("Log made -Inf")
    expect(tab.frame.get_by_text("has dropped 1 more, such as loss:0")).to_be_visible()

    page.goto(f"{listener.url}#graphs")
    page.reload()
    page.get_by_text("Show health pills").click()
    expect(page.locator("#numeric-alerts-body")).to_contain_text("Log:0")
    expect(page.locator("g.node[data-name='Log'] .health-pill")).to_be_visible()
