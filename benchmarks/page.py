"""How fast the page is, in Chromium against a real `tensorboard`. Usage: python -m benchmarks.page

Times of opening count from the start of the plugin's frame, so they leave out TensorBoard's own start.
"""

from __future__ import annotations

import argparse
import gzip
import random
import statistics
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Frame, expect, sync_playwright

from tests.browser.conftest import find_chromium
from tests.browser.debugger_tab import GUTTER_PX, DebuggerTab
from tests.support import forks
from tests.support.dumps import file_of, payloads, rewrite
from tests.support.tensorboard_process import WITHOUT_TENSORFLOW, TensorBoard

from .dumps import QUIET, dump

_STATIC = Path(__file__).parents[1] / "tensorboard_plugin_tfdbg" / "static"
_FIRST_LOAD = ("index.js", "libraries.js")
_VIEWS = ("Events", "Graph", "Health", "Tensor", "Alerts")
_CLICKS = 40
_TOWER_OPS = 10
_ONE_TOWER = f"""
import sys, tensorflow as tf
tf.debugging.experimental.enable_dump_debug_info(sys.argv[1], "FULL_HEALTH", -1)

@tf.function
def step(x):
    hidden = tf.math.log(x)
    with tf.name_scope("tower_00000"):
        for _ in range({_TOWER_OPS // 2}):
            hidden = -hidden + x
    return hidden

for x in (1.0, 0.0):
    step(tf.constant([x]))
"""


class Figures:
    def __init__(self) -> None:
        self.missed = False

    def note(self, what: str, value: float, unit: str, most: float | None = None) -> None:
        is_over = most is not None and value > most
        self.missed |= is_over
        print(f"{what:58}{value:8.1f} {unit:3}" + (f"  target {most:g}" if most else "") + "  MISSED" * is_over)


def percentile_95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def large_graph(ops: int) -> Path:
    """TensorFlow takes many minutes to dump such a graph, so the records of one real tower are repeated."""
    path = Path(__file__).with_name("data") / f"graph-{ops}"
    if not path.exists():
        unfinished = path.with_suffix(".unfinished")
        unfinished.mkdir(parents=True)
        (unfinished / "towers.py").write_text(_ONE_TOWER)
        subprocess.run([sys.executable, unfinished / "towers.py", unfinished], env=QUIET, check=True)
        names = [b"tower_%05d" % tower for tower in range(ops // _TOWER_OPS)]
        for file in (file_of(unfinished, kind) for kind in ("graphs", "graph_execution_traces")):
            copies = ((record, names if names[0] in record else names[:1]) for record in payloads(file))
            rewrite(file, [record.replace(names[0], name) for record, some in copies for name in some])
        unfinished.rename(path)
    return path


def open_page(browser: Browser, server: TensorBoard) -> tuple[DebuggerTab, Frame, dict[str, float]]:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(path=Path(__file__).with_name("page.js"))
    page.goto(f"{server.url}#tfdbg")
    tab = DebuggerTab(page)
    shown = tab.frame.locator("body").evaluate("() => probe.shown()")
    expect(tab.source_line).to_be_visible()
    return tab, page.frames[-1], shown


def time_clicks(tab: DebuggerTab, frame: Frame, view: str) -> list[float]:
    """Each selects an event anywhere in the run, so nothing that the panes had is of use."""
    tab.show(view)
    frame.evaluate("probe.settled()")
    box, places, times = tab.timeline.bounding_box(), random.Random(view), []
    for _ in range(_CLICKS):
        frame.evaluate("probe.timeNextClick()")
        x = places.uniform(box["x"] + GUTTER_PX, box["x"] + box["width"] - 20)
        tab.page.mouse.click(x, box["y"] + places.uniform(68, 96))
        times.append(frame.evaluate("probe.click"))
        tab.page.wait_for_timeout(300)  # As a person would, and so that two clicks are no double click.
    return times


def measure_run(browser: Browser, logdir: Path, figures: Figures) -> None:
    indexer = TensorBoard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
    (run,) = indexer.wait_until_read()["runs"]
    indexer.stop()
    print(f"{run['traces']:,} traces, {run['alerts']:,} alerts")
    server = TensorBoard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
    try:
        for situation in ("a new server, index on disk", "a server that has it open"):
            tab, frame, shown = open_page(browser, server)
            figures.note(f"Verdict on screen, {situation}", shown["verdict"], "ms", 1000)
            figures.note("  and the timeline", shown["timeline"], "ms")
            if "new" in situation:
                tab.page.close()
        devtools, heaps = tab.page.context.new_cdp_session(tab.page), []
        for view in _VIEWS:
            figures.note(
                f"Click to all panes drawn, {view}, p95", percentile_95(time_clicks(tab, frame, view)), "ms", 100
            )
            heaps.append(devtools.send("Runtime.getHeapUsage")["usedSize"])
        zoom, pan = [(0.7, 0, -40)] * 110, [(0.5, 60, 0)] * 60
        frames = frame.evaluate(
            "wheels => probe.timeFrames(wheels)", [*zoom[:30], *pan, *zoom, *pan, *[(0.3, 0, 40)] * 110]
        )
        figures.note("Script in a frame of panning or zooming, p95", percentile_95(frames), "ms", 16)
        heaps.append(devtools.send("Runtime.getHeapUsage")["usedSize"])
        figures.note("Largest heap, with TensorBoard's own", max(heaps) / 1e6, "MB", 150)
        tab.show("Events")
        tab.events.press("End")
        expect(tab.selected_row).to_have_attribute("aria-posinset", str(run["traces"] + run["executions"]))
        expect(tab.selected_row).to_be_in_viewport()
        tab.page.close()
    finally:
        server.stop()


def measure_graph(browser: Browser, ops: int, figures: Figures) -> None:
    server = TensorBoard("--logdir", large_graph(ops), command=WITHOUT_TENSORFLOW)
    try:
        server.wait_until_read()
        tab, frame, _ = open_page(browser, server)
        figures.note(
            f"Click to all panes drawn, Graph of {ops:,} ops, p95",
            percentile_95(time_clicks(tab, frame, "Graph")),
            "ms",
        )
    finally:
        server.stop()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", default="healthy", choices=("healthy", "masked", "dead"))
    parser.add_argument("--traces", type=int, default=5_000_000, help="0 leaves the long run out")
    parser.add_argument("--ops", type=int, default=50_000, help="0 leaves the large graph out")
    options, figures = parser.parse_args(), Figures()
    size = sum(len(gzip.compress((_STATIC / name).read_bytes())) for name in _FIRST_LOAD)
    figures.note("First load, gzipped", size / 1000, "kB", 150)
    expect.set_options(timeout=60_000)
    with forks.servers(), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        if options.traces:
            measure_run(browser, dump(options.kind, options.traces), figures)
        if options.ops:
            measure_graph(browser, options.ops, figures)
    return int(figures.missed)


if __name__ == "__main__":
    sys.exit(main())
