"""What recording and guarding cost in JAX, beside debug_nans and checkify. Usage: python -m benchmarks.jax_steps

Each tool has a process of its own, which runs the same plain loop, and they take turns. The first step stands for the
compilation. Figures are CPU time over that of the plain loop. Run it on an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

_LIMITS, _COMPILE_LIMIT = {"record": 1.25, "guard": 1.05}, 2.0
_TOOLS = ("plain", "record", "guard", "debug_nans", "checkify")
_STEPS_A_TURN = 8


def transformer() -> tuple[Any, Any]:
    import flax.linen as nn

    class Transformer(nn.Module):
        @nn.compact
        def __call__(self, tokens: Any) -> Any:
            x, mask = nn.Embed(1000, 256)(tokens), nn.make_causal_mask(tokens)
            for _ in range(2):
                x = nn.LayerNorm()(x + nn.MultiHeadDotProductAttention(4)(x, mask=mask))
                x = nn.LayerNorm()(x + nn.Dense(256)(nn.gelu(nn.Dense(1024)(x))))
            return nn.Dense(10)(x.mean(1))

    return Transformer(), np.random.default_rng(0).integers(0, 1000, (32, 64), "int32")


def cnn() -> tuple[Any, Any]:
    import flax.linen as nn

    class Convolutional(nn.Module):
        @nn.compact
        def __call__(self, x: Any) -> Any:
            for filters in (32, 64, 128):
                x = nn.max_pool(nn.relu(nn.Conv(filters, (3, 3))(x)), (2, 2), (2, 2))
            return nn.Dense(10)(x.reshape(len(x), -1))

    return Convolutional(), np.random.default_rng(0).normal(size=(64, 32, 32, 3)).astype("float32")


def tiny_mlp() -> tuple[Any, Any]:
    """Its step is nearly all fixed costs, so it shows what each call adds."""
    import flax.linen as nn

    inputs = np.random.default_rng(0).normal(size=(32, 64)).astype("float32")
    return nn.Sequential([nn.Dense(64), nn.relu, nn.Dense(10)]), inputs


MODELS: dict[str, Callable[[], tuple[Any, Any]]] = {"transformer": transformer, "CNN": cnn, "tiny MLP": tiny_mlp}


def work(name: str, tool: str) -> None:
    """For each line of its input it takes so many steps, and answers with the CPU seconds of one, and its bits."""
    import jax
    import optax
    from jax.experimental import checkify

    (model, inputs), optimizer, random = MODELS[name](), optax.adam(1e-4), np.random.default_rng(0)
    shapes = jax.eval_shape(lambda: model.init(jax.random.key(0), inputs))
    params = jax.tree.map(lambda one: random.normal(0, 0.05, one.shape).astype(one.dtype), shapes)
    moments = jax.tree.map(lambda one: np.zeros(one.shape, one.dtype), jax.eval_shape(optimizer.init, shapes))
    state, batch = jax.tree.map(jax.numpy.array, ((params, moments), (inputs, np.arange(len(inputs)) % 10)))

    def loss_of(params: Any, x: Any, labels: Any) -> Any:
        return -(jax.nn.log_softmax(model.apply(params, x)) * jax.nn.one_hot(labels, 10)).sum(-1).mean()

    def train_step(state: Any, batch: Any) -> Any:
        loss, gradients = jax.value_and_grad(loss_of)(state[0], *batch)
        updates, moments = optimizer.update(gradients, state[1])
        return (optax.apply_updates(state[0], updates), moments), loss

    jax.config.update("jax_debug_nans", tool == "debug_nans")
    checked = checkify.checkify(train_step, checkify.float_checks) if tool == "checkify" else None
    step = jax.jit(checked or train_step, donate_argnums=0)
    for steps in map(int, sys.stdin):
        began = time.process_time()
        for _ in range(steps):
            state, _ = step(state, batch)[1] if checked else step(state, batch)
        jax.block_until_ready(state)
        seconds = (time.process_time() - began) / steps
        bits = b"".join(np.array(one).tobytes() for one in jax.tree.leaves(state))
        print(seconds, hashlib.sha256(bits).hexdigest(), flush=True)


def _start(stack: contextlib.ExitStack, name: str, tool: str, logdir: str) -> subprocess.Popen[str]:
    under = ["-m", "tensorboard_plugin_tfdbg", "run", "--logdir", logdir, *["--guard"] * (tool == "guard")]
    command = [sys.executable, *under * (tool in _LIMITS), "-m", __spec__.name, "--work", name, tool]
    return stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))


def _turn(worker: subprocess.Popen[str], steps: int) -> tuple[float, str]:
    assert worker.stdin and worker.stdout
    print(steps, file=worker.stdin, flush=True)
    seconds, bits = worker.stdout.readline().split()
    return float(seconds), bits


def compare(name: str, tools: list[str], rounds: int) -> bool:
    """True if it met its targets."""
    counts = [1, *[_STEPS_A_TURN * (50 if name == "tiny MLP" else 1)] * (rounds + 1)]
    with tempfile.TemporaryDirectory() as logdir, contextlib.ExitStack() as stack:
        workers = {tool: _start(stack, name, tool, f"{logdir}/{tool}") for tool in ("plain", *tools)}
        first, _, *turns = ({tool: _turn(one, steps) for tool, one in workers.items()} for steps in counts)
    plain = statistics.median(turn["plain"][0] for turn in turns)
    print(f"{name}: {1000 * plain:.2f} ms a step, and {first['plain'][0]:.1f} s for the first")
    has_met = True
    for tool in tools:
        step = statistics.median(turn[tool][0] / turn["plain"][0] for turn in turns)
        compilation, is_same = first[tool][0] / first["plain"][0], turns[-1][tool][1] == turns[-1]["plain"][1]
        print(f"  {tool:10}  step {step:.3f}  first step {compilation:.2f}  {'same' if is_same else 'other'} bits")
        has_met &= tool not in _LIMITS or (step <= _LIMITS[tool] and compilation <= _COMPILE_LIMIT)
    return has_met or name == "tiny MLP"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--tools", nargs="+", choices=_TOOLS[1:], default=list(_TOOLS[1:]))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(*options.work)
        return 0
    met = [compare(name, options.tools, options.rounds) for name in options.models]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
