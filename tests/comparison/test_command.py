"""The command, the Python function, and runs that were recorded in other ways."""

import json
import shutil

import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main

from ..support.programs import HEALTHY
from .programs import LOOP, changed, line_of

EDITED = changed(LOOP, "tf.tanh(hidden)", "tf.sigmoid(hidden)  # <b>\x1b[2J")


def test_status_and_json(record, capsys):
    a, b = record.own(LOOP), record.own(EDITED)
    assert main(["compare", str(a), f"{a}/"]) == 0
    assert ": same" in capsys.readouterr().out
    assert main(["compare", str(a), str(b), "--json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    expected = {"step": 0, "op_type": "Sigmoid", "op_name": "Sigmoid", "line": line_of(LOOP, "tf.tanh")}
    assert printed["same"] is False
    assert printed["first"].items() >= {**expected, "file": str(b.parent / "train.py")}.items()


def test_source_stays_text_in_the_terminal_and_the_notebook(record, capsys):
    a, b = record.own(LOOP), record.own(EDITED)
    main(["compare", str(a), str(b)])
    printed, comparison = capsys.readouterr().out, tfdbg.compare(a, b)
    assert printed == f"{comparison}\n"
    assert "# <b>\\x1b[2J" in printed and "\x1b" not in printed
    assert "# &lt;b&gt;" in comparison._repr_html_() and "<b>" not in comparison._repr_html_()


def test_runs_are_chosen_from_a_logdir(record, tmp_path, capsys):
    for name, source in (("old", LOOP), ("new", EDITED)):
        shutil.copytree(record.own(source), tmp_path / name)
    logs, old = str(tmp_path), str(tmp_path / "old")
    assert main(["compare", logs, old]) == 2
    assert "--run new" in capsys.readouterr().err
    assert main(["compare", logs, old, "--run", "old"]) == 0
    assert main(["compare", logs, logs, "--run", "old", "--run", "new"]) == 1
    runs = tfdbg.open_logdir(logs)
    assert tfdbg.compare(runs["old"], runs["new"]).first.op_type == "Sigmoid"
    with pytest.raises(ValueError, match="holds 2 runs"):
        tfdbg.compare(logs, old)


@pytest.mark.parametrize("options", [[], ["--no-values", "--no-source"]])
def test_a_pack_is_the_same_as_its_run(record, tmp_path, options):
    pack = tmp_path / "run.zip"
    assert main(["pack", str(record.own(LOOP)), "-o", str(pack), *options]) == 0
    assert tfdbg.compare(record.own(LOOP), pack).same
    assert tfdbg.compare(pack, record.own(changed(LOOP, "0.05", "50.0"))).same is False


def test_tensorflows_own_dumps_need_their_values(record, capsys):
    assert tfdbg.compare(record.program(LOOP, "FULL_TENSOR"), record.own(LOOP)).same
    assert tfdbg.compare(record.program(LOOP, "FULL_TENSOR"), record.own(EDITED)).first.op_type == "Sigmoid"
    assert main(["compare", str(record.program(LOOP)), str(record.own(LOOP)), "--json"]) == 2
    printed = json.loads(capsys.readouterr().out)
    assert printed["same"] is None and "A tells only whether its tensors are finite" in printed["summary"]


def test_guarded_runs_are_compared_by_their_loss(record):
    a, b = (record.program(source, None, recorder="guard") for source in (LOOP, EDITED))
    assert tfdbg.compare(a, record.own(LOOP)).same
    comparison = tfdbg.compare(a, b)
    assert (comparison.same, comparison.first) == (False, None)
    assert comparison.summary.startswith("The loss differs from step 0 on")


def test_other_programs_and_missing_folders_cannot_be_compared(record, tmp_path, capsys):
    assert main(["compare", str(record.own(LOOP)), str(record.own(HEALTHY))]) == 2
    assert "different programs" in capsys.readouterr().out
    assert main(["compare", str(record.own(LOOP)), str(tmp_path / "gone")]) == 2
    assert "gone cannot be read" in capsys.readouterr().err
