"""A comparison as a small HTML card, for a notebook."""

from __future__ import annotations

from ..comparison.results import Comparison
from .card_parts import block, card, code, escaped, row, source_box
from .comparison_wording import answer, details, diff_lines, differences, place


def comparison_card(comparison: Comparison) -> str:
    word, colour = answer(comparison)
    parts = [block(f"A is {code(comparison.name_a)}, and B is {code(comparison.name_b)}: <strong>{word}</strong>")]
    for heading, difference in differences(comparison):
        parts.append(block(f"<strong>{escaped(heading)}</strong>", "margin: 6px 0 2px"))
        if difference is not None:
            source = source_box(place(difference), [difference.code] if difference.code else [])
            parts += [block(escaped(difference.explanation)), source]
    parts += [row(label, "<br>".join(map(escaped, texts))) for label, texts in details(comparison).items()]
    if diff := diff_lines(comparison.sources):
        parts.append(row("Source", "<br>".join(map(code, diff))))
    if comparison.notes:
        parts.append(row("Note", escaped(" ".join(comparison.notes))))
    return card(colour, parts)
