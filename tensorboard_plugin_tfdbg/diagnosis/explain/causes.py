"""Why an op made NaN or Inf, and what to change. The first rule that applies wins.

Rules go by kinds of ops, never by a framework's names for them. A rule's `cause` is public and stable, and
docs/reference/causes.md has an entry for each.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...dialects.advice import Advice
from ...dialects.formulas import Family
from ...dialects.kinds import Role
from ..propagation.ledger import OriginKind
from .evidence import Evidence
from .names import collective_name


class Rule(NamedTuple):
    cause: str
    applies: Callable[[Evidence], object]
    explain: Callable[[Evidence], str]
    suggestion: str | None  # A template, which the dialect's `Advice` fills in.

    def suggest(self, advice: Advice, dtype: str | None = None) -> str | None:
        return self.suggestion and advice.fill(self.suggestion, dtype)


RECEIVED = "from_another_worker"
_TOO_LARGE = "Values have grown too large. Lower the learning rate, clip gradients, or normalize the inputs."
_SAFE_DIVISION = "Use {safe_division}, or add a small epsilon to the divisor."


def _gradient_at_zero(family: Family | None, example: str) -> Rule:
    return Rule(
        "gradient_at_zero",
        lambda e: e.steep_at_zero and family in (None, e.family) and not e.formula.domain,
        lambda e: f"The gradient of {e.op} is {e.made} at 0, and {e.share(e.formula.operand, 'zero', 'were 0')}.",
        f"Add a small epsilon to the op's input, as in {example}.",
    )


RULES = (
    # Values that no op computed.
    Rule(
        "deliberate_infinity",
        lambda e: e.origin == OriginKind.CONSTANT,
        lambda e: f"{e.subject} holds {e.made}, as a mask, a bound or an initial value does.",
        None,
    ),
    Rule(
        "deliberate_infinity",
        lambda e: e.origin == OriginKind.OUTSIDE and e.absorbed and e.only_neg_inf,
        lambda e: f"-Inf came in, as a mask does, in {e.entry}.",
        None,
    ),
    Rule(
        "origin_not_recorded",
        lambda e: e.origin == OriginKind.LOST,
        lambda e: f"{e.subject} is the first recorded value to hold {e.made}; the op that made it is not in the dump.",
        "{record_whole_run}",
    ),
    Rule(
        RECEIVED,
        lambda e: e.origin == OriginKind.RECEIVED,
        lambda e: (
            f"{e.made} arrived from another worker through {collective_name(e.kind)}"
            + ("." if e.nan else ", or the total overflowed.")
        ),
        "Record every worker, put their dumps below one folder, and diagnose that folder.",
    ),
    Rule(
        "bad_input",
        lambda e: e.origin == OriginKind.OUTSIDE,
        lambda e: f"{e.made} came from outside {e.advice.framework}, in {e.entry}.",
        "Find the bad rows with np.isfinite where the data is loaded, and drop them or fill them in.",
    ),
    # Gradients.
    Rule(
        "loss_scale_never_settles",
        lambda e: e.skipped_steps and not e.steep,
        lambda e: f"The gradient of {e.op} held {e.made} in each of the last {e.skipped_steps:,} steps.",
        "Let the loss scale fall far enough after an overflow (dynamic loss scaling), or compute this op in float32.",
    ),
    Rule(
        "where_gradient",
        lambda e: e.backward and e.discarded_by is Role.SELECT,
        lambda e: (
            f"{e.advice['where']} kept the {e.made} of {e.op} out of the loss, but not out of the gradient, "
            "where it is multiplied by 0 and gives NaN."
        ),
        "Make the op's input safe with a second {where}, as in f({where}(ok, x, 1.0)), and keep the outer one.",
    ),
    _gradient_at_zero(Family.SQRT, "{sqrt}(x + {epsilon})"),
    _gradient_at_zero(Family.POWER, "{pow}(x + {epsilon}, y)"),
    _gradient_at_zero(None, "x + {epsilon}"),
    Rule(
        "gradient_at_boundary",
        lambda e: e.only_in_gradient and e.formula.domain,
        lambda e: f"The gradient of {e.op} is {e.made} at the edge of its domain, {e.formula.domain}.",
        "Keep the input strictly inside the domain, as in {clip}(x, -1 + {margin}, 1 - {margin}).",
    ),
    Rule(
        "out_of_domain",
        lambda e: e.is_of_density,
        lambda e: f"{e.op} took in a log-density of -Inf{e.constant_place}: a value lay outside the support.",
        "Drop or correct the values that the distribution rules out, or choose one whose support holds them all.",
    ),
    # A mask or a bound that went wrong.
    Rule(
        "fully_masked_softmax",
        lambda e: e.is_softmax and e.origin == OriginKind.CONVERTED and e.nan,
        lambda e: f"{e.op} made NaN, because every entry of a row was masked: {e.share(0, 'neg_inf', 'were -Inf')}.",
        "Mask with a large finite number such as -1e9 (-1e4 in float16), or leave one entry of each row unmasked.",
    ),
    Rule(
        "zero_times_inf",
        lambda e: e.origin == OriginKind.CONVERTED and e.nan and (e.family is Family.MULTIPLY or e.backward),
        lambda e: f"{e.subject} made NaN by multiplying a deliberate Inf{e.constant_place} by 0.",
        "Select with {where} instead of multiplying, or use a large finite number instead of Inf.",
    ),
    Rule(
        "inf_minus_inf",
        lambda e: e.origin == OriginKind.CONVERTED and e.nan,
        lambda e: f"{e.op} made NaN, because two deliberate infinities{e.constant_place} cancelled.",
        "Use a large finite number such as 1e9 instead of Inf.",
    ),
    Rule(
        "infinity_in_total",
        lambda e: e.origin == OriginKind.CONVERTED,
        lambda e: f"{e.op} gave {e.made}, because it took in a deliberate Inf{e.constant_place}.",
        "Leave the masked entries out with {where} before this op.",
    ),
    Rule(
        "half_precision_overflow",
        lambda e: e.scale_rise and e.half,
        lambda e: f"{e.subject} passed 65,504, the largest float16. {e.scale_sentence}",
        "When a gradient is not finite, skip the update and lower the scale. To have that done, use {loss_scaling}.",
    ),
    Rule(
        "divergence",
        lambda e: e.growth,
        lambda e: f"{e.subject} overflowed, because training had diverged. {e.growth_sentence}",
        "Lower the learning rate, clip gradients, or scale the inputs to about 1.",
    ),
    # Labels and indices.
    Rule(
        "label_out_of_range",
        lambda e: e.family is Family.LABEL_LOSS and e.nan and not e.only_in_gradient and e.has_moderate_input,
        lambda e: f"{e.op} made NaN, because {e.ids_outside}.",
        "Make every label a number from 0 to the number of classes minus 1, or give the last layer more units.",
    ),
    Rule(
        "index_out_of_range",
        lambda e: e.family is Family.LOOKUP and e.nan and not e.only_in_gradient,
        lambda e: f"{e.op} made NaN, because {e.ids_outside}.",
        "Make every index a number from 0 to the length of the table minus 1, or make the table longer.",
    ),
    Rule(
        "ctc_no_alignment",
        lambda e: e.family is Family.CTC and e.inf and not e.only_in_gradient and e.has_moderate_input,
        lambda e: f"{e.op} gave {e.made}, because a label cannot be aligned with the frames of its input.",
        "Drop the rows whose label, with one blank between equal neighbours, is longer than their input, or give "
        "the model more frames.",
    ),
    # Updates.
    Rule(
        "optimizer_state",
        lambda e: e.family is Family.UPDATE_RULE or (e.in_optimizer and e.family is Family.DIVIDE),
        lambda e: (
            f"The optimizer's {e.op} made {e.made} from a finite gradient"
            + (
                f": in {e.dtype}, a small epsilon rounds to 0 and squares underflow."
                if e.half
                else ": its state was 0 or out of range."
            )
        ),
        "Keep weights and optimizer state in float32, and use an epsilon that the dtype can hold (1e-4 for float16).",
    ),
    # Ops outside their domain.
    Rule(
        "log_of_negative",
        lambda e: e.family is Family.LOG and e.nan and not e.only_in_gradient,
        lambda e: e.because(
            -1, "negative", f"were below {e.formula.pole}" if e.formula.pole else "were negative", "nan"
        ),
        "Keep the input positive, as in {log}({maximum}(x, {least})), or produce it with softplus or exp.",
    ),
    Rule(
        "log_of_zero",
        lambda e: e.family is Family.LOG and e.squashed_by is Family.SOFTMAX,
        lambda e: e.because(-1, "zero", "were 0", "neg_inf") + f" The softmax before it had {e.probably}underflowed.",
        "Use {log_softmax} on the logits, or {loss_from_logits}.",
    ),
    Rule(
        "log_of_zero",
        lambda e: e.family is Family.LOG and e.squashed_by is Family.SIGMOID,
        lambda e: e.because(-1, "zero", "were 0", "neg_inf") + f" The sigmoid before it had {e.probably}saturated.",
        "Use {log_sigmoid} on the logits, or {loss_from_logits}.",
    ),
    Rule(
        "log_of_zero",
        lambda e: e.family is Family.LOG,
        lambda e: e.because(-1, "zero", f"were {e.formula.pole}", "neg_inf"),
        "Keep the input above 0, as in {log}({maximum}(x, {least})).",
    ),
    Rule(
        "zero_over_zero",
        lambda e: e.family is Family.DIVIDE and e.nan and not e.inf,
        lambda e: f"{e.subject} made NaN from 0 / 0: {e.share(1, 'zero', 'were 0', noun='divisor')}.",
        _SAFE_DIVISION,
    ),
    Rule(
        "division_by_zero",
        lambda e: e.family in (Family.DIVIDE, Family.RECIPROCAL) and e.count(-1, "zero") != 0,
        lambda e: e.because(-1, "zero", "were 0", noun="divisor"),
        _SAFE_DIVISION,
    ),
    Rule(
        "sqrt_of_negative",
        lambda e: e.family is Family.BATCH_NORM and e.nan and not e.only_in_gradient and e.count(-1, "negative"),
        lambda e: e.because(-1, "negative", "were negative", noun="running variance"),
        "Load statistics that are sound, or compute them again from some batches in training mode.",
    ),
    Rule(
        "sqrt_of_negative",
        lambda e: e.family is Family.SQRT or (e.family is Family.RSQRT and e.nan),
        lambda e: e.because(0, "negative", "were negative", "nan"),
        "If the input is only just below 0, as rounding can leave a variance, use {maximum}(x, {epsilon}) first. "
        "Otherwise correct what computes it.",
    ),
    Rule(
        "rsqrt_of_zero",
        lambda e: e.family is Family.RSQRT,
        lambda e: e.because(0, "zero", "were 0", "pos_inf"),
        "Add a small epsilon, as in {rsqrt}(x + {epsilon}).",
    ),
    Rule(
        "pow_out_of_domain",
        lambda e: e.family is Family.POWER and e.nan,
        lambda e: e.because(0, "negative", "were negative", noun="base") + " A fractional power of those is not real.",
        "Keep the base positive, as in {pow}({maximum}(x, {least}), y), or use {sign}(x) * {pow}({abs}(x), y).",
    ),
    Rule(
        "pow_out_of_domain",
        lambda e: e.family is Family.POWER and e.count(0, "zero") and e.count(1, "negative") != 0,
        lambda e: f"{e.op} made {e.made} from a negative power of 0: {e.share(0, 'zero', 'were 0', noun='base')}.",
        "Keep the base positive, as in {pow}({maximum}(x, {least}), y).",
    ),
    Rule(
        "out_of_domain",
        lambda e: e.formula.domain,
        lambda e: e.because(0, None, f"lay outside {e.formula.domain}", "bad"),
        "If the input is only just outside, as rounding can leave a cosine, use "
        "{clip}(x, -1 + {margin}, 1 - {margin}). Otherwise correct what computes it.",
    ),
    Rule(
        "empty_mean",
        lambda e: e.family is Family.MEAN and e.nan and not e.count(0, "size"),
        lambda e: f"{e.op} made NaN, because its input was empty, and the mean of nothing is 0 / 0.",
        "Divide the sum by the count with {safe_division}.",
    ),
    Rule(
        "empty_mean",
        lambda e: e.family is Family.MEAN_OVER_LABELS and e.nan and not e.only_in_gradient,
        lambda e: (
            f"{e.op} made NaN, because every label of the batch was one to ignore, and the mean of none is 0 / 0."
        ),
        'Leave out such batches. Or sum the loss, with reduction="sum", and divide by a count that is at least 1.',
    ),
    Rule(
        "empty_mean",
        lambda e: e.family is Family.DEVIATION and e.nan and not e.only_in_gradient and not e.has_huge_input,
        lambda e: f"{e.op} made NaN, because it had fewer than two values, and divides by their number less 1.",
        "Give it correction=0, or leave out batches of one row.",
    ),
    Rule(
        "failed_factorization",
        lambda e: e.family in (Family.CHOLESKY, Family.FACTORIZATION),
        lambda e: (
            f"{e.op} made {e.made}, because its matrix was "
            + ("not positive definite." if e.family is Family.CHOLESKY else "singular or badly conditioned.")
        ),
        "Add jitter to the diagonal, as in matrix + 1e-4 * {eye}(n), or work in float64.",
    ),
    # Overflow.
    Rule(
        "exp_overflow",
        lambda e: e.family is Family.EXP and not e.only_in_gradient,
        lambda e: e.because(0, None, f"were {e.exp_limit}", "bad"),
        "Subtract the maximum first ({softmax}, {logsumexp} and {softplus} do), or clip the input.",
    ),
    Rule(
        "half_precision_overflow",
        lambda e: e.dtype == "float16" and not e.nan and not (e.opaque and e.is_fused),
        lambda e: f"{e.subject} made {e.made}, because {e.results} passed 65,504, the largest float16.{e.in_loop}",
        "Compute this op in float32 or bfloat16, or scale its input down first.",
    ),
    Rule(
        "overflow",
        lambda e: e.inf and not e.opaque,
        lambda e: f"{e.subject} made {e.made}, because {e.results} passed the largest {e.dtype or 'float'}.{e.in_loop}",
        _TOO_LARGE,
    ),
    Rule(
        "overflow",
        lambda e: e.has_huge_input and not (e.opaque or e.kind.is_risky),
        lambda e: (
            f"{e.subject} made {e.made}, because sums within it passed the largest {e.dtype}, and then cancelled."
        ),
        _TOO_LARGE,
    ),
    Rule(
        "unexplained",
        lambda e: e.is_fused,
        lambda e: f"One of the ops that {e.advice.framework} fused into {e.op} made {e.made}.",
        "{record_unfused}",
    ),
    Rule(
        "unexplained",
        lambda e: True,
        lambda e: f"{e.subject} made {e.made}" + ("." if e.opaque else " from finite inputs."),
        "{record_inputs}",
    ),
)


def rule_for(evidence: Evidence) -> Rule:
    return next(rule for rule in RULES if rule.applies(evidence))


def suggestion_for(cause: str, advice: Advice) -> str | None:
    """Of a cause's rules, the last is the most general."""
    return next(rule.suggest(advice) for rule in reversed(RULES) if rule.cause == cause)
