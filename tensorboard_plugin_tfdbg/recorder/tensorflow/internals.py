"""Every private API of TensorFlow that the recorder relies on."""

from __future__ import annotations

import contextlib
import functools
import re
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FrameType
from typing import Any, NamedTuple

from ...writing.descriptions import Frame
from ..core.patches import Patch

OLDEST_VERSION = (2, 15)

try:
    import tensorflow as tf
except ModuleNotFoundError as error:
    if error.name != "tensorflow":
        raise
    raise ModuleNotFoundError("Recording needs TensorFlow. Install it with: pip install tensorflow") from None


def _unsupported(reason: object) -> ImportError:
    oldest = ".".join(map(str, OLDEST_VERSION))
    return ImportError(
        f"The recorder does not support TensorFlow {tf.__version__}: {reason}. It needs {oldest} or later, and relies "
        "on private APIs. Dumps of tf.debugging.experimental.enable_dump_debug_info can still be diagnosed."
    )


if tuple(map(int, re.findall(r"\d+", tf.__version__)[:2])) < OLDEST_VERSION:
    raise _unsupported("it is too old")
try:
    from tensorflow.core.framework.function_pb2 import FunctionDef
    from tensorflow.core.framework.tensor_pb2 import TensorProto
    from tensorflow.python.client.session import BaseSession
    from tensorflow.python.eager import context, execute, imperative_grad, record
    from tensorflow.python.eager.polymorphic_function.atomic_function import AtomicFunction
    from tensorflow.python.framework import auto_control_deps_utils, config, op_def_registry, ops
    from tensorflow.python.ops import (
        control_flow_util,
        gen_dataset_ops,
        gen_experimental_dataset_ops,
        resource_variable_ops,
    )
    from tensorflow.python.util import nest, tf_stack

    _REQUIRED = (
        *(AtomicFunction.call_flat, context.Context.call_function, BaseSession._do_run, ops._create_c_op),
        *(ops._EagerTensorBase._copy, execute.record_gradient, record.could_possibly_record),
        imperative_grad.imperative_grad,
    )
except (ImportError, AttributeError) as error:
    raise _unsupported(error) from error

__all__ = ["FunctionDef", "TensorProto", "tf"]

Function = Any  # An AtomicFunction.
_DATASET_OPS = {
    gen_dataset_ops: (
        *("map_dataset", "parallel_map_dataset_v2", "flat_map_dataset"),
        *("interleave_dataset", "parallel_interleave_dataset_v4", "filter_dataset", "reduce_dataset"),
    ),
    gen_experimental_dataset_ops: ("scan_dataset", "map_and_batch_dataset", "take_while_dataset"),
}
_calling = threading.local()

op_definition: Callable[[str], Any] = functools.lru_cache(maxsize=4096)(op_def_registry.get)
wants_determinism: Callable[[], bool] = config.is_op_determinism_enabled
with_paths: Callable[[Any], list[tuple[tuple[Any, ...], Any]]] = nest.flatten_with_tuple_paths
is_taping: Callable[[], bool] = record.could_possibly_record
without_tape: Callable[[], contextlib.AbstractContextManager[None]] = record.stop_recording


# Op callbacks, which TensorFlow keeps per thread.


def add_op_callback(callback: Callable[..., Any], *, after_ours: bool = False) -> None:
    """Puts it before TensorFlow's own, which may return None and so hand None to the next one as the outputs."""
    callbacks = context.context().op_callbacks
    if callback not in callbacks:
        ours = sum(getattr(other, "__module__", "").startswith(__package__) for other in callbacks)
        callbacks.insert(ours if after_ours else 0, callback)
    execute.execute = execute.execute_with_callbacks  # For all threads, so it is never put back.


def remove_op_callback(callback: Callable[..., Any]) -> None:
    """The list is replaced, since TensorFlow may be going through it."""
    state = context.context()._thread_local_data
    state.op_callbacks = [other for other in state.op_callbacks if other != callback]


def has_op_callbacks_besides(callback: Callable[..., Any]) -> bool:
    return any(other != callback for other in context.context().op_callbacks)


@contextlib.contextmanager
def without_op_callbacks() -> Iterator[None]:
    state = context.context()._thread_local_data
    callbacks, state.op_callbacks = state.op_callbacks, []
    try:
        yield
    finally:
        state.op_callbacks = callbacks


