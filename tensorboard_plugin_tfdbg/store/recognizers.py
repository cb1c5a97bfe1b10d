"""Every kind of run that a search finds."""

from __future__ import annotations

from .file_sets import DumpRecognizer, Recognizer


def all_recognizers() -> list[Recognizer]:
    return [
        DumpRecognizer(),
    ]
