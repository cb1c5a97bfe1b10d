"""The page on runs of `tfdbg.record`."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from ..support.recorder import CASES

NEARING_THE_LIMIT = """
import tensorflow as tf

scale = tf.Variable([0.0, 2.0], dtype=tf.float16)

@tf.function
def grow():
    scale.assign(scale * 1.01)

for _ in range(1000):
    grow()
"""


@pytest.fixture(scope="module")
def own_server(record, start_tensorboard, tmp_path_factory):
    logdir = tmp_path_factory.mktemp("own")
    sources = {case: (CASES / f"{case}.py").read_text() for case in ("divergence", "loop_overflow")}
    for name, source in {**sources, "nearing": NEARING_THE_LIMIT}.items():
        shutil.copytree(record.own(source), logdir / name)
    shutil.copytree(record.program((CASES / "keras_loss.py").read_text(), None, recorder="guard"), logdir / "guarded")
    server = start_tensorboard("--logdir", logdir)
    server.wait_until_read()
    return server


def test_a_divergence_says_where_it_began_and_invents_no_counts(open_tab, own_server):
    tab = open_tab(own_server, run="divergence")
    growth = tab.findings.get_by_role("region", name="Where the growth began")
    expect(growth).to_contain_text(re.compile(r"dense/kernel.*train\.py:12.*Step\s*0.*→ [\d.]+e\d+", re.S))
    pill = re.compile(r"^float32 \[64, 1\]: finite, \+Inf; min [\d.]+e\d+; elements not counted$")
    expect(tab.op_section("Outputs").get_by_role("img")).to_have_accessible_name(pill)
    expect(tab.op_section("Inputs")).to_contain_text(re.compile(r"e19 … "))
    expect(tab.alerts).to_contain_text("in the kept steps")


def test_a_replay_shows_the_first_bad_element_and_the_saved_files(open_tab, own_server):
    tab = open_tab(own_server, run="guarded")
    expect(tab.verdict).to_contain_text(re.compile(r"first bad element of the result is -Inf, at \[\d+, \d\]"))
    expect(tab.findings.get_by_role("region", name="Saved by the guard")).to_contain_text("/batch.npz")


def test_a_clean_run_shows_its_warning_and_says_why_steps_jump(open_tab, own_server):
    tab = open_tab(own_server, run="nearing")
    expect(tab.verdict.get_by_role("heading")).to_contain_text("No NaN or Inf")
    expect(tab.verdict.get_by_role("note").first).to_contain_text("nearing the limit of float16")
    expect(tab.run_picker).to_contain_text("Clean")
    toolbar = tab.frame.locator("tfdbg-run-toolbar")
    expect(toolbar).to_contain_text("tfdbg.record: healthy steps in between are checked and left out")
    expect(toolbar).not_to_contain_text("HEALTH")

    expect(tab.selected_row).to_contain_text("step 0")
    tab.events.press("End")
    expect(tab.selected_row).to_contain_text("step 999")
    expect(tab.op_section("Outputs")).to_contain_text(re.compile(r"min 0\s*max \d{5}\s*near the limit of float16"))


def test_a_trace_in_a_loop_shows_its_iteration(open_tab, own_server):
    tab = open_tab(own_server, run="loop_overflow")
    expect(tab.op).to_contain_text("iteration 7")
    tab.show("Graph traces")
    expect(tab.selected_row).to_contain_text("iter 7")
