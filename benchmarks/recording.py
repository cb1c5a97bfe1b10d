"""What recording costs, beside TensorFlow's two tools. Usage: python -m benchmarks.recording

Each tool has a process of its own, and they take turns at a few steps each, so that all meet the same
conditions. Times are CPU time, and a figure is the median over the rounds. Run it on an otherwise idle machine.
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

_MODELS = ("MLP", "CNN", "transformer", "MobileNetV2", "tiny MLP")
_MODES = {"graph": _MODELS, "XLA": _MODELS, "session": ("MLP", "CNN"), "eager": ("MLP", "CNN", "transformer")}
_TOOLS = ("plain", "tfdbg.record", "our drop-in", "enable_dump_debug_info", "enable_check_numerics")
_PLAIN, _OURS, _DROP_IN, _THEIRS, _ = _TOOLS
_MAX_SLOWDOWN = {"graph": 1.4, "XLA": 1.4, "session": 1.5}
_MAX_FIRST_SLOWDOWN = 1.6  # Of MobileNetV2. A small model's first step is over in a second or two.
_TURN_SECONDS = 0.3


class Dumping(NamedTuple):
    tensor_debug_mode: str
    circular_buffer_size: int


class Timing(NamedTuple):
    first_call: float  # With tracing and compiling.
    turns: list[float]  # Seconds a step.


def _serve(connection: Connection, tool: str, model: str, mode: str, logdir: str, dumping: Dumping) -> None:
    os.environ.update(QUIET)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    import tensorflow as tf

    import tensorboard_plugin_tfdbg as tfdbg

    from .models import session_step, training_step

    if tool == _OURS:
        tfdbg.record(logdir)
    elif tool in (_DROP_IN, _THEIRS):
        (tfdbg if tool == _DROP_IN else tf.debugging.experimental).enable_dump_debug_info(logdir, *dumping)
    elif tool != _PLAIN:
        tf.debugging.enable_check_numerics()
    try:
        step = (
            session_step(model) if mode == "session" else training_step(model, xla=mode == "XLA", eager=mode == "eager")
        )
        began = time.process_time()
        step()
    except (tf.errors.OpError, AttributeError):  # TensorFlow's tools cannot be compiled, nor take TF1's variables.
        connection.send(None)
        return
    first_call = time.process_time() - began
    for _ in range(3):
        step()
    connection.send(first_call)
    while connection.recv():
        step()  # The other processes have had the caches.
        began, steps = time.process_time(), 0
        while time.process_time() - began < _TURN_SECONDS:
            step()
            steps += 1
        connection.send((time.process_time() - began) / steps)


def compare(model: str, mode: str, tools: tuple[str, ...], rounds: int, dumping: Dumping) -> dict[str, Timing]:
    """A tool that cannot run the model is left out."""
    context, timings, connections, processes = multiprocessing.get_context("spawn"), {}, {}, []
    with tempfile.TemporaryDirectory() as folder:
        for tool in tools:
            ours, theirs = context.Pipe()
            processes.append(
                context.Process(target=_serve, args=(theirs, tool, model, mode, f"{folder}/{tool}", dumping))
            )
            processes[-1].daemon = True  # Or an error here would leave it waiting.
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
    parser.add_argument("--modes", nargs="+", choices=_MODES, default=list(_MODES))
    parser.add_argument("--tools", nargs="+", choices=_TOOLS[1:], default=_TOOLS[1:4])
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--tensor-debug-mode", default="FULL_HEALTH", help="of the two dumps")
    parser.add_argument("--circular-buffer-size", type=int, default=1000, help="of the two dumps")
    options = parser.parse_args()
    dumping, missed = Dumping(options.tensor_debug_mode, options.circular_buffer_size), False
    for mode in options.modes:
        # TensorFlow's tools fail under XLA, so only ours is timed there.
        tools = (_PLAIN, *(tool for tool in options.tools if mode != "XLA" or tool == _OURS))
        for model in (model for model in options.models if model in _MODES[mode]):
            timings = compare(model, mode, tools, options.rounds, dumping)
            plain = timings[_PLAIN]
            milliseconds = 1000 * statistics.median(plain.turns)
            print(f"{model}, {mode}: {milliseconds:.1f} ms a step, first {plain.first_call:.2f} s")
            ratios = {
                tool: statistics.median(own / base for own, base in zip(timing.turns, plain.turns, strict=True))
                for tool, timing in timings.items()
            }
            firsts = {tool: timing.first_call / plain.first_call for tool, timing in timings.items()}
            for tool in tools[1:]:
                result = f"{ratios[tool]:.2f} times, first {firsts[tool]:.2f} times" if tool in ratios else "fails"
                print(f"  {tool:24}{result}", flush=True)
            if _OURS in timings and mode != "eager" and model != "tiny MLP":
                missed |= ratios[_OURS] > _MAX_SLOWDOWN[mode]
                missed |= model == "MobileNetV2" and firsts[_OURS] > _MAX_FIRST_SLOWDOWN
            missed |= any(tool in tools and tool not in timings for tool in (_OURS, _DROP_IN))
            if _THEIRS in timings:
                missed |= any(ratios.get(tool, 0) > ratios[_THEIRS] for tool in (_OURS, _DROP_IN))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
