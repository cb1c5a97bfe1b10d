"""Fixes as changes to the user's own line. Each gives None unless it is sure which part of the line is meant."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection

from ...dialects.epsilons import Epsilons
from ...dialects.formulas import Family
from ...dialects.kinds import Role
from .hypotheses import Fault
from .libraries import CALLS, library_call
from .statements import Edit, Statement, called_name, number_in

_INFINITY = re.compile(r"""(?i)\w+\.inf|float\(["']-?inf(inity)?["']\)""")
_NOT_OF_TENSORS = re.compile(r"(np|numpy|math)\.")
_LINEAR_LAYER = re.compile(r"\w*(Dense|Conv\dD)\w*")


def guarded_op(fault: Fault) -> Edit | None:
    """Where the line has the failing op itself."""
    statement, formula, cause = fault.statement, fault.evidence.formula, fault.finding.cause
    family, epsilons = formula.family, fault.epsilons
    if library_call(fault, fault.placed.ref) is not None:
        return None
    if family is Family.DIVIDE:
        divisions = [one for one in statement.operations(ast.Div) if number_in(one.right) is None]
        is_sure = len(divisions) == 1 and not statement.calls(CALLS[family])
        return statement.changed(divisions * is_sure, lambda one: _safe_division(statement, one))
    if (
        family in (Family.SQRT, Family.RSQRT, Family.POWER)
        and cause in ("gradient_at_zero", "rsqrt_of_zero")
        and not is_of_a_sum(fault)
    ):
        return with_epsilon(statement, family, epsilons.epsilon)
    margin, small = epsilons.margin, epsilons.epsilon if family is Family.SQRT else epsilons.least
    if formula.domain in ("[-1, 1]", "(-1, 1)"):
        form = f"{{{{clip}}}}(%s, -1 + {margin}, 1 - {margin})"
    elif family in (Family.LOG, Family.SQRT, Family.RSQRT, Family.POWER):
        form = f"{{{{maximum}}}}(%s, {f'-1 + {margin}' if formula.pole else small})"
    else:
        return None
    names = CALLS.get(family, ()) if family is not Family.LOG else ["log1p" if formula.pole else "log"]
    operands = [] if formula.operand else _operands(statement, names)
    return statement.changed([*operands, *_bases(statement, family)], lambda one: form % statement.text(one))


def is_of_a_sum(fault: Fault) -> bool:
    """An optimising compiler may then fold an added epsilon into a constant, as in 1 - p + 1e-12, where it is lost."""
    operand = next(iter(fault.navigator.inputs(fault.placed.ref)), None)
    return operand is not None and fault.navigator.kind(operand.ref).role in (Role.ADD, Role.SUBTRACT)


def with_epsilon(statement: Statement, family: Family, epsilon: str) -> Edit | None:
    """Under each root or fractional power."""
    arguments = _operands(statement, CALLS[family])

    def added(node: ast.expr) -> str:
        total = f"{statement.text(node) if isinstance(node, ast.BinOp) else statement.operand(node)} + {epsilon}"
        return total if node in arguments or isinstance(node, ast.BinOp) else f"({total})"

    return statement.changed([*arguments, *_bases(statement, family)], added)


def _operands(statement: Statement, names: Collection[str]) -> list[ast.expr]:
    """Of the framework's calls. A whole power is safe as it is, and to clip its base would change it."""
    calls = (call for call in statement.calls(names) if call.args and not _NOT_OF_TENSORS.match(statement.text(call)))
    return [
        call.args[0] for call in calls if number_in(call.args[0]) is None and not any(map(_is_whole, call.args[1:2]))
    ]


def _is_whole(node: ast.expr) -> bool:
    return (number_in(node) or 0.5).is_integer()


def _bases(statement: Statement, family: Family) -> list[ast.expr]:
    powers = statement.operations(ast.Pow) if family is Family.POWER else []
    return [one.left for one in powers if not _is_whole(one.right) and number_in(one.left) is None]


def _safe_division(statement: Statement, division: ast.expr) -> str:
    assert isinstance(division, ast.BinOp)
    return f"{{{{safe_division}}}}({statement.text(division.left)}, {statement.text(division.right)})"


def restored_epsilon(fault: Fault) -> Edit | None:
    """Where the line gives an epsilon that is 0, or becomes 0 in the op's dtype."""
    statement, smallest = fault.statement, 6e-8 if fault.evidence.half else 1e-38
    given = map(statement.definition, statement.keywords("epsilon", "eps"))
    lost = [one for one in given if (number := number_in(one)) is not None and number < smallest]
    return statement.changed(lost, lambda _: fault.epsilons.least)


def without_infinity(statement: Statement, large: str) -> Edit | None:
    nodes = (one for one in statement.nodes() if isinstance(one, ast.Attribute | ast.Call))
    found = [one for one in nodes if one.lineno == one.end_lineno and _INFINITY.fullmatch(statement.text(one))]
    return statement.changed(found, lambda one: "-" * ("-" in statement.text(one)) + large)


def with_softplus_activation(statement: Statement) -> Edit | None:
    layers = [call for call in statement.calls() if _LINEAR_LAYER.fullmatch(called_name(call))]
    if len(layers) != 1:
        return None
    given = [one.value for one in layers[0].keywords if one.arg == "activation"]
    if given := given or (layers[0].args[1:2] if called_name(layers[0]) == "Dense" else []):
        return statement.changed(given, lambda _: '"softplus"')
    return statement.changed(layers, lambda one: f'{statement.text(one)[:-1].rstrip(", ")}, activation="softplus")')


def through_softplus(statement: Statement) -> Edit | None:
    value = [statement.node.value] if isinstance(statement.node, ast.Assign) and statement.assigned_name else []
    return statement.changed(value, lambda one: f"{{{{softplus}}}}({statement.text(one)})")


def with_tanh(statement: Statement) -> Edit | None:
    named = [one for one in statement.nodes() if isinstance(one, ast.Constant) and one.value == "relu"]
    return statement.changed(named * (len(named) == 1), lambda _: '"tanh"')


def rewritten_calls(statement: Statement, name: str, template: str | None, epsilons: Epsilons) -> Edit | None:
    """`template` is a `LibraryFix`'s."""

    def rewritten(call: ast.expr) -> str:
        assert isinstance(call, ast.Call)
        rest = [
            *map(statement.text, call.args[1:]),
            *(f"{one.arg}={statement.text(one.value)}" for one in call.keywords),
        ]
        parts = {"f": statement.text(call.func), "x": statement.text(call.args[0]), "rest": ", ".join(["", *rest])}
        parts |= epsilons._asdict()
        return re.sub(r"<(\w+)>", lambda part: parts[part[1]], template or "")

    calls = [call for call in statement.calls([name]) if call.args and all(one.arg for one in call.keywords)]
    return statement.changed(calls if template else [], rewritten)
