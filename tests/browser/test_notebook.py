"""A run that a notebook made, in the tab and in a report, and its cards."""

import pytest
from playwright.sync_api import expect

from ..sharing.comparing import share
from ..support.kernel import MARKUP
from .debugger_tab import AXE


def test_the_tab_names_cells(notebook, start_viewer, open_tab):
    tab = open_tab(start_viewer("--logdir", notebook.folder / "logs"), run="my run")
    place = notebook.place("define again", 5)
    for part in tab.verdict, tab.findings, tab.path, tab.stack, tab.source:
        expect(part).to_contain_text(place)
    expect(tab.source_line).to_contain_text("größe = tf.math.log(x)")
    expect(tab.frame.get_by_text("ipykernel_").filter(visible=True)).to_have_count(0)

    tab.show("Events")
    expect(tab.selected_row).to_contain_text(place)
    tab.stack.get_by_role("tab", name=f"Ops of {place}").click()
    tab.stack.get_by_role("button", name="Show its events in all steps").click()
    expect(tab.frame.get_by_label("Source line")).to_have_value(place)
    expect(tab.events).not_to_contain_text("Sum")
    expect(tab.events).to_contain_text("Log")

    tab.source.get_by_role("heading").click()
    tab.frame.get_by_role("menuitem", name=f"Cell {notebook.number('last op')}").click()
    expect(tab.source).to_contain_text("%pwd")


def test_a_report_names_cells(notebook, page, tmp_path):
    page.goto(share("report", notebook.folder / "logs", tmp_path / "report.html").as_uri())
    for name in "Verdict", "Source":
        expect(page.get_by_role("region", name=name)).to_contain_text(notebook.place("define again", 5))
    expect(page.get_by_role("region", name="Source")).to_contain_text("def loss_of(x):")


@pytest.mark.parametrize("theme", ["background: #fff; color: #212121", "background: #111; color: #fff"])
def test_cards_are_legible_in_both_themes(notebook, page, theme, tmp_path):
    cards = [card["text/html"] for cell in ("fault", "diagnosis") for card in notebook.cards(cell)]
    path = tmp_path / "cards.html"
    path.write_text(f'<meta charset="utf-8"><body style="{theme}">{"".join(cards)}</body>', encoding="utf-8")
    page.goto(path.as_uri())
    expect(page.locator("body")).to_contain_text(MARKUP)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    results = page.evaluate("axe.run({runOnly: ['color-contrast']})")
    assert results["passes"] and not results["violations"]
