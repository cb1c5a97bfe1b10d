"""What the cells of a real kernel show, and what is later read of their run."""

import json
from html.parser import HTMLParser

import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main

from ..sharing.comparing import share
from ..support.kernel import CELLS, MARKUP


class Card(HTMLParser):
    def __init__(self, bundle):
        super().__init__()
        self.text, self.tags, self.twin = "", set(), bundle["text/plain"]
        self.feed(bundle["text/html"])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data

    def says(self, *parts):
        return all(part in self.text and part in " ".join(self.twin.split()) for part in parts)


def card_of(notebook, cell):
    (bundle,) = notebook.cards(cell)
    assert "NaN" not in notebook.printed(cell)
    return Card(bundle)


def test_the_cell_that_goes_nan_shows_one_card(notebook):
    card = card_of(notebook, "fault")
    assert card.says("Step 1: Log made -Inf", notebook.place("define", 5), "größe = tf.math.log(x)", "tf.maximum")
    assert card.says("%tensorboard --logdir 'logs/my run'", "To have fixes tried, wrap the step in tfdbg.guard")
    assert "Log \N{RIGHTWARDS ARROW} Sum" in card.text and "ipykernel" not in card.text + card.twin


def test_source_stays_text(notebook):
    card = card_of(notebook, "fault")
    assert card.says(MARKUP) and card.tags <= {"div", "span", "strong", "br"}


@pytest.mark.parametrize(
    "cell", ["define", "healthy", "mask", "use mask", "after", "define again", "after dead", "stop"]
)
def test_other_cells_show_nothing(notebook, cell):
    assert notebook.outputs[cell] == []


def test_a_cell_that_is_run_again_is_told_again_under_its_new_number(notebook):
    assert card_of(notebook, "fault again").says("Log made -Inf", notebook.place("define again", 5))


@pytest.mark.parametrize("cell", ["dead", "dead again"])
def test_a_symptom_has_a_card_under_the_cell_that_trained(notebook, cell):
    card = card_of(notebook, cell)
    assert card.says('dead units in layer "hidden"', notebook.place(cell, 1))


def test_the_last_op_of_a_cell_is_judged_as_it_ends(notebook):
    assert card_of(notebook, "last op").says("Sqrt made NaN", notebook.place("last op", 2), "root = tf.sqrt(")


def test_a_timed_cell_has_its_own_lines(notebook):
    assert card_of(notebook, "timed").says("RealDiv made +Inf", notebook.place("timed", 4), "ratio = one / 0")


def test_a_captured_cell_keeps_its_card_for_later(notebook):
    assert notebook.outputs["captured"] == []
    assert card_of(notebook, "show captured").says("Exp made +Inf", notebook.place("captured", 2), "huge = ")


def test_tensorboards_magic_opens_on_our_tab(notebook):
    assert "<iframe" in notebook.cards("tensorboard")[-1]["text/html"]
    plugins = json.loads(notebook.printed("tensorboard"))
    assert [plugin["tab_name"] for plugin in plugins.values() if plugin["enabled"]] == ["NaN Debugger"]
    assert tfdbg.open_logdir(notebook.folder / "logs")["my run"].diagnose().notes == ()


def test_a_run_can_be_read_between_cells(notebook):
    assert card_of(notebook, "look early").says("Run my run: clean")


def test_a_diagnosis_and_a_finding_display_as_cards(notebook):
    diagnosis, finding = card_of(notebook, "diagnosis"), card_of(notebook, "finding")
    assert diagnosis.says("Run my run: harmful", "Log made", "Sqrt made", "RealDiv made", "Harmless (1)")
    assert "1 more" in diagnosis.text and "Exp made" in diagnosis.twin
    assert finding.says("Step 1: Log made -Inf", notebook.place("define again", 5))
    assert len(finding.twin) < 1000 and len(diagnosis.twin) < 3000


def test_the_guard_stops_with_a_card(notebook):
    card = card_of(notebook, "guard stops")
    assert card.says("Step 2: Sqrt made NaN", notebook.place("guard stops", 6), "Training is stopped.")


@pytest.mark.parametrize(("cell", "origin", "call"), [("guard raises", 6, 10), ("callback", 3, 7)])
def test_the_guards_error_does_not_repeat_its_card(notebook, cell, origin, call):
    assert card_of(notebook, cell).says("Sqrt made NaN", notebook.place(cell, origin))
    error = notebook.outputs[cell][-1]
    heading, caller = error["traceback"]
    assert heading.startswith("NonFiniteError: Step ") and caller.strip() == notebook.place(cell, call)
    assert "Sqrt made NaN" in error["evalue"]


@pytest.mark.parametrize("is_packed", [False, True])
def test_the_command_names_cells(notebook, capsys, tmp_path, is_packed):
    logdir = notebook.folder / "logs"
    logdir = share("pack", logdir, tmp_path / "run.zip", "--anonymize") if is_packed else logdir

    def diagnose(*flags):
        capsys.readouterr()
        assert main(["diagnose", str(logdir), *flags]) == 1
        return capsys.readouterr().out

    for text in diagnose(), diagnose("--markdown"):
        assert notebook.place("define again", 5) in text and "ipykernel" not in text
    assert f"{notebook.place('healthy', 1)}, in <module>" in diagnose("--markdown")
    finding = json.loads(diagnose("--json"))["runs"][0]["findings"][0]
    assert (finding["cell"], finding["line"]) == (notebook.number("define again"), 5)
    assert finding["file"].endswith(".py") and finding["code"] == CELLS["define"].splitlines()[4].strip()
    assert finding["path"][1]["cell"] == finding["cell"]


def test_reprs_are_short(notebook):
    assert notebook.outputs["record"][0]["data"]["text/plain"].endswith("my run': on>")
    diagnosis = tfdbg.open_logdir(notebook.folder / "logs")["my run"].diagnose()
    assert repr(diagnosis) == "<Diagnosis of 'my run': harmful, 5 findings>"
    assert repr(diagnosis.findings[0]) == f"<Finding: harmful, 'log_of_zero' at '{notebook.place('define again', 5)}'>"
    assert str(diagnosis.findings[-1]).startswith("Harmless: Log made -Inf")
