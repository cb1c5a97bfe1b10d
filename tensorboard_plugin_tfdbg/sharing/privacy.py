"""What `--no-source`, `--no-values` and `--anonymize` do to anything that is shared."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from ..diagnosis.results import Diagnosis, Root, Symptom
from ..formats.guard_records import Element, Losses, Trial
from ..formats.health import Health
from ..formats.protos import Message
from ..queries.replies import RunDiagnosis
from .anonymizer import Anonymizer

T = TypeVar("T")

_INPUTS_OF_ELEMENT = re.compile(r", where the inputs? (?:was|were) .*?(?=\.(?: |$))")
_LOSS_IN_PROOF = re.compile(r" and the loss is \S+?(?=\.(?: |$))")
# Any number outside a name may be a value, unless it is 0, or the words around it show a position or a count.
_NUMBER = re.compile(
    r"(?<![\w./:-])(?:(?P<kept>(?:[Ss]tep|[Cc]ell|line|worker|rows?) \d[\d,]*|0(?![\d,.]?\d)"
    r"|\d[\d,]*(?=%| of (?:its )?\d| (?:unit|step|update|layer|element|result|row)s?\b| more| later))"
    r"|-?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?)"
)
# Our own words, which a host may happen to be named after.
_VOCABULARY = {"cause", "dialect", "dtype", "holds", "kind", "phase", "reason", "recorder", "ref", "roles", "stage"}
_VOCABULARY |= {"key", "measure", "state", "unchecked_symptoms", "verdict"}


@dataclass(frozen=True)
class Privacy:
    source: bool = True
    values: bool = True
    anonymizer: Anonymizer | None = None
    batch: bool = False

    def text(self, text: str) -> str:
        return self.anonymizer.text(text) if self.anonymizer else text

    def run_name(self, name: str) -> str:
        return self.anonymizer.run_name(name) if self.anonymizer else name

    def host(self, name: str) -> str:
        return self.anonymizer.host(name) if self.anonymizer else name

    def applied_to(self, shared: T) -> T:
        """A copy of a diagnosis, a reply or a record of the side file, without what is private."""
        is_diagnosis = isinstance(shared, Diagnosis | RunDiagnosis)  # Its roots may hold rows.
        if self.source and self.values and not self.anonymizer and not is_diagnosis:
            return shared
        return rewritten(shared, self._field)

    def apply_to_message(self, message: Message) -> None:
        """Only its text. Fields that we do not know could hold anything, so they always go."""
        message.DiscardUnknownFields()
        for field, value in message.ListFields() if self.anonymizer else ():
            if isinstance(value, str):
                setattr(message, field.name, self.text(value))
            elif hasattr(value, "ListFields"):
                self.apply_to_message(value)
            elif field.type == field.TYPE_STRING:
                value[:] = map(self.text, list(value))

    def _field(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            if name in ("code", "fixed_code") and not self.source:
                return None
            if name == "proof" and not self.values:
                value = _LOSS_IN_PROOF.sub("", value)
            return value if name in _VOCABULARY else self.text(value)
        if isinstance(value, Diagnosis):
            return msgspec.structs.replace(value, name=self.run_name(value.name))
        # A peak is one of a tensor's values, and the nearest power of two is not.
        if name == "peak" and value and not self.values:
            return math.copysign(2.0 ** min(round(math.log2(abs(value))), sys.float_info.max_exp - 1), value)
        if isinstance(value, Health) and not self.values:  # The extremes of a tensor are two of its values.
            return msgspec.structs.replace(value, min=None, max=None)
        if isinstance(value, Element) and not self.values:
            return msgspec.structs.replace(value, inputs=(), description=_INPUTS_OF_ELEMENT.sub("", value.description))
        if isinstance(value, Root):  # A row is part of a batch.
            hides = value.kind in ("data", "state") and not self.values
            explanation = f"The {value.kind} is at fault. Its values were left out." if hides else value.explanation
            return msgspec.structs.replace(value, row=value.row if self.batch else None, explanation=explanation)
        if isinstance(value, Symptom) and not self.values:
            explanation = _NUMBER.sub(lambda number: number["kept"] or "[value]", value.explanation)
            return msgspec.structs.replace(value, explanation=explanation)
        if isinstance(value, Losses) and not self.values:
            return msgspec.structs.replace(value, values=())
        return msgspec.structs.replace(value, loss=None) if isinstance(value, Trial) and not self.values else value


def rewritten(value: T, change: Callable[[str, Any], Any], name: str = "") -> T:
    """A deep copy, in which `change` was given each struct and leaf, with the name of the field that holds it."""
    copy: Any
    if isinstance(value, msgspec.Struct):
        fields = {field: rewritten(getattr(value, field), change, field) for field in value.__struct_fields__}
        copy = change(name, msgspec.structs.replace(value, **fields))
    elif isinstance(value, list | tuple):
        copy = (list if isinstance(value, list) else tuple)(rewritten(item, change, name) for item in value)
    elif isinstance(value, dict):
        copy = {rewritten(key, change, name): rewritten(item, change, name) for key, item in value.items()}
    else:
        copy = change(name, value)
    return copy  # type: ignore[no-any-return]
