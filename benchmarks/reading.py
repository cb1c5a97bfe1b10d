"""`tfdbg diagnose` beside TensorFlow's reader and monitor. Usage: python -m benchmarks.reading

Each figure is that of a whole new process. Run it on an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import tensorboard_plugin_tfdbg

from .dumps import QUIET, dump
from .make_dump import KINDS

_PEER = """
import sys
from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader

reader = debug_events_reader.DebugDataReader(sys.argv[1])
monitor = debug_events_monitors.InfNanMonitor(reader, limit=1000)  # As Debugger V2 sets it.
reader.update()
print(reader.num_graph_execution_traces())
"""
_MIN_SPEED_UP, _MAX_MEMORY_SHARE, _MAX_SLOWDOWN = 25, 0.25, 2


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float


def measure(*command: str | Path, expected_status: int, cache: str | None = None) -> Measurement:
    """The cache is empty, unless one is given."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryDirectory() as empty:
        settings = {**QUIET, "XDG_CACHE_HOME": cache or empty}
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, env=settings)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        if process.returncode != expected_status:
            sys.exit(f"{command[:2]} exited with status {process.returncode}")
        output.seek(0)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Measurement(seconds, megabytes, output.read(), usage.ru_utime + usage.ru_stime)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    dumps = {kind: dump(kind, options.traces) for kind in KINDS}
    tfdbg = Path(sys.executable).with_name("tfdbg")
    compileall.compile_dir(Path(tensorboard_plugin_tfdbg.__file__).parent, quiet=1)  # As pip does, for both.

    peer = measure(sys.executable, "-c", _PEER, dumps["healthy"], expected_status=0)
    print(f"TensorFlow, healthy: {peer.seconds:.1f} s, {peer.megabytes:.0f} MB, {int(peer.output):,} traces")
    rounds = [
        {kind: measure(tfdbg, "diagnose", path, "--json", expected_status=1) for kind, path in dumps.items()}
        for _ in range(options.repeats)
    ]
    seconds = {kind: statistics.median(found[kind].seconds for found in rounds) for kind in KINDS}
    megabytes = {kind: max(found[kind].megabytes for found in rounds) for kind in KINDS}
    for kind in KINDS:
        finding = json.loads(rounds[0][kind].output)["runs"][0]["findings"][0]
        print(
            f"tfdbg, {kind}: {seconds[kind]:.2f} s ({seconds[kind] / seconds['healthy']:.2f} of healthy), "
            f"{megabytes[kind]:.0f} MB; {finding['op_type']} in step {finding['step']}"
        )
    speed_up, memory_share = peer.seconds / seconds["healthy"], megabytes["healthy"] / peer.megabytes
    print(f"{speed_up:.0f} times as fast, in {memory_share:.0%} of the memory")
    slowdown = max(seconds.values()) / seconds["healthy"]
    return int(speed_up < _MIN_SPEED_UP or memory_share > _MAX_MEMORY_SHARE or slowdown > _MAX_SLOWDOWN)


if __name__ == "__main__":
    sys.exit(main())
