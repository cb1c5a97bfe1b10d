"""How fast the health view is for a deep model and a long run. Usage: python -m benchmarks.health"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from tensorboard_plugin_tfdbg.formats import side_file
from tensorboard_plugin_tfdbg.formats.training_records import Signal, Training
from tests.browser.conftest import find_chromium
from tests.browser.debugger_tab import DebuggerTab
from tests.support import forks
from tests.support.dumps import file_of, payloads, read, rewrite
from tests.support.tensorboard_process import WITHOUT_TENSORFLOW, TensorBoard

from .dumps import QUIET
from .page import Figures, percentile_95

_ROWS, _CLICKS = 256, 40
_ONE_LAYER = """
import sys, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg
tfdbg.record(sys.argv[1])

@tf.function
def step(x):
    return tf.nn.relu(x @ x)

for _ in range(3):
    step(tf.ones((2, 2)))
"""


def deep_run(folder: Path, layers: int, steps: int) -> None:
    """It would take weeks to train, so a record of that size is added to a small real run."""
    (folder / "train.py").write_text(_ONE_LAYER)
    subprocess.run([sys.executable, folder / "train.py", folder], env=QUIET, check=True)
    recording = read(folder)
    op = next(op for op in recording.graphs.ops if op.type == "Relu")
    place = "float32", recording.stacks.encoded_since(op.stack)[0], op.graph.id, op.name
    weights = [(measure, name) for measure in ("gradient", "weight", "update") for name in ("kernel", "bias")]
    kinds = [("activation", "Relu"), ("dead", "Relu"), *weights]
    signals = [Signal("loss", "", "Mean", *place)]
    signals += (Signal(measure, f"dense_{layer}", name, *place) for layer in range(layers) for measure, name in kinds)
    depth, age = np.linspace(0, 6, len(signals)), np.linspace(0, 1, _ROWS)[:, None]
    values = 10 ** (-depth - age - np.random.default_rng(0).random((_ROWS, len(signals))) / 4)
    edges = np.linspace(0, steps, _ROWS + 1, dtype=int)
    record = Training(
        time=time.time(),
        number=0,
        signals=signals,
        first_steps=edges[:-1].tolist(),
        last_steps=(edges[1:] - 1).tolist(),
        counts=np.diff(edges).tolist(),
        values=zlib.compress(values.astype("<f4").tobytes()),
        bad_steps=zlib.compress(bytes(4 * values.size)),
    )
    *before, end = payloads(annotations := file_of(folder, side_file.KIND))
    rewrite(annotations, [*before, side_file.encode(record), end])
    file_of(folder, "sizes").unlink()


def measure(server: TensorBoard, figures: Figures) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page(
            viewport={"width": 1440, "height": 900}
        )
        page.add_init_script(path=Path(__file__).with_name("page.js"))
        sizes: list[int] = []
        page.on("response", lambda reply: "views/health" in reply.url and sizes.append(len(reply.body())))
        page.goto(f"{server.url}#tfdbg")
        tab = DebuggerTab(page)
        tab.layers.get_by_role("row").first.wait_for()
        frame, places = page.frames[-1], random.Random(0)
        figures.note("Heatmap on screen, from the start of the frame", frame.evaluate("probe.settled()"), "ms", 1000)

        def time_click(x: float, y: float) -> float:
            frame.evaluate("probe.timeNextClick()")
            page.mouse.click(x, y)
            spent: float = frame.evaluate("probe.click")
            page.wait_for_timeout(300)
            return spent

        for what, target in (("A cell", "canvas"), ("Far layers, by the overview", "tfdbg-layer-overview")):
            box = tab.view.locator(f"tfdbg-layer-heatmap {target}").first.bounding_box()
            shares = ((places.uniform(0.1, 0.9), places.uniform(0.1, 0.9)) for _ in range(_CLICKS))
            times = [time_click(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in shares]
            figures.note(f"{what}: click to drawn, p95", percentile_95(times), "ms", 250)
        boxes = [tab.view.get_by_role("radio").nth(number % 4).bounding_box() for number in range(1, _CLICKS + 1)]
        times = [time_click(box["x"] + 9, box["y"] + 9) for box in boxes]
        figures.note("Another measure: click to drawn, p95", percentile_95(times), "ms", 250)
        figures.note("Largest reply", max(sizes) / 1000, "kB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=1000)
    parser.add_argument("--steps", type=int, default=1_000_000)
    options, figures = parser.parse_args(), Figures()
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, forks.servers():
        deep_run(Path(folder), options.layers, options.steps)
        server = TensorBoard("--logdir", folder, command=WITHOUT_TENSORFLOW)
        try:
            server.wait_until_read()
            measure(server, figures)
        finally:
            server.stop()
    return int(figures.missed)


if __name__ == "__main__":
    sys.exit(main())
