"""What a notebook's cards are made of. Names and source come from a dump, so they must stay text.

Notebooks drop style sheets and do not tell their theme. So styles are inline, text keeps the colour around it, and
surfaces are a translucent grey.
"""

from __future__ import annotations

import html
from collections.abc import Iterable

from .terminal import plain

_ACCENTS = {"red": "#e5485f", "green": "#3a9d5d", "yellow": "#c08a10"}
_TINT, RULE = "rgba(128, 128, 128, 0.14)", "1px solid rgba(128, 128, 128, 0.4)"
_MONO = "font-family: Menlo, Consolas, monospace; font-size: 0.92em"


def card(colour: str, parts: Iterable[str]) -> str:
    frame = f"border: {RULE}; border-left: 4px solid {_ACCENTS[colour]}; border-radius: 4px"
    style = f"{frame}; max-width: 62em; margin: 6px 0; padding: 6px 12px; line-height: 1.45; word-wrap: break-word"
    # Without these classes, what lies between two dollar signs is set as a formula.
    return f'<div class="tfdbg-card mathjax_ignore tex2jax_ignore" style="{style}">{"".join(parts)}</div>'


def row(label: str, content: str) -> str:
    title = f'<strong style="float: left; margin-left: -5em">{label}</strong>'
    return block(f"{title} {content}", "margin: 2px 0; padding-left: 5em")


def block(content: str, style: str = "margin: 2px 0") -> str:
    return f'<div style="{style}">{content}</div>'


def code(text: str) -> str:
    """Not a `code` element, to which each notebook gives colours of its own."""
    return f'<span style="{_MONO}; white-space: pre-wrap">{escaped(text)}</span>'


def escaped(text: str) -> str:
    return html.escape(plain(text), quote=False)


def source_box(place: str, lines: Iterable[str]) -> str:
    source = block(escaped(place), "font-size: 0.92em") + "<br>".join(map(code, lines))
    return block(source, f"margin: 6px 0; padding: 4px 8px; border-radius: 3px; background-color: {_TINT}")