def announce_call(name: bytes, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
    """Tells the op callbacks of a call, as TensorFlow would have."""
    options = context.context().function_call_options.as_attrs()
    attrs = tuple(part for pair in options.items() for part in pair)
    for callback in context.context().op_callbacks:
        callback(name.decode(), tuple(inputs), attrs, outputs, None)


def call_later_callbacks(callback: Callable[..., Any], *arguments: Any) -> None:
    """TensorFlow skips them when this one raises."""
    callbacks = context.context().op_callbacks
    for later in callbacks[callbacks.index(callback) + 1 :] if callback in callbacks else ():
        later(*arguments)


def is_replica_thread(thread: threading.Thread) -> bool:
    return type(thread).__name__ == "_MirroredReplicaThread"


def collective_server() -> Any:
    """The `ServerDef` that a multi-worker strategy has given this process, or None."""
    return getattr(context.context(), "_collective_ops_server_def", None)


# Hooks. Each hands a function of ours a way to do what TensorFlow would have done.


def function_call_patches(on_call: Callable[[Function, list[Any], Callable[..., Any]], Any]) -> list[Patch]:
    """`on_call(function, inputs, call)`, where `call(name, inputs, extra_outputs)` runs a function in its place."""

    def call_flat(original: Callable[..., Any], function: Function, *inputs: Any) -> Any:
        _calling.function = function
        try:
            return original(function, *inputs)
        finally:
            _calling.function = None

    def call_function(original: Callable[..., Any], ctx: Any, name: bytes, inputs: list[Any], outputs: int) -> Any:
        function = getattr(_calling, "function", None)
        if function is None or function.name != name:
            return original(ctx, name, inputs, outputs)
        return on_call(function, inputs, lambda chosen, given, extra: original(ctx, chosen, given, outputs + extra))

    return [Patch(AtomicFunction, "call_flat", call_flat), Patch(context.Context, "call_function", call_function)]


def eager_call_patch(on_call: Callable[[Function, Sequence[Any], Callable[..., Any]], Any]) -> Patch:
    """`on_call(function, inputs, call)`, where `call(*inputs)` runs the function. Apply it after the patches above."""

    def call_flat(original: Callable[..., Any], function: Function, *inputs: Any) -> Any:
        call = functools.partial(original, function)
        return on_call(function, inputs, call) if context.executing_eagerly() else call(*inputs)

    return Patch(AtomicFunction, "call_flat", call_flat)


def dataset_patches(replace: Callable[[Function], str | None]) -> list[Patch]:
    """`replace` may name a function to run instead of the one that an eager `tf.data` stage is given."""

    def make_stage(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        attr = "predicate" if "predicate" in kwargs else "f"
        function = getattr(kwargs.get(attr), "_inference_function", None)
        if function is not None and context.executing_eagerly():
            kwargs[attr] = replace(function) or kwargs[attr]
        return original(*args, **kwargs)

    names = [(module, name) for module, names in _DATASET_OPS.items() for name in names]
    return [Patch(module, name, make_stage) for module, name in names if hasattr(module, name)]


def session_patch(on_run: Callable[..., Any]) -> Patch:
    """`on_run(session, targets, fetches, fed, run)`, where `run(targets, fetches, feed)` runs the session."""

    def do_run(original: Callable[..., Any], session: Any, handle: Any, *arguments: Any) -> Any:
        if handle is not None:  # A partial run.
            return original(session, handle, *arguments)
        targets, fetches, feeds, *options = arguments

        def run(targets: list[Any], fetches: list[Any], feed: bool) -> Any:
            return original(session, None, targets, fetches, *((feeds, *options) if feed else ({}, None, None)))

        return on_run(session, targets, fetches, [reference.deref() for reference in feeds], run)

    return Patch(BaseSession, "_do_run", do_run)


def copy_patch(on_copy: Callable[[Any, Any], None]) -> Patch:
    """An eager `tf.identity` is no op, yet gives the tensor a new id."""

    def copy(original: Callable[..., Any], tensor: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(tensor, *args, **kwargs)
        on_copy(tensor, result)
        return result

    return Patch(ops._EagerTensorBase, "_copy", copy)


def tape_patch(on_taped: Callable[[object, Sequence[Any]], None]) -> Patch:
    """`on_taped(attrs, outputs)`. The tape later hands this very `attrs` to the op's gradient function."""

    def record_gradient(original: Callable[..., Any], op_type: str, inputs: Any, attrs: Any, outputs: Any) -> Any:
        on_taped(attrs, outputs)
        return original(op_type, inputs, attrs, outputs)

    return Patch(execute, "record_gradient", record_gradient)


def gradient_patch(on_gradients: Callable[[Any, Sequence[Any], Sequence[Any], Sequence[Any]], None]) -> Patch:
    """`on_gradients(target, sources, variables, gradients)`, after a tape has differentiated one target.

    The source of a variable is its handle.
    """

    def differentiate(
        original: Callable[..., Any], tape: Any, targets: Any, sources: Any, *args: Any, **more: Any
    ) -> Any:
        gradients = original(tape, targets, sources, *args, **more)
        if len(targets) == 1 and len(given := more.get("sources_raw") or ()) == len(sources):
            on_gradients(targets[0], sources, given, gradients)
        return gradients

    return Patch(imperative_grad, "imperative_grad", differentiate)


def differentiated_in(frame: FrameType) -> object:
    """If TensorFlow is differentiating an op in this frame: the op, or the `attrs` that the tape has for it."""
    name = frame.f_code.co_name
    if name == "_gradient_function":
        return frame.f_locals.get("attr_tuple")
    return frame.f_locals.get("op") if name == "_GradientsHelper" else None


# Tensors and functions.


def tensor_id(tensor: Any) -> int:
    return tensor._id  # type: ignore[no-any-return]


def array_of(tensor: Any) -> Any:
    """The elements of an eager tensor, not copied if they are in main memory."""
    return tensor._numpy()


def element_count(tensor: Any) -> int:
    return tensor._num_elements()  # type: ignore[no-any-return]


def creation_frames(op: Any) -> list[Frame]:
    """Outermost first, with AutoGraph's frames mapped back to the user's file."""
    return [(frame.filename, frame.lineno, frame.name) for frame in op.traceback or ()]


def current_frames() -> list[Frame]:
    """Likewise, of this thread."""
    return [(frame.filename, frame.lineno, frame.name) for frame in tf_stack.extract_stack()]


def definition_of(function: Function) -> Any:
    copy = FunctionDef()
    copy.CopyFrom(function.cached_definition if isinstance(function, AtomicFunction) else function.definition)
    return copy


def function_named(graph: Any, name: str) -> Function | None:
    """Among those that a graph calls. The functions of TF1's `Defun` keep no graph, and are left out."""
    function = graph._functions.get(name)
    return function if isinstance(function, AtomicFunction) else None


def legacy_definition(graph: Any, name: str) -> Any:
    return definition_of(graph._functions[name])


def captured_variables(function: Function) -> Iterator[tuple[int, Any]]:
    """Each with the id of its handle."""
    for variable in getattr(function.graph, "variables", ()):
        handle = getattr(variable, "_handle", None)
        if isinstance(handle, ops.EagerTensor):
            yield handle._id, variable


class Resources(NamedTuple):
    """Among a function's inputs."""

    positions: list[int]
    written: list[bool]
    reads_iterator: bool
    first_variable: list[int | None]  # Filled in at its first call.


_resources: weakref.WeakKeyDictionary[Any, Resources] = weakref.WeakKeyDictionary()


def resources_of(function: Function) -> Resources:
    graph = function.graph
    if graph not in _resources:
        positions = [position for position, tensor in enumerate(graph.inputs) if tensor.dtype == tf.resource]
        read_only = set(auto_control_deps_utils.get_read_only_resource_input_indices_graph(graph))
        types = {node.op for one in (function, *function.children) for node in one.cached_definition.node_def}
        reads_iterator = "MakeIterator" not in types and any("IteratorGetNext" in name for name in types)
        _resources[graph] = Resources(
            positions, [position not in read_only for position in positions], reads_iterator, []
        )
    return _resources[graph]


def first_variable(function: Function, inputs: Sequence[Any]) -> int | None:
    """The id of the oldest variable that a call takes. It tells one model's step from another's of the same name."""
    resources = resources_of(function)
    if not resources.first_variable:
        handles = [position for position in resources.positions if variable_dtype(inputs[position])]
        resources.first_variable.append(min((inputs[position]._id for position in handles), default=None))
    return resources.first_variable[0]


def takes_variables_of_any_shape(function: Function) -> bool:
    """As with `reduce_retracing`. Its graph still has the shapes of the variables that it was traced with."""
    pending = [parameter.type_constraint for parameter in function.function_type.parameters.values()]
    while pending:
        kind = pending.pop()
        if isinstance(kind, resource_variable_ops.VariableSpec) and not kind.shape.is_fully_defined():
            return True
        kind = getattr(kind, "components_tuple", kind)  # Lists, tuples and dicts.
        pending += [*getattr(kind, "components", ()), *getattr(kind, "mapping", {}).values()]
    return False


def argument_names(function: Function) -> list[str]:
    """Of its first inputs. Those that it captured follow."""
    graph = function.graph
    count = len(graph.inputs) - len(graph.internal_captures) - len(graph.deferred_internal_captures)
    return [tensor.op.name for tensor in graph.inputs[:count]]


def variable_dtype(handle: Any) -> Any:
    """None for a resource that is known to be no variable."""
    data = getattr(handle, "_handle_data", None)
    return tf.as_dtype(data.shape_and_type[0].dtype) if data is not None and data.shape_and_type else None


def variable_shape(handle: Any) -> tuple[int | None, ...] | None:
    shape = tf.TensorShape(handle._handle_data.shape_and_type[0].shape)
    return None if shape.rank is None else tuple(shape.as_list())


def scratch_variable(like: Any, value: Any) -> Any:
    """The handle of a variable that no creator or strategy knows of. It is freed with the handle."""
    with tf.device(like.device):
        shape = tf.TensorShape(variable_shape(like))
        handle = resource_variable_ops.eager_safe_variable_handle(value, shape, None, "scratch", False)
        tf.raw_ops.AssignVariableOp(resource=handle, value=value)
    return handle


def handles_of(variable: Any) -> list[Any]:
    """One for each replica."""
    parts = variable.values if isinstance(variable, tf.distribute.DistributedValues) else [variable]
    handles = (vars(part).get("_handle") for part in parts)
    return [handle for handle in handles if isinstance(handle, ops.EagerTensor)]


def add_functions(definitions: Iterable[Any]) -> None:
    for definition in definitions:
        context.context().ensure_initialized()
        context.context().add_function_def(definition)


def call_by_name(name: bytes, *inputs: Any) -> Any:
    """A function of ours, with one result."""
    return context.context().call_function(name, list(inputs), 1)[0]


def remove_functions(names: Iterable[str]) -> None:
    for name in names:
        with contextlib.suppress(Exception):  # The context may have been reset, or Python may be exiting.
            context.context().remove_function(name)


def set_message(error: Any, message: str) -> None:
    error._message = message


# TF1 graphs.


@contextlib.contextmanager
def _extensible(graph: Any) -> Iterator[None]:
    finalized, graph._finalized = graph._finalized, False
    try:
        with graph._mutation_lock(), graph.as_default(), graph.control_dependencies(None):
            yield
    finally:
        graph._finalized = finalized


def add_nodes(graph: Any, nodes: Iterable[Any]) -> None:
    """Python's usual way would refuse inputs from inside a TF1 loop, and enter the nodes in its context."""
    with _extensible(graph):
        for node in nodes:
            inputs = [graph.get_tensor_by_name(name) for name in node.input if name[0] != "^"]
            controls = [graph.get_operation_by_name(name[1:]) for name in node.input if name[0] == "^"]
            c_op = ops._create_c_op(graph, node, inputs, controls, extract_traceback=False)
            graph._create_op_from_tf_operation(c_op, compute_device=False)


def add_functions_to_graph(graph: Any, definitions: Sequence[Any]) -> None:
    from tensorflow.python.client import pywrap_tf_session as c_api

    for definition in definitions:
        function = c_api.TF_FunctionImportFunctionDef(definition.SerializeToString())
        with graph._c_graph.get() as c_graph:
            c_api.TF_GraphCopyFunction(c_graph, function, None)
        c_api.TF_DeleteFunction(function)


def in_v1_control_flow(op: Any) -> bool:
    """Whether its results belong to a TF1 branch or loop."""
    return control_flow_util.GetOutputContext(op) is not None


def outermost_v1_loop(op: Any) -> str | None:
    """The name of the outermost TF1 loop that the op is in."""
    name, around = None, op._control_flow_context
    while around is not None:
        name, around = around.name if around.IsWhileContext() else name, around.outer_context
    return name


def set_attribute(op: Any, name: str, value: Any) -> None:
    op._set_attr(name, value)


def hide_ops(graph: Any, prefix: str) -> None:
    """From a program that goes through all ops, as `add_check_numerics_ops` does."""
    graph.get_operations = lambda: [op for op in type(graph).get_operations(graph) if not op.name.startswith(prefix)]


def filter_exports(graph: Any, clean: Callable[[Any], None]) -> None:
    """`clean` edits every GraphDef made from this graph, be it for a checkpoint, a SavedModel or a summary."""

    def as_graph_def(from_version: Any = None, add_shapes: bool = False, **options: Any) -> Any:
        # Shapes are looked up for each function in the library, so there ours need stand-ins.
        known, graph._functions = graph._functions, _WithStandIns(graph._functions)
        try:
            definition, version = type(graph)._as_graph_def(graph, from_version, add_shapes, **options)
        finally:
            graph._functions = known
        clean(definition)
        return definition, version

    def copy_functions(definition: Any, size: int) -> None:
        """The last step of an export that picks its own nodes, as with `clear_devices`."""
        type(graph)._copy_functions_to_graph_def(graph, definition, size)
        clean(definition)

    graph._as_graph_def, graph._copy_functions_to_graph_def = as_graph_def, copy_functions


class _WithStandIns(dict[str, object]):
    def __missing__(self, name: str) -> object:
        return object()
