"""What recording and guarding cost a step in PyTorch, beside anomaly mode. Usage: python -m benchmarks.pytorch_steps

Each tool has a process of its own, which runs the same plain loop, and they take turns. With --long, a small model
takes 20,000 recorded steps instead, to show that memory and the dump stay flat. Run it on an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

_LIMITS = {"record": 1.5, "guard": 1.05}
_TOOLS = ("plain", "record", "guard", "anomaly mode")
_STEPS_A_TURN, _LONG_STEPS, _MOST_GROWTH, _LARGEST_DUMP = 5, 20_000, 1.05, 50e6


def transformer() -> tuple[Any, Any]:
    import torch
    from torch import nn

    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True), 2)
    model = nn.Sequential(nn.Embedding(1000, 256), encoder, nn.Flatten(), nn.Linear(64 * 256, 10))
    return model, torch.randint(1000, (32, 64))


def resnet18() -> tuple[Any, Any]:
    import torch
    from torch import nn

    def convolution(inputs: int, outputs: int, size: int, stride: int) -> Any:
        return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))

    class Block(nn.Module):
        def __init__(self, inputs: int, outputs: int) -> None:
            super().__init__()
            stride = outputs // inputs
            self.first, self.second = convolution(inputs, outputs, 3, stride), convolution(outputs, outputs, 3, 1)
            self.shortcut = convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

        def forward(self, x: Any) -> Any:
            return (self.second(self.first(x).relu_()) + self.shortcut(x)).relu_()

    widths = (64, 64, 64, 128, 128, 256, 256, 512, 512)
    stem = convolution(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 10)
    return nn.Sequential(*stem, *map(Block, widths, widths[1:]), *head), torch.randn(16, 3, 96, 96)


def tiny_mlp() -> tuple[Any, Any]:
    """Its step is nearly all fixed costs, so it shows what each op adds."""
    import torch
    from torch import nn

    return nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10)), torch.randn(32, 64)


MODELS: dict[str, Callable[[], tuple[Any, Any]]] = {
    "transformer": transformer,
    "ResNet-18": resnet18,
    "tiny MLP": tiny_mlp,
}


def work(name: str, tool: str) -> None:
    """For each line of its input it takes so many steps, and answers with the CPU seconds of one."""
    import torch

    torch.manual_seed(0)
    torch.autograd.set_detect_anomaly(tool == "anomaly mode")
    model, inputs = MODELS[name]()
    optimizer, labels = torch.optim.Adam(model.parameters(), 1e-4), torch.arange(len(inputs)) % 10
    for steps in map(int, sys.stdin):
        began = time.process_time()
        for _ in range(steps):
            loss = torch.nn.functional.cross_entropy(model(inputs), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print((time.process_time() - began) / steps, flush=True)


def _start(stack: contextlib.ExitStack, name: str, tool: str, logdir: str) -> subprocess.Popen[str]:
    under = ["-m", "tensorboard_plugin_tfdbg", "run", "--logdir", logdir, *["--guard"] * (tool == "guard")]
    command = [sys.executable, *under * (tool in _LIMITS), "-m", __spec__.name, "--work", name, tool]
    return stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))


def _turn(worker: subprocess.Popen[str], steps: int) -> float:
    assert worker.stdin and worker.stdout
    print(steps, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def compare(name: str, tools: list[str], rounds: int) -> bool:
    """True if it met its targets."""
    steps = _STEPS_A_TURN * (40 if name == "tiny MLP" else 1)
    with tempfile.TemporaryDirectory() as logdir, contextlib.ExitStack() as stack:
        workers = {tool: _start(stack, name, tool, f"{logdir}/{tool}") for tool in ("plain", *tools)}
        _, *turns = ({tool: _turn(one, steps) for tool, one in workers.items()} for _ in range(rounds + 1))
    ratios = {tool: statistics.median(turn[tool] / turn["plain"] for turn in turns) for tool in tools}
    plain = 1000 * statistics.median(turn["plain"] for turn in turns)
    print(f"{name}: {plain:.1f} ms a step;", ", ".join(f"{tool} {ratio:.3f}" for tool, ratio in ratios.items()))
    return name == "tiny MLP" or all(ratio <= _LIMITS.get(tool, ratio) for tool, ratio in ratios.items())


def stays_flat(tool: str) -> bool:
    with tempfile.TemporaryDirectory() as logdir:
        with contextlib.ExitStack() as stack:
            worker, resident = _start(stack, "tiny MLP", tool, logdir), []
            for _ in range(10):
                _turn(worker, _LONG_STEPS // 10)
                resident.append(psutil.Process(worker.pid).memory_info().rss)
        size = sum(path.stat().st_size for path in Path(logdir).rglob("tfdbg_events.*"))
    print(f"{tool}: {size / 1e6:.1f} MB on disk; resident {min(resident) / 1e6:.0f} to {max(resident) / 1e6:.0f} MB")
    return resident[-1] <= _MOST_GROWTH * resident[0] and size <= _LARGEST_DUMP


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--tools", nargs="+", choices=_TOOLS[1:], default=list(_TOOLS[1:]))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(*options.work)
        return 0
    if options.long:
        met = [stays_flat(tool) for tool in options.tools if tool in _LIMITS]
    else:
        met = [compare(name, options.tools, options.rounds) for name in options.models]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
