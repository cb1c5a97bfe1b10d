"""`tfdbg diagnose` on a job of 64 workers, beside TensorFlow's reader. Usage: python -m benchmarks.workers

Two of the workers are real, and the rest are replicated from one of them; see make_job.py. TensorFlow's reader takes
one worker's folder at a time and names no origin. Each figure is that of a whole new process, and times are the
processor's.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from .make_job import STEPS_AFTER_FAULT
from .reading import measure

_PEER = """
import pathlib, sys
from tensorflow.python.debug.lib import debug_events_monitors, debug_events_reader

traces = 0
for folder in pathlib.Path(sys.argv[1]).iterdir():
    with debug_events_reader.DebugDataReader(str(folder)) as reader:
        monitor = debug_events_monitors.InfNanMonitor(reader, limit=1000)  # As Debugger V2 sets it.
        reader.update()
        traces += reader.num_graph_execution_traces()
print(traces)
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=64)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true", help="leave out TensorFlow's reader, which takes minutes")
    options = parser.parse_args()
    job = Path(__file__).with_name("data") / f"job-{options.workers}-{options.steps}"
    if not job.exists():
        size = ["--workers", str(options.workers), "--steps", str(options.steps)]
        subprocess.run([sys.executable, "-m", "benchmarks.make_job", job, *size], check=True)

    command = Path(sys.executable).with_name("tfdbg"), "diagnose", job, "--json"
    firsts, seconds = [], []
    for _ in range(options.repeats):
        with tempfile.TemporaryDirectory() as cache:
            firsts.append(measure(*command, expected_status=1, cache=cache))
            seconds.append(measure(*command, expected_status=1, cache=cache))
    first, second = (statistics.median(one.cpu_seconds for one in opens) for opens in (firsts, seconds))
    (run,) = json.loads(firsts[0].output)["runs"]
    (finding,) = [finding for finding in run["findings"] if finding["harmful"]]
    print(f"tfdbg: {first:.1f} s, {max(one.megabytes for one in firsts):.0f} MB; a second open takes {second:.1f} s")
    print(f"Step {finding['step']}: {finding['explanation']} {finding['consequence']}")
    if not options.no_peer:
        peer = measure(sys.executable, "-c", _PEER, job, expected_status=0)
        print(f"TensorFlow: {peer.cpu_seconds:.1f} s, {peer.megabytes:.0f} MB, {int(peer.output):,} traces")
        print(f"{peer.cpu_seconds / first:.1f} times as fast")
    expected = "worker 1", "Log", options.steps - 1 - STEPS_AFTER_FAULT
    return int((finding["worker"], finding["op_type"], finding["step"]) != expected or bool(run["notes"]))


if __name__ == "__main__":
    sys.exit(main())
