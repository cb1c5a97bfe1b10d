"""Very large runs, and very many. Usage: python -m benchmarks.scale {traces,executions,server,runs} [--count N]

`traces` and `executions` time whole `tfdbg diagnose` processes, at a tenth of the count and at the count, first with an
empty cache and then again. `server` opens the traces in a real `tensorboard`, twice. `runs` lists many runs in one.
"""

from __future__ import annotations

import argparse
import compileall
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tensorboard_plugin_tfdbg
from tests.support.tensorboard_process import UNFORKED, TensorBoard, wait_until

from .dumps import dump
from .make_dump import KINDS
from .reading import measure

_MAX_MEGABYTES, _MIN_SPEED_UP, _MAX_GROWTH, _MAX_LISTING_SECONDS = 600, 10, 12, 2


def opening(kind: str, count: int) -> bool:
    first_seconds = []
    for size in (count // 10, count):
        command = sys.executable, "-m", "tensorboard_plugin_tfdbg", "diagnose", dump(kind, size), "--json"
        with tempfile.TemporaryDirectory() as cache:
            first, second = (measure(*command, expected_status=1, cache=cache) for _ in range(2))
            cached = sum(path.stat().st_size for path in Path(cache).glob("*/*/*"))
        if first.output != second.output:
            sys.exit("The second open gave another diagnosis")
        finding, speed_up = json.loads(first.output)["runs"][0]["findings"][0], first.seconds / second.seconds
        print(
            f"{kind}, {size:,}: first {first.seconds:.1f} s ({first.cpu_seconds:.1f} s of CPU), "
            f"{first.megabytes:.0f} MB; second {second.seconds:.2f} s, {second.megabytes:.0f} MB, {speed_up:.0f} times "
            f"as fast; cache {cached / 1e6:.0f} MB; {finding['op_type']} in step {finding['step']:,}"
        )
        first_seconds.append(first.seconds)
    growth = first_seconds[1] / first_seconds[0]
    print(f"{kind}: ten times the events took {growth:.1f} times as long", flush=True)
    return first.megabytes < _MAX_MEGABYTES and speed_up >= _MIN_SPEED_UP and growth <= _MAX_GROWTH


def _seconds_until(check: Callable[[], object]) -> float:
    began = time.perf_counter()
    wait_until(check, 3600)
    return time.perf_counter() - began


def _peak_megabytes(server: TensorBoard) -> float:
    """It needs Linux."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1e3


def _is_ready(server: TensorBoard, run: str) -> bool:
    return server.get("diagnosis", run=run)["run"]["state"] == "ready"


def serving(kind: str, count: int) -> bool:
    logdir, seconds, megabytes = dump(kind, count), [], []
    for which in ("first", "second"):
        server = TensorBoard("--logdir", logdir, command=UNFORKED)
        try:
            seconds.append(_seconds_until(lambda server=server: _is_ready(server, ".")))
            at_verdict, ref = (
                _peak_megabytes(server),
                server.get("diagnosis", run=".")["diagnosis"]["findings"][0]["ref"],
            )
            for route in ("tracks", "rows", "history", "alerts"):
                server.get(f"views/{route}", run=".", ref=ref, bucket=1 << count.bit_length() - 10, bad=1)
            megabytes.append(_peak_megabytes(server))
        finally:
            server.stop()
        print(
            f"{kind}, {count:,}, {which} open: verdict after {seconds[-1]:.2f} s, in {at_verdict:.0f} MB; "
            f"{megabytes[-1]:.0f} MB once the views have been opened",
            flush=True,
        )
    return max(megabytes) < _MAX_MEGABYTES and seconds[0] / seconds[1] >= _MIN_SPEED_UP


def listing(count: int) -> bool:
    """Each run is a copy of one with 40,000 traces, made of hard links."""
    original = dump("healthy", 40_000)
    with tempfile.TemporaryDirectory(dir=original.parent) as logdir:
        for number in range(count):
            Path(logdir, f"run{number:04}").mkdir()
            for path in original.iterdir():
                os.link(path, Path(logdir, f"run{number:04}", path.name))
        server = TensorBoard("--logdir", logdir, command=UNFORKED)
        try:
            listed = _seconds_until(lambda: len(server.get("overview")["runs"]) == count)
            viewed = _seconds_until(lambda: _is_ready(server, "run0001"))
            ahead = sum(run["state"] == "ready" for run in server.get("overview")["runs"]) - 1
            began = time.perf_counter()
            while any(run["state"] == "reading" for run in server.get("overview")["runs"]):
                time.sleep(1)  # As the page does.
            rest, megabytes = time.perf_counter() - began, _peak_megabytes(server)
            back = _seconds_until(lambda: server.get("events", run=f"run{count // 2:04}", kind="trace")["total"])
        finally:
            server.stop()
    print(f"{count} runs listed in {listed:.2f} s. The viewed one was ready {viewed:.2f} s later, with {ahead} others.")
    print(f"All were read {rest:.0f} s later, in {megabytes:.0f} MB. Going back to one took {back:.2f} s.")
    return listed < _MAX_LISTING_SECONDS and ahead < count / 50


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["traces", "executions", "server", "runs"])
    parser.add_argument("--count", type=int)
    parser.add_argument("--kind", choices=KINDS, action="append", help="of traces; by default, all")
    options = parser.parse_args()
    compileall.compile_dir(Path(tensorboard_plugin_tfdbg.__file__).parent, quiet=1)  # As pip does.
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        if options.part == "runs":
            return int(not listing(options.count or 500))
        if options.part == "executions":
            return int(not opening("eager", options.count or 1_000_000))
        trial = opening if options.part == "traces" else serving
        return [trial(kind, options.count or 10_000_000) for kind in options.kind or KINDS].count(False)


if __name__ == "__main__":
    sys.exit(main())
