"""The words of explanations and advice that differ between frameworks. The defaults suit any."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import Formatter
from typing import NamedTuple

from .epsilons import epsilons_for


class LibraryFix(NamedTuple):
    """What a caller can do about an op inside a function of the library."""

    fix: str
    # The call, changed. <f> is the function, <x> its first argument, <rest> the others, {{sqrt}} one of `spellings`,
    # and <epsilon> one of `Epsilons`.
    rewrite: str | None = None


NORM_FIX = LibraryFix("Add a small epsilon to its argument, so that it is never all 0.", "<f>(<x> + <offset><rest>)")
STD_FIX = LibraryFix(
    "Take the root of the variance yourself, with an epsilon under it.", "{{sqrt}}({{variance}}(<x><rest>) + <epsilon>)"
)


@dataclass(frozen=True, kw_only=True)
class Advice:
    """Fills in templates such as "Use {log_softmax} on the logits". A term is a field, or else a function."""

    functions: Mapping[str, str] = field(default_factory=dict)  # By their usual names, which stand if they are absent.
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # The full names of such functions.
    inside_library: Mapping[str, LibraryFix] = field(default_factory=dict)  # By the name of the function.
    framework: str = "the framework"
    pipeline: str = "an input pipeline"
    compiled_function: str = "compiled function"
    compiling_decorator: str = "decorator"
    safe_division: str = "a division that gives 0 for a divisor of 0"
    loss_from_logits: str = "a loss that takes logits"
    mixed_precision: str = "use mixed precision"
    loss_scaling: str = "dynamic loss scaling"
    layer_in_float32: str = "Compute that layer in float32"
    op_in_float32: str = "Compute that line in float32"
    input_in_float32: str = "cast the input"
    leaky_rectifier: str = "a leaky ReLU"
    normalization: str = "layer normalisation"
    gradient_clipping: str = "clip the norm of the gradient to 1"
    freezing: str = "leave them out of the optimizer"
    whole_step: str = ""  # If the guard needs a step to be one compiled function, how to make it one.
    check_numerics: str = "a check for NaN and Inf"
    nothing_recorded: str = "No op has been recorded."
    # How to see what the dump does not show.
    record_whole_run: str = "Record the whole run."
    record_earlier_ops: str = "Record the whole run to be sure."
    record_every_op: str = "Record every op to be sure."
    record_inputs: str = "Print the inputs of this op to see why."
    record_unfused: str = "To see which, record with the fusing of ops switched off."
    record_inside_function: str = "Record with the function run eagerly to be sure."
    record_until_error: str = "Record with the function run eagerly to see those computed before the error."

    def __getitem__(self, term: str) -> str:
        return getattr(self, term, None) or self.functions.get(term, term)

    def fill(self, template: str, dtype: str | None = None) -> str:
        """A term may also be one of the `Epsilons` of that dtype."""
        terms = {term: self[term] for _, term, _, _ in Formatter().parse(template) if term}
        return template.format_map(terms | epsilons_for(dtype)._asdict())
