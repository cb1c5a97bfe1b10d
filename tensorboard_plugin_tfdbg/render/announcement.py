"""What a running program is told when it goes NaN, or shows a symptom."""

from __future__ import annotations

import shlex
from typing import NamedTuple

from msgspec.structs import replace

from ..diagnosis.results import Diagnosis
from .card import announcement_card
from .terminal import plain, shell_quoted
from .text import describe


class Announcement(NamedTuple):
    heading: str
    diagnosis: Diagnosis
    logdir: str | None  # None if it could not be written.
    sequel: str | None = None  # What becomes of the training.

    def lines(self, *, colours: bool = False, in_notebook: bool = False) -> list[str]:
        lines = [
            self.heading,
            *describe(self._news(), harmless=False, colours=colours, folder=self.logdir or "")[1:],
            "",
        ]
        if self.logdir:
            command = f"tensorboard --logdir {shell_quoted(self.logdir)}"
            lines.append(f"  Open it: {plain(', then '.join(self._magics()) if in_notebook else command)}")
        return [*lines, f"  {self.sequel}"] if self.sequel else lines

    def card(self) -> str:
        return announcement_card(
            " ".join(filter(None, (self.heading, self.sequel))), self._news(), self._magics(), self.logdir or ""
        )

    def _news(self) -> Diagnosis:
        return replace(self.diagnosis, unchecked_symptoms=())

    def _magics(self) -> list[str]:
        """TensorBoard's splits its line as a POSIX shell does, on Windows too."""
        return ["%load_ext tensorboard", f"%tensorboard --logdir {shlex.quote(self.logdir)}"] if self.logdir else []
