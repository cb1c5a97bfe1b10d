import json
import os
import pty
import subprocess
import sys
import termios

import pytest

from tensorboard_plugin_tfdbg.cli.main import main

from ..support.dumps import copy_of
from ..support.programs import HEALTHY

COMMAND = [sys.executable, "-m", "tensorboard_plugin_tfdbg"]


def test_text_gives_the_step_line_source_and_fix(record, capsys):
    dump = record.case("mask_then_overflow")
    assert main(["diagnose", str(dump)]) == 1
    printed = capsys.readouterr()
    for expected in (
        "Step 3: Exp made +Inf",
        f"{dump.parent / 'train.py'}:15",
        "variance = tf.exp(",
        "Try:",
        "Harmless (1)",
    ):
        assert expected in printed.out
    assert printed.err == ""


def test_json_has_the_documented_fields(record, capsys):
    dump = record.case("log_zero")
    assert main(["diagnose", str(dump), "--json"]) == 1
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    assert (run["name"], run["verdict"], run["notes"]) == (".", "harmful", [])
    expected = {"harmful": True, "certain": True, "step": 3, "phase": "forward", "op_type": "Log", "op_name": "Log"}
    expected |= {"file": str(dump.parent / "train.py"), "line": 15, "cause": "log_of_zero"}
    (finding,) = run["findings"]
    assert {field: finding[field] for field in expected} == expected
    assert "1 of its 2 inputs was 0" in finding["explanation"]
    assert "log_softmax" in finding["suggestion"]


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        (["clean", "harmless"], 0),
        (["clean", "unknown"], 3),
        (["unknown", "harmful"], 1),
        (["junk"], 2),
        (["junk", "harmful"], 1),
    ],
)
def test_exit_status(record, tmp_path, verdicts, status):
    dumps = {
        "clean": record.program(HEALTHY),
        "harmless": record.case("clip_bound"),
        "unknown": record.program(HEALTHY, "NO_TENSOR"),
        "harmful": record.case("log_zero"),
        "junk": record.program(HEALTHY),
    }
    for verdict in verdicts:
        copy_of(dumps[verdict], tmp_path / verdict)
    for path in (tmp_path / "junk").glob("*"):
        path.write_bytes(b"not a record at all" * 10)
    assert main(["diagnose", str(tmp_path)]) == status


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("nowhere", "No such file"),
        ("file", "is not a folder"),
        (".", "no tfdbg_events.* files"),
        ("nonesuch://b/c", "not a kind of URL"),
        ("", "empty"),
    ],
)
def test_a_wrong_path_is_named(tmp_path, monkeypatch, capsys, path, cause):
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    assert main(["diagnose", path, "--json"]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err and path in printed.err


def test_text_from_a_dump_cannot_control_the_terminal(record, tmp_path):
    source = "import tensorflow as tf\ntf.math.log(tf.abs(0.0))  # \x1b[2J\x07 \u202e é\n"
    copy_of(record.program(source), tmp_path / "run\x1b]0;title\nRun fake")
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    printed = subprocess.run([*COMMAND, "diagnose", tmp_path], capture_output=True, env=environment).stdout
    assert rb"# \x1b[2J\x07 \u202e \xe9" in printed
    assert rb"run\x1b]0;title\nRun fake" in printed
    assert b"\x1b" not in printed


def test_a_terminal_gets_a_progress_bar_and_the_json_stays_clean(record):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80)) if hasattr(termios, "tcsetwinsize") else None
    result = subprocess.run(
        [*COMMAND, "diagnose", record.case("log_zero"), "--json"], stdout=subprocess.PIPE, stderr=theirs
    )
    assert b"B/s" in os.read(ours, 4096)
    assert json.loads(result.stdout)["runs"][0]["verdict"] == "harmful"
