import os
import shutil
from functools import partial
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from ..support.dumps import file_of, payloads, rewrite
from ..support.tensorboard_process import WITHOUT_TENSORFLOW, TensorBoard
from ..support.view_programs import MASK_THEN_LOG
from .debugger_tab import DebuggerTab

# Only a failing test waits this long.
PATIENCE_MS = 60_000
OTHER_HOST = "tensorboard.test"  # It leads to loopback too, but the browser takes it for another machine.
BARE_HOST = """<link rel="icon" href="data:,"><body class="{theme}" style="margin: 0">
<iframe src="data/plugin_entry.html?name=tfdbg" style="width: 100vw; height: 100vh; border: 0; display: block">
</iframe>"""


def find_chromium(prefer_shell=False):
    """None leaves the choice to Playwright. The shell opens a page without building a browser's window around it."""
    browsers, shell = ["chromium", "chromium-browser", "google-chrome"], ["chromium-headless-shell"]
    on_path = map(shutil.which, shell + browsers if prefer_shell else browsers + shell)
    return os.environ.get("TFDBG_CHROMIUM") or next(filter(None, on_path), None)


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules=MAP {OTHER_HOST} 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=find_chromium(prefer_shell=True), args=flags)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def record_program(record):
    return lambda mode="FULL_HEALTH": record.program(MASK_THEN_LOG, mode, file_name="program.py")


@pytest.fixture(scope="package")
def odd_name():
    return "<b>lr=1 & é+#2 100%"


@pytest.fixture(scope="package")
def server(record, record_program, odd_name, tmp_path_factory):
    """One TensorBoard for all the tests that only look. It is behind a prefix, so no absolute URL can work."""
    logdir = tmp_path_factory.mktemp("logdir")
    dumps = {mode: record_program(mode) for mode in ("FULL_HEALTH", "CURT_HEALTH", "NO_TENSOR")}
    dumps[odd_name] = record_program()
    dumps["tf1"] = record.case("v1_nan_feed")
    dumps["harmless"] = record.case("padding_mask")
    dumps["gradient"] = record.case("norm_gradient")
    dumps["loops"] = record.case("cond_in_nested_while")
    dumps["clean"] = record.program("import tensorflow as tf\ntf.math.log(tf.constant(2.0))\n")
    dumps["no_source"] = record.program(
        """
        import tensorflow as tf
        exec(compile("tf.math.log(tf.constant(0.0))", "/nowhere/cell.py", "exec"))
        """
    )
    for name, dump in dumps.items():
        shutil.copytree(dump, logdir / name)
    # TensorFlow allows no markup in a name, but a dump may come from anyone.
    for kind in ("graphs", "graph_execution_traces"):
        file = file_of(logdir / odd_name, kind)
        rewrite(file, [payload.replace(b"Softmax_1", b"<img src>") for payload in payloads(file)])
    server = TensorBoard("--logdir", logdir, "--path_prefix", "/some/prefix", command=WITHOUT_TENSORFLOW)
    server.wait_until_read()
    yield server
    server.stop()


@pytest.fixture
def start_viewer(start_tensorboard):
    return partial(start_tensorboard, command=WITHOUT_TENSORFLOW)


@pytest.fixture(scope="package")
def context(browser):
    """Shared, so that TensorBoard's own large script stays in the browser's cache."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, color_scheme="light", locale="en-US")
    context.set_default_timeout(PATIENCE_MS)
    yield context
    context.close()


@pytest.fixture
def page(context):
    page = context.new_page()
    yield page
    page.evaluate("localStorage.clear()")  # TensorBoard keeps its theme there.
    page.close()


@pytest.fixture
def open_tab(page):
    """Opens the tab, and fails the test if the page logs an error or breaks the content policy.

    TensorBoard's own page takes seconds to start. So a link to a run opens the plugin's frame in a bare page,
    unless the test is about the `host`.
    """
    tab = DebuggerTab(page)

    def open_at(server, run=None, *, host=False, dark=False, **place):
        keys = "".join(f"&p.tfdbg.{key}={quote(value, safe='')}" for key, value in {"run": run or "", **place}.items())
        if run is None or host:
            page.goto(server.url if run is None else f"{server.url}#tfdbg{keys}")
        else:
            body = BARE_HOST.format(theme="dark-mode" * dark)
            page.route(f"{server.url}bare", lambda route: route.fulfill(body=body, content_type="text/html"), times=1)
            page.goto(f"{server.url}bare#tfdbg{keys}")
        return tab

    yield open_at
    assert not [error for error in tab.errors if not any(part in error for part in tab.expected_errors)]


@pytest.fixture
def tab(open_tab, server):
    """The page on program.py, once it shows the fault."""
    tab = open_tab(server, run="FULL_HEALTH")
    expect(tab.op_title).to_have_text("Log")
    return tab


@pytest.fixture
def hosted_tab(open_tab, server):
    """The same, in TensorBoard's own page."""
    tab = open_tab(server, run="FULL_HEALTH", host=True)
    expect(tab.op_title).to_have_text("Log")
    return tab
