"""What a streamed step costs, beside TensorFlow's own gRPC debug server. Usage: python -m benchmarks.streaming

One client takes turns between the two, with the same watches. Ours is a real TensorBoard, and each of its turns lasts
until all is on disk. Theirs gets a handler that throws every value away. Run it on an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import contextlib
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from multiprocessing.connection import Connection
from typing import Any

from tests.support.tensorboard_process import UNFORKED, TensorBoard

from .dumps import QUIET

_MODELS = {"small": (12, 16, 8), "large": (3, 512, 128)}  # Layers, width and batch.
_WATCHES = {"gated": "DebugIdentity(gated_grpc=true)", "whole": "DebugIdentity", "summary": "DebugNumericSummary"}
_TURN_SECONDS = 1.5


def _serve_theirs(connection: Connection) -> None:
    """As its `run_server` would, but on loopback."""
    import grpc
    from tensorflow.python.debug.lib import debug_service_pb2_grpc, grpc_debug_server

    class Handler(grpc_debug_server.EventListenerBaseStreamHandler):
        def on_graph_def(self, *_: Any) -> None:
            for watch in servicer.gated_grpc_debug_watches():
                servicer.request_watch(*watch)

        def on_core_metadata_event(self, event: Any) -> None:
            pass

        def on_value_event(self, event: Any) -> None:
            pass

    servicer = grpc_debug_server.EventListenerBaseServicer(0, Handler)
    server = grpc.server(futures.ThreadPoolExecutor(10), options=[("grpc.max_receive_message_length", -1)])
    debug_service_pb2_grpc.add_EventListenerServicer_to_server(servicer, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    connection.send(f"127.0.0.1:{port}")
    connection.recv()


@contextlib.contextmanager
def _servers() -> Iterator[tuple[TensorBoard, str]]:
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    theirs = context.Process(target=_serve_theirs, args=(far,), daemon=True)
    theirs.start()
    with tempfile.TemporaryDirectory() as logdir:
        ours = TensorBoard("--logdir", logdir, "--debugger_port", 0, command=UNFORKED)
        try:
            yield ours, near.recv()
        finally:
            ours.stop()
            theirs.terminate()


def _step(model: str, debug_op: str, address: str) -> Callable[[], object]:
    import numpy as np
    import tensorflow.compat.v1 as tf
    from tensorflow.python.debug.wrappers import framework, grpc_wrapper

    layers, width, batch = _MODELS[model]
    with tf.Graph().as_default():
        hidden = x = tf.placeholder(tf.float32, [batch, width])
        for layer in range(layers):
            weights, bias = tf.get_variable(f"w{layer}", [width, width]), tf.get_variable(f"b{layer}", [width])
            hidden = tf.tanh(tf.matmul(hidden, weights) + bias)
        train = tf.train.AdamOptimizer().minimize(tf.reduce_mean(tf.square(hidden - x)))
        session = tf.Session()
        session.run(tf.global_variables_initializer())
    # Ours does not ask for variables' handles. The filter gives both servers the same values.
    watches = framework.WatchOptions([debug_op], tensor_dtype_regex_allowlist="float32|int32")
    wrapped = grpc_wrapper.GrpcDebugWrapperSession(session, address, lambda *_: watches)
    feed = {x: np.random.default_rng(0).normal(size=(batch, width))}

    def step() -> None:
        if error := wrapped.run(train, feed):  # The wrapper returns errors.
            raise error

    step()
    return step


def _turn(step: Callable[[], object], steps: int, finish: Callable[[], object]) -> float:
    began = time.perf_counter()
    for _ in range(steps):
        step()
    finish()
    return (time.perf_counter() - began) / steps


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--models", nargs="+", choices=_MODELS, default=list(_MODELS))
    options = parser.parse_args()
    os.environ.update(QUIET, no_proxy="127.0.0.1")
    print("| Model | Watches | Ours, ms a step | TensorFlow's | Ratio |\n|---|---|---|---|---|")
    worst = 0.0
    with _servers() as (tensorboard, their_address):
        our_address = tensorboard.get("live/status")["receiver"]["address"]

        def wait_for_disk() -> None:
            tensorboard.get("numerics_alert_report", plugin="debugger")

        for model in options.models:
            for name, debug_op in _WATCHES.items():
                ours, theirs = (_step(model, debug_op, address) for address in (our_address, their_address))
                wait_for_disk()
                steps = max(8, round(_TURN_SECONDS / _turn(theirs, 2, list)))
                rounds = [
                    (_turn(ours, steps, wait_for_disk), _turn(theirs, steps, list)) for _ in range(options.rounds)
                ]
                ratio = statistics.median(own / other for own, other in rounds)
                own, other = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
                print(f"| {model} | {name} | {own:.1f} | {other:.1f} | {ratio:.2f} |", flush=True)
                worst = max(worst, ratio)
    return int(worst > 1)


if __name__ == "__main__":
    sys.exit(main())
