"""Every kind of run that a search finds."""

from __future__ import annotations

from .file_sets import DumpRecognizer, Recognizer
from .packs import PackRecognizer


def all_recognizers() -> list[Recognizer]:
    return [
        DumpRecognizer(),
        PackRecognizer(),
    ]
