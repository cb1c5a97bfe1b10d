"""Chooses a few values of a function, such that a NaN or Inf made by any op shows in one of them.

Most ops hand on whatever is not finite, so one probe after a chain of them covers the chain. One is needed only before
an op that can absorb such a value, like a select or a division, and at the end.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ....dialects.jax.primitives import COPYING, PRODUCTS, REARRANGING, names
from ..tracing.bodies import Body, Node, Value

_NAN, _INF = 1, 2
_BOTH = _NAN | _INF
_BOUNDED = names("select_n neg abs sign floor ceil round logistic tanh erf erfc sin cos atan2 iota real imag conj")
# Whatever is not finite in an input leaves the result not finite.
_PASSING = REARRANGING | names(
    "add add_any sub mul neg abs square sqrt log log1p reduce_sum cumsum dot_general convert_element_type psum "
    "psum_invariant"
)
_PASSING_NAN = names("div rsqrt exp expm1 tanh logistic erf erfc max min relu integer_pow")


def covering(body: Body, chosen: Iterable[Value], checked: Iterable[Value]) -> set[Value]:
    """`chosen`, with those that it takes to cover the rest. `checked` are looked at in another way."""
    probed = {value for value in chosen if value.is_measurable and value.constant is None}
    _cover(body, probed, dict.fromkeys(checked, _BOTH))
    return probed


def every_value(body: Body) -> set[Value]:
    values = (
        value
        for one in body.family()
        for value in (*one.parameters, *(value for node in one.nodes if node.is_live for value in node.outputs))
    )
    return {value for value in values if value.is_measurable and value.site is not None and value.number is None}


def _cover(body: Body, probed: set[Value], known: dict[Value, int]) -> None:
    seen = defaultdict(int, known)  # The kinds of value that would be noticed in each.
    for node in (node for node in reversed(body.nodes) if node.is_live):
        for inner in node.bodies:
            # A later iteration may drop what an earlier one made.
            outer = (
                [] if node.type in ("scan", "while") else [seen[one] | _BOTH * (one in probed) for one in node.outputs]
            )
            _cover(inner, probed, dict(zip(inner.results, outer, strict=False)))
        made = _kinds_made(node)
        for value in (value for value in node.outputs if value.is_measurable):
            if made & ~seen[value] or (node.type in PRODUCTS and node.forward is None and not node.in_optimizer):
                probed.add(value)  # Each layer's product shows how a run grew before it overflowed.
            if value in probed:
                seen[value] = _BOTH
        if len(node.outputs) == 1 and node.outputs[0].is_measurable:
            for value, kinds in zip(node.inputs, _seen_in_inputs(node, seen[node.outputs[0]]), strict=True):
                seen[value] |= kinds
        elif node.type == "optimization_barrier":
            for value, result in zip(node.inputs, node.outputs, strict=True):
                seen[value] |= seen[result]


def _seen_in_inputs(node: Node, in_result: int) -> Sequence[int]:
    passed = _BOTH if in_result == _BOTH else in_result & _NAN  # An Inf may become NaN on the way.
    if node.type in _PASSING or (node.type == "integer_pow" and node.params["y"] > 0):
        return [passed] * len(node.inputs)
    if node.type == "div":
        return passed, in_result & _NAN
    if node.type == "conv_general_dilated":  # A stride may step over elements.
        return passed * (set(node.params["window_strides"]) <= {1}), passed
    return [in_result & _NAN * (node.type in _PASSING_NAN)] * len(node.inputs)


def _kinds_made(node: Node) -> int:
    """From finite inputs. A sum in 32 bits is taken not to overflow, since its terms would have to be over 1e38."""
    if node.outputs and node.outputs[0].number is not None:  # It counts only where an op takes it.
        return 0
    if any(_is_bad_constant(value) and not node.starts_from(value) for value in node.inputs):
        return _BOTH
    numbers = [value.number for value in node.inputs]
    if node.bodies or node.type in COPYING or node.type in _BOUNDED or node.in_optimizer:
        return 0
    is_wide = all(value.is_float and _has_wide_range(value) for value in node.outputs)
    if node.type == "convert_element_type":
        source, target = node.inputs[0].aval.dtype, node.outputs[0].aval.dtype
        is_narrowed = not is_wide or (source.itemsize > 4 and source.itemsize > target.itemsize)
        return _INF if is_narrowed and source != np.bool_ else 0
    is_small = any(number is not None and abs(number) <= 1 for number in numbers)
    if node.type in ("add", "add_any", "sub") and any(map(_may_overflow_as_product, node.inputs)):
        return _BOTH  # XLA fuses the two and rounds once, which a probe between them would prevent.
    if node.type in ("add", "add_any", "sub", "mul") and (is_small or (is_wide and node.type != "mul")):
        return 0
    if node.type == "div" and abs(numbers[1] or 0) >= 1:
        return 0
    return _NAN if node.type == "sqrt" else _BOTH


def _may_overflow_as_product(value: Value) -> bool:
    node = value.node
    if node is None or node.type not in ("mul", "square", "integer_pow", "neg"):
        return False
    return (node.type != "neg" and bool(_kinds_made(node))) or any(map(_may_overflow_as_product, node.inputs))


def _has_wide_range(value: Value) -> bool:
    return bool(value.aval.dtype.itemsize >= 4 or value.aval.dtype.name == "bfloat16")


def _is_bad_constant(value: Value) -> bool:
    if (number := value.number) is not None:
        return not math.isfinite(number)
    return value.constant is not None and value.is_float and not np.isfinite(np.asarray(value.constant)).all()
