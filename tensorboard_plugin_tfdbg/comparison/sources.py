"""Which lines of two runs' recorded sources are the same lines, and how the sources differ."""

from __future__ import annotations

import difflib
from collections.abc import Hashable

from ..diagnosis.phrases import base_name
from ..dialects.code_owners import Owner
from ..store.index.sources import Frame, SourceFile, Sources
from .results import SourceChange

_LEAST_LIKENESS = 0.3  # Of two files with different names.

_Texts = dict[SourceFile, list[str]]


class SourceMap:
    def __init__(self, a: Sources, b: Sources) -> None:
        self.changes: list[SourceChange] = []
        self._places: dict[tuple[SourceFile, int], tuple[Hashable, bool]] = {}
        texts_a, texts_b = _own_texts(a), _own_texts(b)
        for number, (file_a, file_b) in enumerate(_paired(texts_a, texts_b)):
            self._map(number, file_a, texts_a[file_a], file_b, texts_b[file_b])

    def place(self, frame: Frame | None) -> Hashable:
        """Equal for a line and its counterpart. The lines of one edit all have the same."""
        if frame is None or frame.source is None:
            return None
        return self._places.get((frame.source, frame.line), ((base_name(frame.source.path), frame.line),))[0]

    def is_edited(self, frame: Frame | None) -> bool:
        return bool(frame and frame.source and self._places.get((frame.source, frame.line), (None, False))[1])

    def _map(self, number: int, file_a: SourceFile, a: list[str], file_b: SourceFile, b: list[str]) -> None:
        stripped_a, stripped_b = ([line.strip() for line in lines] for lines in (a, b))
        blocks = difflib.SequenceMatcher(None, stripped_a, stripped_b, autojunk=len(b) > 2000).get_opcodes()
        for block, (tag, begin_a, end_a, begin_b, end_b) in enumerate(blocks):
            for file, begin, end in ((file_a, begin_a, end_a), (file_b, begin_b, end_b)):
                for offset in range(end - begin):
                    is_edited = tag != "equal"
                    self._places[file, begin + offset + 1] = (number, block, 0 if is_edited else offset), is_edited
        if diff := list(difflib.unified_diff(a, b, lineterm="", n=0))[2:]:
            self.changes.append(SourceChange(file_a=file_a.path, file_b=file_b.path, diff=tuple(diff)))


def _own_texts(sources: Sources) -> _Texts:
    """The user's files or, if the program is an installed package, those of packages."""
    files = sources.files[:]
    owner = min([*(file.owner for file in files), Owner.PACKAGE])
    texts = {file: "\n".join(map(str.rstrip, sources.lines(file))).rstrip() for file in files if file.owner == owner}
    return {file: text.split("\n") for file, text in texts.items() if text}


def _paired(a: _Texts, b: _Texts) -> list[tuple[SourceFile, SourceFile]]:
    """By their names and their texts, since a script may have been renamed, and a cell has a new name when edited."""
    lines = {file: {line.strip() for line in text} for file, text in (*a.items(), *b.items())}

    def likeness(one: SourceFile, other: SourceFile) -> float:
        shared = len(lines[one] & lines[other]) / max(len(lines[one]), len(lines[other]))
        return shared + (base_name(one.path) == base_name(other.path)) + (len(a) == len(b) == 1)

    pairs: dict[SourceFile, SourceFile] = {}
    for score, one, other in sorted(((likeness(x, y), x, y) for x in a for y in b), key=lambda scored: -scored[0]):
        if score >= _LEAST_LIKENESS and one not in pairs and other not in pairs.values():
            pairs[one] = other
    return list(pairs.items())
