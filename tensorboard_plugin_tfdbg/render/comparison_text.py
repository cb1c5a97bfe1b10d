"""A comparison as readable text."""

from __future__ import annotations

from ..comparison.results import Comparison
from .comparison_wording import answer, details, diff_lines, differences, place
from .terminal import plain, styled, unstyled, wrapped


def describe_comparison(comparison: Comparison, *, colours: bool = True) -> list[str]:
    style = styled if colours else unstyled
    a, b = (style(plain(name), "bold") for name in (comparison.name_a, comparison.name_b))
    lines = [f"A is {a}, and B is {b}: {style(*answer(comparison))}"]
    for heading, difference in differences(comparison):
        lines += ["", *(style(line, "bold") for line in wrapped("  ", heading))]
        if difference is not None:
            code = [f"      {plain(difference.code)}"] if difference.code else []
            lines += [*wrapped("  ", difference.explanation), "", f"    {plain(place(difference))}", *code]
    for label, texts in details(comparison).items():
        lines += ["", *_labelled(label, texts)]
    if diff := diff_lines(comparison.sources):
        lines += ["", *(f"  {'' if row else 'Source:':8}{plain(line)}" for row, line in enumerate(diff))]
    if comparison.notes:
        lines += ["", *(style(line, "dim") for line in _labelled("Note", [" ".join(comparison.notes)]))]
    return lines


def _labelled(label: str, texts: list[str]) -> list[str]:
    return [line for row, text in enumerate(texts) for line in wrapped(f"  {'' if row else label + ':':8}", text)]
