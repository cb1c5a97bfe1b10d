"""Runs TF1 programs under TensorFlow's debugger wrappers. It is for the programs that `record.check` runs."""

import os
import runpy
import traceback

import tensorflow as tf
from tensorflow.python.debug.wrappers.dumping_wrapper import DumpingDebugWrapperSession as Dumping
from tensorflow.python.debug.wrappers.framework import WatchOptions
from tensorflow.python.debug.wrappers.grpc_wrapper import GrpcDebugWrapperSession as Grpc
from tensorflow.python.debug.wrappers.grpc_wrapper import TensorBoardDebugWrapperSession as Gated

__all__ = ["Dumping", "Gated", "Grpc", "WatchOptions", "in_processes", "run_wrapped", "summaries", "v1"]

v1 = tf.compat.v1
os.environ["no_proxy"] = "127.0.0.1,localhost"


def summaries(fetches, feeds):
    return WatchOptions(debug_ops=["DebugNumericSummary"], tolerate_debug_op_creation_failures=True)


def run_wrapped(path, wrapper, *arguments, **options):
    """Runs a program with each of its sessions wrapped."""
    plain = v1.Session
    wrap = lambda *given, **named: wrapper(plain(*given, **named), *arguments, **options)  # noqa: E731
    import tensorflow.compat.v1 as imported

    v1.Session = imported.Session = wrap
    try:
        with tf.Graph().as_default():
            runpy.run_path(str(path), run_name="__main__")
    finally:
        v1.Session = imported.Session = plain


def in_processes(*actions):
    """Runs them side by side, and gives their exit statuses. TensorFlow must not have been used yet."""
    children = []
    for action in actions:
        if not (child := os.fork()):
            try:
                action()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        children.append(child)
    return [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
