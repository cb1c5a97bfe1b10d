"""The benchmarks' dumps, made on first use and kept in benchmarks/data."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

QUIET = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}


def dump(kind: str, traces: int) -> Path:
    path = Path(__file__).with_name("data") / f"{kind}-{traces}"
    if not path.exists():
        command = [sys.executable, "-m", "benchmarks.make_dump", kind, path, "--traces", str(traces)]
        subprocess.run(command, env=QUIET, check=True)
    return path
