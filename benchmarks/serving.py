"""How long the page's requests take, through a real `tensorboard`. Usage: python -m benchmarks.serving

Where Debugger V2 has a route for the same job, it is timed too, in the same server once it has loaded.
"""

from __future__ import annotations

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable

from tests.support.tensorboard_process import TensorBoard, wait_until

from .dumps import dump

_MAX_MILLISECONDS = 50
_REQUESTS = 200
_ROWS, _BUCKETS = 100, 500


def percentile_95(server: TensorBoard, path: str, parameters: Callable[[], dict[str, object]]) -> float:
    milliseconds = []
    for _ in range(_REQUESTS):
        chosen, began = parameters(), time.perf_counter()
        status, body = server.fetch(f"data/plugin/{path}", **chosen)
        milliseconds.append(1000 * (time.perf_counter() - began))
        if status != 200:
            sys.exit(f"{path} answered {status}: {body!r}")
    return statistics.quantiles(milliseconds, n=20)[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=1_000_000)
    server = TensorBoard("--logdir", dump("dead", parser.parse_args().traces))
    try:
        return compare(server)
    finally:
        server.stop()


def compare(server: TensorBoard) -> int:
    (run,) = server.wait_until_read()["runs"]
    pick, files = random.Random(0).randrange, len(server.get("source_files/list", run="."))
    total, script = run["traces"] + run["executions"], server.get("views/files", run=".")["files"][0]["index"]
    last_step = server.get("views/step", run=".", step=total)["step"]

    def rows(count: int = total) -> dict[str, object]:
        begin = pick(count - _ROWS)
        return {"begin": begin, "end": begin + _ROWS}

    def trace(**more: object) -> Callable[[], dict[str, object]]:
        return lambda: {"ref": f"t{pick(run['traces'])}", **more}

    def zoom() -> dict[str, object]:
        bucket = 1 << pick((total // _BUCKETS).bit_length())
        begin = pick(total - bucket * _BUCKETS + 1)
        return {"bucket": bucket, "begin": begin, "end": begin + bucket * _BUCKETS}

    jobs: dict[str, tuple[str, Callable[[], dict[str, object]], str | None]] = {
        "overview": ("overview", dict, "runs"),
        "diagnosis": ("diagnosis", dict, None),
        "timeline at any zoom": ("views/tracks", zoom, None),
        "a click on the timeline": ("views/pick", rows, None),
        "go to a step": ("views/step", lambda: {"step": pick(last_step)}, None),
        "100 events": ("views/rows", lambda: rows(run["traces"]), "graph_execution/data"),
        "100 filtered events": ("views/rows", lambda: {"bad": 1, **rows(run["alerts"])}, None),
        "events around one": ("views/row_of", trace(reach=10), None),
        "one trace in full": ("event", trace(), None),
        "one execution in full": ("event", lambda: {"ref": f"e{pick(run['executions'])}"}, None),
        "table of alerts": ("views/alerts", lambda: {"begin": 0, "end": _ROWS}, None),
        "graph around an op": ("views/neighbourhood", trace(finding=0), None),
        "its jumps": ("views/jumps", trace(), None),
        "history of a tensor": ("views/history", trace(), None),
        "kept tensors": ("views/tensors", trace(), None),
        "source file": ("source_files/file", lambda: {"index": pick(files)}, "source_files/file"),
        "its gutter": ("views/line_marks", trace(file=script), None),
    }
    ours = {
        job: percentile_95(server, f"tfdbg/{route}", lambda parameters=parameters: {"run": ".", **parameters()})
        for job, (route, parameters, _) in jobs.items()
    }
    peer = {"run": "__default_debugger_run__"}
    wait_until(
        lambda: server.get("execution/digests", "debugger-v2", end=0, **peer)["num_digests"] == run["executions"], 900
    )
    print(f"95th percentile of {_REQUESTS} requests, {run['traces']:,} traces, {run['alerts']:,} alerts")
    for job, (_, parameters, their_route) in jobs.items():
        line = f"{job:26}{ours[job]:6.1f} ms"
        if their_route:
            theirs = percentile_95(
                server, f"debugger-v2/{their_route}", lambda parameters=parameters: {**peer, **parameters()}
            )
            line += f"   Debugger V2 {theirs:6.1f} ms   ratio {ours[job] / theirs:.2f}"
        print(line)
    return int(max(ours.values()) > _MAX_MILLISECONDS)


if __name__ == "__main__":
    sys.exit(main())
