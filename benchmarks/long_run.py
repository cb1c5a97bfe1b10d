"""Disk and memory over a long recorded run. Usage: python -m benchmarks.long_run [--model NAME] [--steps N]"""

from __future__ import annotations

import argparse
import gc
import os
import sys
import tempfile
from pathlib import Path

from .dumps import QUIET

_MAX_MEGABYTES = 50
_MAX_MEMORY_GROWTH = 1.05


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="MLP")
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--eager", action="store_true")
    options = parser.parse_args()
    os.environ.update(QUIET)
    import tensorboard_plugin_tfdbg as tfdbg

    from .models import training_step

    memory = []
    with tempfile.TemporaryDirectory() as folder:
        with tfdbg.record(folder):
            step = training_step(options.model, eager=options.eager)
            for _ in range(10):
                for _ in range(options.steps // 10):
                    step()
                memory.append(resident_megabytes())
        megabytes = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
        (run,) = tfdbg.open_logdir(folder).values()
        print(f"{options.model}, {options.steps:,} steps: {megabytes:.1f} MB on disk, {run.diagnose().verdict}")
    print("Resident MB after each tenth:", " ".join(f"{amount:.0f}" for amount in memory))
    return int(megabytes > _MAX_MEGABYTES or memory[-1] > _MAX_MEMORY_GROWTH * memory[1])


if __name__ == "__main__":
    sys.exit(main())
