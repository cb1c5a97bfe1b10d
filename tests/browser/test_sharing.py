"""A report opened from its file, and a pack in TensorBoard."""

import math
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tensorboard_plugin_tfdbg.sharing import pack_excerpts, report

from ..sharing.comparing import share
from ..support.cases import SOURCES
from ..support.dumps import copy_of
from ..support.health_programs import DEAD_LAYER
from ..support.programs import HEALTHY

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>'


@pytest.fixture
def open_report(page, tmp_path):
    """Fails the test if the report logs an error, or asks for anything but itself."""
    path, problems = tmp_path / "report.html", []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url != path.as_uri() and problems.append(request.url))

    def open_of(logdir, *flags):
        page.goto(share("report", logdir, path, *flags).as_uri())
        return page

    yield open_of
    assert not problems


def source_line(page):
    return page.get_by_role("region", name="Source").locator("[aria-current=location]")


def test_it_shows_the_finding_and_follows_the_selection(record, open_report):
    page = open_report(record.case("mask_then_overflow"))
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("Step 3: Exp made +Inf")
    expect(source_line(page)).to_contain_text("variance = tf.exp(")
    expect(page.get_by_role("region", name="Outputs")).to_contain_text("+Inf ×1")  # noqa: RUF001

    page.get_by_role("list", name="Path of the finding").get_by_role("button").nth(1).click()
    expect(source_line(page)).to_contain_text("loss = ")
    expect(page.get_by_role("slider")).to_have_accessible_name("History of Sum_1:0")
    page.get_by_role("list", name="Your frames").get_by_role("button", name="<module>").first.click()
    expect(source_line(page)).to_contain_text("train_step(tf.constant(")

    page.get_by_text("1 harmless finding").click()
    page.get_by_role("list", name="Harmless findings").get_by_role("button").click()
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("What you have selected did no harm")


def test_every_link_between_ops_leads_somewhere(record, open_report):
    page = open_report(record.case("log_zero"))
    op = page.locator("tfdbg-op-detail")
    expect(op.get_by_role("heading", level=2)).to_have_text("Log")
    assert op.get_by_role("button").count() >= 2
    for position in range(op.get_by_role("button").count()):
        link = op.get_by_role("button").nth(position)
        op_type = link.locator("strong").first.inner_text()
        link.click()
        expect(op.get_by_role("heading", level=2)).to_have_text(op_type)
        page.get_by_role("list", name="Path of the finding").get_by_role("button").first.click()
        expect(op.get_by_role("heading", level=2)).to_have_text("Log")


@pytest.mark.parametrize("flags", [(), ("--no-source", "--no-values", "--anonymize")])
def test_it_has_the_symptoms_and_the_health_view(record, open_report, flags):
    page = open_report(record.own(DEAD_LAYER), *flags)
    expect(page.get_by_role("region", name="Verdict")).to_contain_text('Dead units in layer "hidden_2"')
    expect(page.locator("tfdbg-verdict-badge")).to_have_text("Symptoms")
    page.get_by_role("radio", name="Weights").click()
    page.get_by_role("rowheader", name="head kernel").click()
    status = page.get_by_role("status")
    expect(status).to_contain_text("head kernel")
    largest = float(re.search(r"largest ([\d.]+)", status.inner_text())[1])
    assert math.log2(largest).is_integer() == bool(flags)
    if flags:
        assert "far_below" not in page.content()
    else:
        expect(source_line(page)).to_contain_text('name="head"')


@pytest.mark.thorough
def test_a_divergence_in_both_themes(record, open_report):
    page = open_report(record.own(SOURCES["divergence"]))
    expect(page.get_by_role("region", name="Health")).to_contain_text("Limit of float32")
    expect(page.get_by_role("heading", name="Growth by layer")).to_be_visible()
    page.evaluate(AXE.read_text())
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        expect(page.locator("html")).to_have_css("color-scheme", theme)
        violations = page.evaluate("axe.run()")["violations"]
        assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == []


@pytest.mark.thorough
def test_paper_has_every_finding(record, open_report):
    page = open_report(record.own(SOURCES["fill_value_overflows"]))
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_role("region", name="Verdict")).to_have_count(1)
    page.emulate_media(media="print")
    expect(page.get_by_role("region", name="Verdict").nth(1)).to_contain_text("passed the largest float32")
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_several_runs_whose_text_stays_text(record, open_report, tmp_path):
    source = f"import tensorflow as tf\ntf.math.log(tf.abs(0.0))  # {MARKUP}\n"
    copy_of(record.program(source), tmp_path / "logs" / "<img src=x>")
    copy_of(record.program(HEALTHY), tmp_path / "logs" / "clean")
    copy_of(record.program(HEALTHY, "NO_TENSOR"), tmp_path / "logs" / "blind")
    page = open_report(tmp_path / "logs")
    expect(source_line(page)).to_contain_text(MARKUP)
    expect(page.get_by_role("article", name="Run <img src=x>")).to_contain_text("Log made -Inf")
    expect(page.get_by_role("article", name="Run clean")).to_contain_text("No NaN or Inf.")
    expect(page.get_by_role("article", name="Run blind")).to_contain_text("NO_TENSOR")
    expect(page.locator("img")).to_have_count(0)


def test_it_says_what_it_lacks(record, open_report, monkeypatch):
    monkeypatch.setattr(report, "MAX_DATA_BYTES", 1)
    page = open_report(record.case("mask_then_overflow"), "--no-source")
    expect(page.get_by_role("region", name="Source")).to_contain_text("Source text was left out")
    page.get_by_text("1 harmless finding").click()
    page.get_by_role("list", name="Harmless findings").get_by_role("button").click()
    expect(page.get_by_text("had no room")).to_be_visible()


def test_without_scripts_it_is_the_text_of_the_diagnosis(record, browser, tmp_path):
    path = share("report", record.case("log_zero"), tmp_path / "report.html")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert "Step 3: Log made -Inf" in page.inner_text("body")


@pytest.mark.thorough
def test_tensorboard_opens_a_pack_in_place(record, start_viewer, open_tab, tmp_path, monkeypatch):
    monkeypatch.setattr(pack_excerpts, "MAX_EVENTS", 40)
    pack = share("pack", record.program(SOURCES["log_zero"], None, recorder="guard"), tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as other:
        other.writestr("weights", b"")
    server = start_viewer("--logdir", tmp_path)
    tab = open_tab(server)
    expect(tab.verdict).to_contain_text("Step 3: Log made -Inf")
    expect(tab.source_line).to_contain_text("logs = tf.math.log(probs)")
    (run,) = server.wait_until_read()["runs"]
    assert run["name"] == "run.zip" and run["excerpt"].startswith("This pack holds the events of step")
    tensor = server.get("views/tensor", run="run.zip", tensor="step-3/values.npz:output_0")
    assert tensor["health"]["neg_inf"] == 1
    assert sorted(tmp_path.iterdir()) == [tmp_path / "model.zip", pack]
