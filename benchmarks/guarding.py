"""What the guard costs a healthy `fit`, snapshots included. Usage: python -m benchmarks.guarding

One model takes turns at plain and guarded epochs, so both meet the same conditions. Each guarded epoch
begins with a snapshot, which is more often than a long run takes one. Run it on an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import gc
import os
import statistics
import sys
import tempfile
import time
from typing import Any

from .dumps import QUIET

_MAX_SLOWDOWN = 1.08
_STEPS = {"MLP": 50, "CNN": 12, "transformer": 12, "MobileNetV2": 24}


def seconds_a_step(model: Any, batches: Any, callbacks: list[Any]) -> float:
    """CPU time, from the start of the first batch to that of the last, so without `fit`'s own set-up."""
    import keras

    times: list[float] = []
    clock = keras.callbacks.LambdaCallback(on_train_batch_begin=lambda *_, **__: times.append(time.process_time()))
    model.fit(batches, verbose=0, shuffle=False, callbacks=[clock, *callbacks])
    return (times[-1] - times[0]) / (len(times) - 1)


def compare(name: str, xla: bool, rounds: int, logdir: str) -> tuple[float, float]:
    """A plain step's seconds, and the median ratio."""
    import tensorflow as tf

    import tensorboard_plugin_tfdbg as tfdbg

    from .models import compiled_model

    model, batch = compiled_model(name, xla=xla)
    batches = tf.data.Dataset.from_tensors(batch).repeat(_STEPS[name] + 1)
    guard = tfdbg.GuardCallback(logdir)
    seconds_a_step(model, batches, [guard])
    plain, ratios = [], []
    for number in range(rounds):
        order = [[], [guard]][:: 1 if number % 2 else -1]
        times = {len(callbacks): seconds_a_step(model, batches, callbacks) for callbacks in order}
        plain.append(times[0])
        ratios.append(times[1] / times[0])
    return statistics.median(plain), statistics.median(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=_STEPS, default=list(_STEPS))
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    os.environ.update(QUIET)
    missed = False
    with tempfile.TemporaryDirectory() as logdir:
        for xla in (False, True):
            for name in options.models:
                seconds, ratio = compare(name, xla, options.rounds, logdir)
                print(f"{name}, {'XLA' if xla else 'graph'}: {1000 * seconds:.1f} ms a step, guarded {ratio:.3f} times")
                missed |= name != "MLP" and ratio > _MAX_SLOWDOWN
                gc.collect()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
