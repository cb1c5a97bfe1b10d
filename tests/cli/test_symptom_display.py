"""How symptoms read in the terminal, in a notebook and in Markdown. tests/sharing has those of real recordings."""

import pytest
from msgspec.structs import replace

from tensorboard_plugin_tfdbg import Diagnosis, Symptom
from tensorboard_plugin_tfdbg.render.announcement import Announcement
from tensorboard_plugin_tfdbg.render.markdown import as_markdown

from ..sharing.test_markdown import render
from ..support.dumps import diagnose

DEAD = Symptom(
    kind="dead_units",
    step=40,
    file="train.py",
    line=7,
    layer="hidden",
    code="Dense(16)",
    explanation="All 16 units are 0.",
    suggestion="Lower the rate.",
)
CLEAN = Diagnosis(name="run", verdict="clean", notes=(), findings=())
YELLOW = "#c08a10"
FORMS = {
    "text": str,
    "card": Diagnosis._repr_html_,
    "markdown": lambda diagnosis: render("\n".join(as_markdown(diagnosis, lambda _: [], None))).replace("&quot;", '"'),
}


@pytest.fixture(params=FORMS)
def show(request):
    return lambda diagnosis: " ".join(FORMS[request.param](diagnosis).split())


def test_a_symptom_has_a_headline_a_line_its_evidence_and_a_suggestion(show):
    shown = show(replace(CLEAN, symptoms=(DEAD,)))
    headline = 'Symptom: dead units in layer "hidden", from step 40'
    for part in ("1 symptom of trouble", headline, "train.py:7", DEAD.code, DEAD.explanation, DEAD.suggestion):
        assert part in shown


def test_the_symptoms_of_a_harmful_run_follow_its_findings(record, show):
    symptoms = replace(DEAD, step=1), replace(DEAD, kind="spike", model="a later one")
    shown = show(replace(diagnose(record.case("log_zero")), symptoms=symptoms, unchecked_symptoms=("spike",)))
    assert shown.index("Log made") < shown.index("Symptom before the NaN: dead units") < shown.index("Symptom: ")
    assert "Not looked for" not in shown


def test_a_warning_is_told_once_with_its_symptom_or_without(show):
    warned = replace(CLEAN, warnings=("It may soon overflow.",))
    growth = replace(DEAD, kind="growth", explanation=f"It grew. {warned.warnings[0]}")
    assert [show(one).count(warned.warnings[0]) for one in (warned, replace(warned, symptoms=(growth,)))] == [1, 1]


def test_what_was_not_looked_for_is_named(show):
    shown = show(replace(CLEAN, unchecked_symptoms=("dead_units", "no_gradient")))
    assert "Not looked for: dead units and missing gradient. tfdbg run without --guard" in shown


@pytest.mark.parametrize("form", FORMS)
def test_a_symptom_s_names_stay_text(form):
    fields = dict.fromkeys(
        ("file", "layer", "model", "code", "worker", "explanation", "suggestion"), "<img src=x> [a](b) \x1b[2J"
    )
    shown = FORMS[form](replace(CLEAN, symptoms=(replace(DEAD, **fields),) * 7))
    assert not any(markup in shown for markup in ("\x1b", "<a ", *["<img"] * (form != "text")))


def test_an_announcement_has_only_the_symptom():
    diagnosis = replace(CLEAN, symptoms=(DEAD,), unchecked_symptoms=("spike",))
    announcement = Announcement("tfdbg: trouble.", diagnosis, "logs")
    for shown in ("\n".join(announcement.lines()), announcement.card()):
        assert DEAD.suggestion in shown and "--logdir logs" in shown
        assert "clean" not in shown and "Not looked for" not in shown
    assert YELLOW in announcement.card()


def test_python_shows_symptoms():
    diagnosis = replace(CLEAN, symptoms=(DEAD,))
    assert repr(diagnosis) == "<Diagnosis of 'run': clean, 0 findings, 1 symptom>"
    assert repr(DEAD) == "<Symptom: 'dead_units' at 'train.py:7'>"
    assert str(DEAD).startswith("Symptom: dead units") and DEAD.suggestion in DEAD._repr_html_()
    assert YELLOW in diagnosis._repr_html_() and YELLOW not in CLEAN._repr_html_()
