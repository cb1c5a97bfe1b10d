"""A statement of the user's source, and changes to one of its lines. The source is parsed, and never run."""

from __future__ import annotations

import ast
import functools
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...dialects.advice import Advice

_LONGEST_SOURCE = 1 << 20  # In characters.
_NEEDS_NO_BRACKETS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant)


class Edit(NamedTuple):
    line: int
    code: str  # The whole line, changed.


class Statement:
    """It holds nothing if the source cannot be parsed."""

    def __init__(self, lines: Sequence[str], line: int, advice: Advice) -> None:
        self._lines, self._line, self._advice = lines, line, advice
        self._module = _parsed("\n".join(one.rstrip("\r\n") for one in lines))
        around = [one for one in ast.walk(self._module) if isinstance(one, ast.stmt) and line in _span(one)]
        self.node = around[-1] if around else None

    def nodes(self, node: ast.AST | None = None) -> Iterator[ast.AST]:
        """Outermost first, without those of the statements inside it."""
        pending = list(filter(None, [node or self.node]))
        for one in pending:
            yield one
            pending += (child for child in ast.iter_child_nodes(one) if not isinstance(child, ast.stmt))

    def calls(self, names: Collection[str] | None = None, *, anywhere: bool = False) -> list[ast.Call]:
        """`anywhere`: in its file."""
        calls = (one for one in (ast.walk(self._module) if anywhere else self.nodes()) if isinstance(one, ast.Call))
        return [call for call in calls if names is None or called_name(call) in names]

    def operations(self, operator: type[ast.operator]) -> list[ast.BinOp]:
        return [one for one in self.nodes() if isinstance(one, ast.BinOp) and isinstance(one.op, operator)]

    def keywords(self, *names: str) -> list[ast.expr]:
        return [one.value for one in self.nodes() if isinstance(one, ast.keyword) and one.arg in names]

    @property
    def assigned_name(self) -> str | None:
        node = self.node
        return node.targets[0].id if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) else None

    def other_divisions(self) -> tuple[str, list[int]]:
        """The function around it, and its other lines that divide by something other than a number."""
        functions = [one for one in ast.walk(self._module) if isinstance(one, ast.FunctionDef)]
        function = next((one for one in reversed(functions) if self._line in _span(one)), None)
        if function is None or self.node is None:
            return "", []
        divisions = (one for one in ast.walk(function) if isinstance(one, ast.BinOp) and isinstance(one.op, ast.Div))
        lines = {one.lineno for one in divisions if number_in(self.definition(one.right)) is None}
        return function.name, sorted(lines.difference(_span(self.node)))

    def definition(self, node: ast.expr) -> ast.expr:
        """For a name that the file binds just once, what it is given."""
        for _ in range(3):
            node = _definitions(self._module).get(node.id, node) if isinstance(node, ast.Name) else node
        return node

    def text(self, node: ast.expr) -> str:
        return self._lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode(errors="replace")

    def operand(self, node: ast.expr) -> str:
        """Its text, fit to stand beside any operator."""
        return self.text(node) if isinstance(node, _NEEDS_NO_BRACKETS) else f"({self.text(node)})"

    def changed(self, nodes: Iterable[ast.expr], change: Callable[[ast.expr], str]) -> Edit | None:
        """None unless they lie side by side on one line. `change` may name functions, as in "{{maximum}}(x, 0)"."""
        ordered = sorted(nodes, key=lambda node: -node.col_offset)
        lines = {line for node in ordered for line in _span(node)}
        pairs = itertools.pairwise(ordered)
        if len(lines) != 1 or any((earlier.end_col_offset or 0) > later.col_offset for later, earlier in pairs):
            return None
        (line,) = lines
        code, functions = self._lines[line - 1].encode(), self._functions(self._lines[line - 1])
        for node in ordered:
            text = change(node)
            if not functions.keys() >= set(re.findall(r"\{\{(\w+)}}", text)):
                return None
            text = re.sub(r"\{\{(\w+)}}", lambda term: functions[term[1]], text)
            code = code[: node.col_offset] + text.encode() + code[node.end_col_offset :]
        return Edit(line, code.decode(errors="replace").strip())

    def _functions(self, code: str) -> dict[str, str]:
        """As this file can spell them, by choice from a module that the line already uses."""
        imports, functions = sorted(_imports(self._module), key=lambda pair: -pair[1].count(".")), {}  # jnp before jax.
        for term, paths in self._advice.spellings.items():
            spelled = [
                name + one.removeprefix(module)
                for one in paths
                for name, module in imports
                if one.startswith(f"{module}.")
            ]
            if spelled:
                functions[term] = max(
                    spelled, key=lambda one: bool(re.search(rf"(?<![\w.]){one.rpartition('.')[0]}\.", code))
                )
        return functions


def called_name(call: ast.Call) -> str:
    function = call.func
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")


def number_in(node: ast.AST) -> float | None:
    """If it is a plain number."""
    is_number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
    return float(str(node.value)[:400]) if is_number else None  # type: ignore[attr-defined]


@functools.lru_cache(maxsize=4)
def _parsed(source: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source if len(source) <= _LONGEST_SOURCE else "")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.parse("")


def _span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


@functools.lru_cache(maxsize=4)
def _definitions(module: ast.Module) -> dict[str, ast.expr]:
    nodes = list(ast.walk(module))
    bindings = Counter(one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
    bindings.update(one.arg for one in nodes if isinstance(one, ast.arg))
    assigned = ((one.targets[0], one.value) for one in nodes if isinstance(one, ast.Assign))
    return {name.id: value for name, value in assigned if isinstance(name, ast.Name) and bindings[name.id] == 1}


def _imports(module: ast.Module) -> Iterator[tuple[str, str]]:
    """Each name, with the module that it stands for."""
    for node in module.body:
        if isinstance(node, ast.Import):
            yield from ((one.asname or one.name, one.name) for one in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((one.asname or one.name, f"{node.module}.{one.name}") for one in node.names)
