"""What the name of one of PyTorch's functions or methods says about how to tape it."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from ....dialects.pytorch import op_kinds
from ....dialects.pytorch.op_kinds import names

_NO_TENSORS = names(
    "size dim numel item tolist numpy stride is_contiguous is_floating_point data_ptr element_size __len__ __bool__ "
    "__float__ __int__ __index__ __format__ __repr__ __hash__ __array__ __deepcopy__ __reduce_ex__ _set_grad_enabled "
    "untyped_storage storage_offset share_memory_ record_stream"
)
_TENSOR_ATTRIBUTES = names("data grad T mT H mH real imag")
_WRITES = names(
    "__setitem__ __set__ __iadd__ __isub__ __imul__ __idiv__ __itruediv__ __ifloordiv__ __imod__ __ipow__ __iand__ "
    "__ior__ __ixor__ register_hook retain_grad"
)
_RANDOM = ("rand", "dropout", "normal", "uniform", "bernoulli", "multinomial", "gumbel", "gamma", "dirichlet")
_ALSO_RANDOM = ("rrelu", "poisson", "binomial", "exponential", "cauchy", "geometric", "attention")
_ALIASES = {"truediv": "div", "rtruediv": "div", "rdiv": "div", "itruediv": "div", "idiv": "div", "rpow": "pow"}
_ALSO_RISKY = names("softmax log_softmax inverse linalg_inv linalg_solve linalg_cholesky arccos arcsin corrcoef")


class Facts(NamedTuple):
    is_ignored: bool = False
    writes: bool = False  # To its first argument.
    is_random: bool = False
    is_risky: bool = False  # It can make NaN or Inf of ordinary data.
    shares_memory: bool = False  # With its argument, or that one's gradient, though its result is no view.
    is_of_gradient: bool = False
    detaches: bool = False
    selects: bool = False
    differentiates: bool = False
    name: str = ""


def facts_of(function: Any) -> Facts:
    name = getattr(function, "__name__", "")
    attribute = getattr(function.__self__, "__name__", "") if name in ("__get__", "__set__") else ""
    return _facts(name, attribute, getattr(function, "__module__", None) or "")


@functools.cache
def _facts(name: str, attribute: str, module: str) -> Facts:
    if name in _NO_TENSORS or "distributed" in module or (name == "__get__" and attribute not in _TENSOR_ATTRIBUTES):
        return Facts(is_ignored=True)
    plain = name.strip("_")
    return Facts(
        writes=name in _WRITES or (name.endswith("_") and not name.endswith("__")),
        is_random=any(part in name for part in (*_RANDOM, *_ALSO_RANDOM)),
        is_risky=plain in _ALSO_RISKY or op_kinds.kind_of(_ALIASES.get(plain, plain)).is_risky,
        shares_memory=attribute in ("data", "grad") or name == "detach",
        is_of_gradient=attribute == "grad",
        detaches=(name, attribute) == ("__get__", "data") or name in ("detach", "detach_"),
        selects=name in names("__getitem__ split chunk unbind narrow index_select tensor_split"),
        differentiates=name in ("backward", "grad"),
        name=name,
    )
