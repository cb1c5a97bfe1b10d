"""For the programs that `record.check` runs. Only they can import it, since the tests never import TensorFlow."""

import collections
import contextlib
import itertools
import os
import re
import sys
import threading

import numpy as np
import tensorflow as tf
from tensorflow.python.debug.lib.debug_events_monitors import InfNanMonitor
from tensorflow.python.debug.lib.debug_events_reader import DebugDataReader

import tensorboard_plugin_tfdbg as tfdbg

MODES = ("NO_TENSOR", "CURT_HEALTH", "CONCISE_HEALTH", "FULL_HEALTH", "SHAPE", "FULL_TENSOR")
Executed = collections.namedtuple("Executed", "op_type graph values producers devices")
Traced = collections.namedtuple("Traced", "op_type slot graphs value")
_folders = itertools.count()


def new_folder():
    return os.path.join(sys.argv[1], str(next(_folders)))


class Dump:
    """All that TensorFlow's reader finds in a folder, without the ids and numbers that differ between runs."""

    def __init__(self, folder):
        self.reader = reader = DebugDataReader(folder)
        reader.update()
        # It is fed afterwards, since during `update` it deadlocks on any FULL_TENSOR dump, TensorFlow's own included.
        monitor = InfNanMonitor(reader)
        for index, execution in enumerate(reader.executions()):
            monitor.on_execution(index, execution)
        for index, trace in enumerate(reader.graph_execution_traces()):
            monitor.on_graph_execution_trace(index, trace)
        self.alerts = [(_plain(a.op_type), a.output_slot, a.num_nan, a.num_neg_inf) for a in monitor.alerts()]
        self._producers = {}
        self.executions = [self._executed(index, one) for index, one in enumerate(reader.executions())]
        self.traces = list(map(self._traced, reader.graph_execution_traces()))
        self.executed = [execution.op_type for execution in self.executions]
        self.traced = [trace.op_type for trace in self.traces]
        for op in reader.graph_op_digests():
            reader.read_graph_op_creation_stack_trace(op)  # It raises if a frame or a source file is missing.

    def values(self, op_type):
        return [trace.value for trace in self.traces if trace.op_type == op_type]

    def _executed(self, index, execution):
        reader = self.reader
        assert reader.read_execution_stack_trace(execution)[1]
        producers = [self._producers.get(key) for key in execution.input_tensor_ids or ()]
        self._producers.update({key: (index, slot) for slot, key in enumerate(execution.output_tensor_ids or ())})
        return Executed(
            _plain(execution.op_type),
            reader.graph_by_id(execution.graph_id).name if execution.graph_id else None,
            list(map(_listed, reader.execution_to_tensor_values(execution))),
            producers,
            list(map(reader.device_name_by_id, execution.output_tensor_device_ids or ())),
        )

    def _traced(self, trace):
        value = _listed(self.reader.graph_execution_trace_to_tensor_value(trace))
        if trace.debug_tensor_value:
            assert value.pop(0) == self.reader.graph_execution_trace_to_tensor_id(trace)
        graphs = tuple(_plain(self.reader.graph_by_id(key).name or "") for key in trace.graph_ids)
        return Traced(trace.op_type, trace.output_slot, graphs, value)


def _plain(name):
    return re.sub(r"_\d+", "", name)


def _listed(array):
    return None if array is None else array.tolist()


@contextlib.contextmanager
def dumping(mode="FULL_HEALTH", buffer=-1, *, module=tfdbg, **filters):
    folder = new_folder()
    writer = module.enable_dump_debug_info(folder, mode, buffer, **filters)
    try:
        yield folder
    finally:
        writer.FlushNonExecutionFiles()
        writer.FlushExecutionFiles()
        module.disable_dump_debug_info()


def dump_of(program, *settings, **options):
    with dumping(*settings, **options) as folder:
        program()
    return Dump(folder)


def both_dumps(program, *settings, **filters):
    """Ours, then TensorFlow's."""
    return [dump_of(program, *settings, module=module, **filters) for module in (tfdbg, tf.debugging.experimental)]


def assert_same(ours, theirs):
    """In any order. They are compared as text, in which NaN equals NaN."""
    ours, theirs = (collections.Counter(map(repr, items)) for items in (ours, theirs))
    assert ours == theirs, f"\nOnly ours: {dict(ours - theirs)}\nOnly TensorFlow's: {dict(theirs - ours)}"


def assert_agreement(program, *settings, **filters):
    ours, theirs = both_dumps(program, *settings, **filters)
    assert_same(enumerate(ours.executions), enumerate(theirs.executions))
    assert_same(ours.traces, theirs.traces)
    assert_same(ours.alerts, theirs.alerts)
    return ours


def error_of(action, kind=tf.errors.InvalidArgumentError):
    try:
        action()
    except kind as error:
        return str(error)
    raise AssertionError(f"No {kind.__name__} was raised.")


def in_threads(*actions):
    """Runs them side by side, and gives their results."""
    results = {}

    def run(index, action):
        results[index] = action()

    threads = [threading.Thread(target=run, args=pair) for pair in enumerate(actions)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return [results[index] for index in range(len(actions))]


def log_of(*values):
    return tf.math.log(tf.constant(np.float32(values)))


def v1_mode(*, v2_control_flow=False):
    tf.compat.v1.disable_v2_behavior()
    if v2_control_flow:
        tf.compat.v1.enable_control_flow_v2()
    return tf.compat.v1
