"""Every use of JAX's private API.

Whatever runs, from one primitive to a whole step, runs as a jaxpr through one Python function, unless C++ has cached
its executable. So that function is all that is wrapped, and jitted functions stay the objects that they are.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import CodeType
from typing import Any

import jax

from ..core.patches import Patch

_OLDEST = (0, 10)
_UNSUPPORTED = f"JAX {jax.__version__} is not supported. tfdbg works with JAX 0.10."
try:
    from jax._src import config, core, pjit, source_info_util, stages, traceback_util, tree_util
    from jax._src.interpreters import ad, pxla
    from jax._src.lib import _jax
    from jax._src.sharding_impls import UNSPECIFIED

    _execute, _fast_path = pjit._pjit_call_impl_python, pjit._get_fastpath_data
    _CACHES = pjit._cpp_pjit_cache_fun_only, pjit._cpp_pjit_cache_explicit_attributes
    _Cache, _CacheKeys, _Ref = _jax.PjitFunctionCache, pxla.JitGlobalCppCacheKeys, core.Ref
except (ImportError, AttributeError) as error:
    raise ImportError(_UNSUPPORTED) from error
if tuple(map(int, re.findall(r"\d+", jax.__version__)[:2])) < _OLDEST:
    raise ImportError(_UNSUPPORTED)

Params = Mapping[str, Any]  # Of a jitted call: its jaxpr, name, shardings and donations.
Run = Callable[..., Sequence[Any]]  # From flat arguments to flat results.
Instruction = tuple[CodeType, int]
Literal, Tracer, Transform, Scope = core.Literal, core.Tracer, source_info_util.Transform, source_info_util.Scope
ZERO_GRADIENT_FRAMES, RULE_FRAME = {"_vjp3_bwd", "instantiate_zeros"}, "_flatten_jvp"
RECORDERS = os.path.dirname(os.path.dirname(__file__))
OURS = "tfdbg_"  # How the names of our own jitted functions begin.


def interception(on_call: Callable[[Sequence[Any], Params], Sequence[Any] | None]) -> list[Patch]:
    """`on_call` gives the results, or None to leave this call to JAX, and all like it until `forget_fast_paths`.

    It gets no parameters for an executable whose jaxpr is not known.
    """

    for module in (traceback_util, source_info_util):  # Its messages then leave out our frames, as they do its own.
        module.register_exclusion(RECORDERS)

    def execute(original: Callable[..., Any], *args: Any, **params: Any) -> Any:
        if params["name"].startswith(OURS) or (results := on_call(args, params)) is None:
            return original(*args, **params)
        return list(results), None, None, []  # With no executable, nothing is cached, and the next call comes here too.

    compiled_from: dict[int, tuple[Any, Params]] = {}

    def lower(original: Callable[..., Any], traced: Any, *args: Any, **kwargs: Any) -> Any:
        lowered = original(traced, *args, **kwargs)
        if not traced._consts:
            lowered._lowering.tfdbg_params = traced._params
        return lowered

    def compile_(original: Callable[..., Any], lowered: Any, *args: Any, **kwargs: Any) -> Any:
        compiled, params = original(lowered, *args, **kwargs), getattr(lowered._lowering, "tfdbg_params", None)
        if params is not None and not (any(args) or any(kwargs.values())):
            compiled_from[id(compiled._params)] = compiled._params, params
            while len(compiled_from) > 256:
                del compiled_from[next(iter(compiled_from))]
        return compiled

    def call(original: Callable[..., Any], compiled: Any, /, *args: Any, **kwargs: Any) -> Any:
        flat, tree = jax.tree.flatten((args, kwargs))
        _, params = compiled_from.get(id(compiled._params), (None, None))
        if params is None:
            on_call(flat, {})
        elif tree == compiled.in_tree and core.trace_state_clean():
            fits = all(map(is_like, map(jax.typeof, flat), params["jaxpr"].in_avals))
            if fits and (results := on_call(flat, params)) is not None:
                return jax.tree.unflatten(compiled.out_tree, results)
        return original(compiled, *args, **kwargs)

    return [
        Patch(pjit, "_pjit_call_impl_python", execute),
        Patch(stages.Traced, "lower", lower),
        Patch(stages.Lowered, "compile", compile_),
        Patch(stages.Compiled, "__call__", call),
    ]


def gradient_patch(on_gradient: Callable[[Sequence[Any], Sequence[Any]], None]) -> Patch:
    """It tells of the arrays, and their paths, that a gradient outside any trace is taken of."""

    def linearize(original: Callable[..., Any], function: Any, primals: Any, *args: Any, **kwargs: Any) -> Any:
        if core.trace_state_clean():
            on_gradient(list(primals), list(primals.paths))
        return original(function, primals, *args, **kwargs)

    return Patch(ad, "linearize", linearize)


def forget_fast_paths() -> None:
    """Nothing has to be traced or compiled again."""
    for cache in _CACHES:
        cache.clear()
    _Cache.clear_all()


def runner(params: Params) -> Run:
    """Runs the call as JAX would, past the interception."""
    jaxpr = params["jaxpr"]

    def on_miss(*args: Any) -> Any:
        results, compiled, profiler, constants = _execute(*args, **params)
        tree = jax.tree.structure(results)
        return (
            results,
            _fast_path(compiled, tree, args, results, jaxpr.effects, jaxpr.consts, profiler, constants),
            False,
        )

    registry = tree_util.dispatch_registry
    run: Run = _jax.pjit(
        params["name"], on_miss, on_miss, [], [], _CacheKeys(), registry, pxla.cc_shard_arg, _Cache(16)
    )
    return run


def with_more_results(params: Params, function: Run, *, donates: bool) -> Params:
    """Of a call of this function in the jaxpr's place. Its first results are those of the jaxpr."""
    with setting_of(params):
        jaxpr = jax.make_jaxpr(function)(*params["jaxpr"].in_avals)
    added = len(jaxpr.out_avals) - len(params["out_shardings"])
    return {
        **params,
        "jaxpr": jaxpr,
        "out_shardings": (*params["out_shardings"], *[UNSPECIFIED] * added),
        "out_layouts": (*params["out_layouts"], *[None] * added),
        "donated_invars": tuple(one and donates for one in params["donated_invars"]),
    }


