"""One revision of a run, with the indexes that the views need. Each is built when first asked for."""

from __future__ import annotations

import functools

from ...diagnosis.navigator import Navigator
from ...diagnosis.results import Diagnosis
from ..timeline import Overviews


class Explorer:
    def __init__(self, navigator: Navigator, diagnosis: Diagnosis) -> None:
        self.navigator, self.recording, self.diagnosis = navigator, navigator.recording, diagnosis

    @functools.cached_property
    def overviews(self) -> Overviews:
        return Overviews(self.recording)
