"""Text for a terminal. Names and source come from a dump, so they must not be able to control it."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import TextIO

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33"}


def plain(text: str) -> str:
    """Spells out control characters, line breaks and direction marks."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" or char in "\u2028\u2029" else char
        for char in text.expandtabs(4)
    )


def shell_quoted(path: str) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)


def styled(text: str, style: str) -> str:
    colour = _are_terminals() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text


def unstyled(text: str, style: str) -> str:
    return text


def wrapped(prefix: str, text: str) -> list[str]:
    width = min(max(shutil.get_terminal_size((120, 24)).columns, 40), 120)
    indent = " " * len(prefix)
    return textwrap.wrap(
        plain(text),
        width,
        initial_indent=prefix,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _are_terminals() -> bool:
    """A verdict goes to either stream."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdout, sys.stderr))


def write_line(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def complain(message: str, lines: Sequence[str] = ()) -> None:
    write_line("\n  ".join(map(plain, [f"tfdbg: {message}", *lines])), sys.stderr)