@contextlib.contextmanager
def setting_of(params: Params) -> Iterator[None]:
    """For what we compute about a call, perhaps after the program has left the mesh that it was made in."""
    mesh, jaxpr = params["ctx_mesh"], params["jaxpr"]
    is_wide = any(getattr(one, "dtype", None) in ("float64", "int64") for one in (*jaxpr.in_avals, *jaxpr.out_avals))
    with (
        jax.set_mesh(mesh) if isinstance(mesh, jax.sharding.Mesh) and not mesh.empty else contextlib.nullcontext(),
        jax.enable_x64(is_wide or jax.config.jax_enable_x64),
        source_info_util.reset_name_stack(),
        unchecked(),
    ):
        yield


@contextlib.contextmanager
def unchecked() -> Iterator[None]:
    """The program's checks are meant for its own ops."""
    with jax.debug_nans(False), jax.debug_infs(False), jax.transfer_guard("allow"), jax.disable_jit(False):
        yield


def stops_at_bad_values() -> bool:
    return bool(config.debug_nans.value or config.debug_infs.value)


def is_tracing() -> bool:
    return not core.trace_state_clean()


def is_like(one: Any, other: Any) -> bool:
    """Of two abstract values."""
    return all(getattr(one, field, 1) == getattr(other, field, 2) for field in ("shape", "dtype"))


def has_references(jaxpr: Any) -> bool:
    """Mutable arrays, which a jaxpr changes in place."""
    is_reference = (type(one).__name__ == "AbstractRef" for one in jaxpr.in_avals)
    return jaxpr.jaxpr.is_high or any(is_reference) or any(isinstance(one, _Ref) for one in jaxpr.consts)


def side_effects(holder: Any) -> bool:
    """Whether a jaxpr or an equation does more than compute. JAX counts the use of a mesh's axis as an effect."""
    return any(not isinstance(effect, core.NamedAxisEffect) for effect in holder.effects)


def bind(equation: Any, inputs: Sequence[Any], params: Mapping[str, Any], name_stack: Any) -> list[Any]:
    primitive = equation.primitive
    with source_info_util.user_context(equation.source_info.traceback, name_stack=name_stack), equation.ctx.manager:
        results = primitive.bind(*inputs, **primitive.get_bind_params(params))
    return list(results) if primitive.multiple_results else [results]


def is_specified(sharding: Any) -> bool:
    return isinstance(sharding, jax.sharding.Sharding)


def varying(array: Any) -> Any:
    """Inside `shard_map`, the values that a loop carries must all be known to differ among its devices."""
    if not config._check_vma.value:
        return array
    axes = set(jax.sharding.get_abstract_mesh().manual_axes) - jax.typeof(array).mat.varying
    return jax.lax.pcast(array, tuple(axes), to="varying") if axes else array


def instructions_of(traceback: Any) -> list[Instruction]:
    """Outermost first. They reach back only to the function that was being traced."""
    return list(zip(*traceback.raw_frames(), strict=True))[::-1] if traceback else []


def line_of(code: CodeType, instruction: int) -> int:
    return int(source_info_util.raw_frame_to_frame(code, instruction).start_line)


def running_source() -> Any:
    """Its traceback is set only while a jaxpr is evaluated or transposed, and is then that of the equation."""
    return source_info_util._source_info_context.context


def source_patch(wrapper: Callable[..., Any]) -> Patch:
    """Of the function that gives each new equation its traceback."""
    return Patch(source_info_util, "current", wrapper)


EMPTY_NAME_STACK = source_info_util.NameStack()
