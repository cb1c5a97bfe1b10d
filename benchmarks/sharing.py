"""The sizes of a pack and a report beside their dump's. Usage: python -m benchmarks.sharing

Each time is that of a whole new process with an empty cache, beside that of `tfdbg diagnose`.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path

from .dumps import QUIET, dump
from .make_dump import KINDS
from .reading import Measurement, measure

_MAX_BYTES = 3_000_000


def _tfdbg(*arguments: str | Path, status: int) -> Measurement:
    with tempfile.TemporaryDirectory() as QUIET["XDG_CACHE_HOME"]:
        return measure(sys.executable, "-m", "tensorboard_plugin_tfdbg", *arguments, expected_status=status)


def _findings(diagnosed: Measurement) -> object:
    """Without their refs, which count the events that are there."""
    return json.loads(diagnosed.output, object_hook=lambda fields: {**fields, "ref": None})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=1_000_000)
    options = parser.parse_args()
    passed = True
    for kind in KINDS:
        logdir = dump(kind, options.traces)
        diagnosed = _tfdbg("diagnose", logdir, "--json", status=1)
        size = sum(file.stat().st_size for file in logdir.iterdir())
        print(f"{kind}: {size / 1e6:.0f} MB, diagnosed in {diagnosed.seconds:.1f} s")
        with tempfile.TemporaryDirectory() as folder:
            outputs = {"pack": Path(folder, "run.zip"), "report": Path(folder, "report.html")}
            for command, output in outputs.items():
                written = _tfdbg(command, logdir, "-o", output, status=0)
                passed &= output.stat().st_size < _MAX_BYTES
                print(
                    f"  {command}: {output.stat().st_size / 1e6:.2f} MB, in {written.seconds:.1f} s "
                    f"({written.seconds / diagnosed.seconds:.1f} times as long) and {written.megabytes:.0f} MB"
                )
            opened = _tfdbg("diagnose", outputs["pack"], "--json", status=1)
        is_same = _findings(opened) == _findings(diagnosed)
        print(f"  the pack opens in {opened.seconds:.1f} s, with {'the same' if is_same else 'OTHER'} findings")
        passed &= is_same
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
