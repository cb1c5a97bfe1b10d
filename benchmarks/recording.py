"""What recording costs, beside TensorFlow's two tools. Usage: python -m benchmarks.recording

Each tool has a process of its own, and they take turns at a few steps each, so that all meet the same
conditions. A figure is the median over the rounds. Run it on an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from typing import NamedTuple

from .dumps import QUIET

_MODELS = ("MLP", "CNN", "transformer", "tiny MLP")
_TOOLS = ("plain", "tfdbg.record", "enable_dump_debug_info", "enable_check_numerics")
_PLAIN, _OURS, _THEIRS, _ = _TOOLS
_MAX_SLOWDOWN = 1.5
_TURN_SECONDS = 0.3


class Timing(NamedTuple):
    first_call: float  # With tracing and compiling.
    turns: list[float]  # Seconds a step.


def _serve(connection: Connection, tool: str, model: str, mode: str, logdir: str) -> None:
    os.environ.update(QUIET)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    import tensorflow as tf

    import tensorboard_plugin_tfdbg as tfdbg

    from .models import training_step

    if tool == _OURS:
        tfdbg.record(logdir)
    elif tool == _THEIRS:
        tf.debugging.experimental.enable_dump_debug_info(logdir, "FULL_HEALTH")
    elif tool != _PLAIN:
        tf.debugging.enable_check_numerics()
    step = training_step(model, xla=mode == "XLA", eager=mode == "eager")
    began = time.perf_counter()
    try:
        step()
    except tf.errors.OpError:
        connection.send(None)
        return
    first_call = time.perf_counter() - began
    for _ in range(3):
        step()
    connection.send(first_call)
    while connection.recv():
        step()  # The other processes have had the caches.
        began, steps = time.perf_counter(), 0
        while time.perf_counter() - began < _TURN_SECONDS:
            step()
            steps += 1
        connection.send((time.perf_counter() - began) / steps)


def compare(model: str, mode: str, tools: tuple[str, ...], rounds: int) -> dict[str, Timing]:
    """A tool that cannot run the model is left out."""
    context, timings, connections, processes = multiprocessing.get_context("spawn"), {}, {}, []
    with tempfile.TemporaryDirectory() as folder:
        for tool in tools:
            ours, theirs = context.Pipe()
            processes.append(context.Process(target=_serve, args=(theirs, tool, model, mode, f"{folder}/{tool}")))
            processes[-1].start()
            theirs.close()
            if (first_call := ours.recv()) is not None:
                timings[tool], connections[tool] = Timing(first_call, []), ours
        for _ in range(rounds):
            for tool, connection in connections.items():
                connection.send(True)
                timings[tool].turns.append(connection.recv())
        for connection in connections.values():
            connection.send(False)
        for process in processes:
            process.join()
    return timings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=_MODELS, default=_MODELS)
    parser.add_argument("--modes", nargs="+", choices=("graph", "XLA", "eager"), default=("graph", "XLA", "eager"))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--ours-only", action="store_true", help="leave out TensorFlow's tools")
    options = parser.parse_args()
    tools, missed = _TOOLS[:2] if options.ours_only else _TOOLS, False
    for mode in options.modes:
        for model in options.models:
            timings = compare(model, mode, tools, options.rounds)
            plain = timings[_PLAIN]
            milliseconds = 1000 * statistics.median(plain.turns)
            print(f"{model}, {mode}: {milliseconds:.1f} ms a step, first {plain.first_call:.2f} s")
            ratios = {
                tool: statistics.median(own / base for own, base in zip(timing.turns, plain.turns, strict=True))
                for tool, timing in timings.items()
            }
            for tool in tools[1:]:
                result = (
                    f"{ratios[tool]:.2f} times, first {timings[tool].first_call:.2f} s" if tool in ratios else "fails"
                )
                print(f"  {tool:24}{result}", flush=True)
            missed |= mode != "eager" and model != "tiny MLP" and ratios[_OURS] > _MAX_SLOWDOWN
            if _THEIRS in timings:
                missed |= ratios[_OURS] > ratios[_THEIRS]
                missed |= mode == "graph" and timings[_OURS].first_call > timings[_THEIRS].first_call
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
