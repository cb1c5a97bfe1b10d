"""Retakes the pictures in docs/images, from runs that it records.

Needs TensorFlow, Playwright and Chromium. Set TFDBG_CHROMIUM if Chromium is not on the PATH.
With `--all FOLDER` it writes every view there instead, whole, in both themes and at three widths.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, expect, sync_playwright

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parents[1]))

from tests.browser.conftest import find_chromium
from tests.browser.debugger_tab import DebuggerTab
from tests.docs.pages import TUTORIAL, code_blocks
from tests.support import forks
from tests.support.health_programs import IN_FLOAT32, IN_MIXED_PRECISION
from tests.support.tensorboard_process import WITHOUT_TENSORFLOW, TensorBoard

TFDBG = Path(sysconfig.get_path("scripts"), "tfdbg")
DIVERGING = """\
import keras
import numpy as np

keras.utils.set_random_seed(0)
x = np.random.default_rng(0).normal(size=(256, 8)).astype("float32")
y = x.sum(axis=1, keepdims=True)

model = keras.Sequential([keras.Input((8,))], name="net")
model.add(keras.layers.Dense(16, "tanh", name="encoder", trainable=False))
model.add(keras.layers.Dense(1, name="head"))
warm_up = keras.optimizers.schedules.PolynomialDecay(0.01, 120, 2.0)
model.compile(keras.optimizers.SGD(warm_up), "mse")
model.fit(x, y, batch_size=256, epochs=110, verbose=0)
"""
DYING = """\
import keras
import numpy as np

keras.utils.set_random_seed(0)
x = np.random.default_rng(0).normal(size=(1024, 16)).astype("float32")
y = (np.sin(x[:, 0]) + x[:, 1] * x[:, 2] > 0).astype("int32")

model = keras.Sequential([keras.Input((16,))])
model.add(keras.layers.Dense(32, "relu", name="hidden_1"))
model.add(keras.layers.Dense(32, "relu", name="hidden_2"))
model.add(keras.layers.Dense(32, "relu", name="hidden_3"))
model.add(keras.layers.Dense(32, "relu", name="hidden_4"))
model.add(keras.layers.Dense(2, name="head"))
rate = keras.optimizers.schedules.PolynomialDecay(0.001, 160, 0.5, power=0.3)
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile(keras.optimizers.Adam(rate), loss)
model.fit(x, y, batch_size=64, epochs=16, verbose=0)
"""


class Picture(NamedTuple):
    run: str
    view: str
    part: str | None = "tfdbg-view-tabs"  # None for the whole window.
    prepare: Callable[[DebuggerTab], object] = lambda tab: None


def zoom_to_ops(tab: DebuggerTab) -> None:
    tab.frame.get_by_role("button", name="Show the selected step").click()
    tab.zoom()
    for _ in range(3):
        tab.frame.get_by_role("button", name="Zoom in", exact=True).click()


def pick_line(tab: DebuggerTab) -> None:
    tab.source.get_by_text("reduce_mean").click()
    expect(tab.stack.get_by_role("list", name="Ops of the line")).to_be_visible()


PICTURES = {
    "overview": Picture("train", "path", None),
    "timeline": Picture("train", "path", "tfdbg-timeline-pane", zoom_to_ops),
    "events": Picture("train", "events&p.tfdbg.bad=1"),
    "graph": Picture("train", "graph"),
    "history": Picture("diverging", "health"),
    "health": Picture("dying", "health", None),
    "compare": Picture("mixed", "health&p.tfdbg.against=float32", None),
    "tensor": Picture("guarded", "tensor"),
    "alerts": Picture("train", "alerts"),
    "source": Picture("train", "path", ".code", pick_line),
    "tutorial-page": Picture("first", "path", None),
    "tutorial-graph": Picture("first", "graph"),
}


def record_runs(logdir: Path) -> None:
    subprocess.run([TFDBG, "demo", "--logdir", logdir, "--no-serve"], check=True)
    demo = (logdir / "train.py").read_text().replace("tfdbg.record(sys.argv[1])\n", "")
    siamese = next(text for language, text in code_blocks(TUTORIAL) if language == "python")
    for name, script, source, options in (
        ("diverging", logdir / "diverging.py", DIVERGING, []),
        ("dying", logdir / "dying.py", DYING, []),
        ("float32", logdir / "normalized.py", IN_FLOAT32, []),
        ("mixed", logdir / "normalized.py", IN_MIXED_PRECISION, []),
        ("guarded", logdir / "guarded.py", demo, ["--guard"]),
        ("first", logdir / "siamese" / "train.py", siamese, []),
    ):
        script.parent.mkdir(exist_ok=True)
        script.write_text(source)
        # Its status tells of the fault, which is meant.
        subprocess.run([TFDBG, "run", *options, "--logdir", logdir / name, script], check=False)


@contextlib.contextmanager
def opened(browser: Browser, url: str, picture: Picture, size: tuple[int, int], theme: str) -> Iterator[DebuggerTab]:
    page = browser.new_page(viewport={"width": size[0], "height": size[1]}, color_scheme=theme)
    page.goto(f"{url}#tfdbg&p.tfdbg.run={picture.run}&p.tfdbg.view={picture.view}")
    tab = DebuggerTab(page)
    expect(tab.source_line).to_be_visible()
    expect(tab.frame.get_by_title("This run is still being written")).to_be_hidden()
    picture.prepare(tab)
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)  # For the parts that are loaded on demand.
    expect(tab.frame.locator("[aria-busy=true]")).to_have_count(0)
    yield tab
    page.close()


def take_pictures(url: str, everything_to: Path | None) -> None:
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        if everything_to:
            sizes = (1024, 768), (1440, 900), (2560, 1440)
            for (name, picture), size, theme in itertools.product(PICTURES.items(), sizes, ("light", "dark")):
                with opened(browser, url, picture, size, theme) as tab:
                    tab.page.screenshot(path=everything_to / f"{name}-{size[0]}-{theme}.png")
            return
        for name, picture in PICTURES.items():
            with opened(browser, url, picture, (1360, 900), "light") as tab:
                subject = tab.frame.locator(picture.part) if picture.part else tab.page
                subject.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    everything_to = parser.parse_args().all
    # The pictures show this path, so it has no random part.
    logdir = Path(tempfile.gettempdir(), "tfdbg-demo")
    if logdir.exists():
        raise SystemExit(f"{logdir} is in the way. Move it, or set TMPDIR.")
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, logdir, ignore_errors=True)
        record_runs(logdir)
        cleanup.enter_context(forks.servers())
        server = TensorBoard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
        cleanup.callback(server.stop)
        server.wait_until_read()
        take_pictures(server.url, everything_to)


if __name__ == "__main__":
    main()
