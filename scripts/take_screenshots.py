"""Retakes docs/images/overview.png, the README's picture, from the run that `tfdbg demo` records.

Needs TensorFlow, Playwright and Chromium. Set TFDBG_CHROMIUM if Chromium is not on the PATH.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "overview.png"
TIMEOUT_MS = 60_000


def find_chromium() -> str | None:
    """None leaves the choice to Playwright."""
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return os.environ.get("TFDBG_CHROMIUM") or next(filter(None, on_path), None)


def record_demo(logdir: Path) -> None:
    tfdbg = Path(sysconfig.get_path("scripts"), "tfdbg")
    subprocess.run([tfdbg, "demo", "--logdir", logdir, "--no-serve"], check=True)


@contextlib.contextmanager
def tensorboard(logdir: Path) -> Iterator[str]:
    """Serves the logdir, and yields its URL."""
    command = [sys.executable, "-m", "tensorboard.main", "--logdir", str(logdir), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or ():
                if announced := re.match(r"TensorBoard \S+ at (\S+)", line):
                    yield announced[1]
                    return
            raise SystemExit("TensorBoard did not start.")
        finally:
            process.terminate()


def take_overview(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1360, "height": 860}, color_scheme="light")
        page.goto(url)
        frame = page.frame_locator("iframe[src*='name=tfdbg']")
        expect(frame.locator("tfdbg-run-picker")).to_contain_text("Harmful", timeout=TIMEOUT_MS)
        expect(frame.get_by_text("Recording", exact=True)).to_be_hidden(timeout=TIMEOUT_MS)
        expect(frame.locator("[aria-current=location]")).to_be_visible(timeout=TIMEOUT_MS)
        expect(frame.get_by_role("slider")).to_have_attribute("aria-busy", "false", timeout=TIMEOUT_MS)
        PICTURE.parent.mkdir(parents=True, exist_ok=True)
        page.screenshot(path=PICTURE)
        browser.close()


def main() -> None:
    # The picture shows this path, so it has no random part.
    logdir = Path(tempfile.gettempdir(), "tfdbg-demo")
    if logdir.exists():
        raise SystemExit(f"{logdir} is in the way. Move it, or set TMPDIR.")
    try:
        record_demo(logdir)
        with tensorboard(logdir) as url:
            take_overview(url)
    finally:
        shutil.rmtree(logdir, ignore_errors=True)
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
