"""The main path and a report, in Firefox. All other tests of the page use Chromium."""

import pytest

from ..sharing.comparing import share
from ..support.firefox import EXECUTABLE, Firefox
from ..support.tensorboard_process import wait_until

pytestmark = pytest.mark.skipif(not EXECUTABLE, reason="Firefox is not on the PATH, and TFDBG_FIREFOX is not set.")
SOURCE_LINE = "[aria-current=location]"
PATH = "[aria-label='Path of the finding']"
IS_PAINTED = """const [canvas] = arguments;
return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0)"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")  # Or a release ignores the setting that turns those off.
        firefox = Firefox(tmp_path_factory.mktemp("firefox"))
    yield firefox
    firefox.quit()


def test_the_main_path(firefox, server):
    def show(view):
        firefox.click("tfdbg-view-tabs", "[role=tab]", text=view)

    firefox.driver.navigate(f"{server.url}#tfdbg&p.tfdbg.run=FULL_HEALTH")
    firefox.driver.switch_to_frame(firefox.find("iframe[src*='name=tfdbg']"))
    firefox.find("h1", text="Step 30: Log made -Inf")
    firefox.find(SOURCE_LINE, text="logs = tf.math.log(probs)")
    wait_until(lambda: firefox.driver.execute_script(IS_PAINTED, [firefox.find("tfdbg-timeline-pane", "canvas")]))

    firefox.click(PATH, "button", text="Mul")
    firefox.find(SOURCE_LINE, text="tf.reduce_sum(labels * logs)")

    show("Alerts")
    for op_type in "Sum", "Neg":
        firefox.click("tfdbg-alert-table", "button", text=f"{op_type}:0")
        firefox.find("tfdbg-op-detail", "h2", text=op_type)

    show("Events")
    firefox.find("[role=option][aria-selected=true]", text="Neg")
    show("Graph")
    firefox.find("tfdbg-graph-view", "[aria-current=true]", text="Neg")
    show("Health")
    firefox.find("tfdbg-history-view", "[aria-label='History of Neg:0']")
    show("Tensor")
    firefox.find("tfdbg-tensor-view", text="FULL_TENSOR")
    wait_until(lambda: "view=tensor" in firefox.driver.get_url())
    assert firefox.errors_from("/data/plugin/tfdbg/") == []


def test_a_report(firefox, record_program, tmp_path):
    firefox.driver.navigate(share("report", record_program(), tmp_path / "report.html").as_uri())
    firefox.find("[aria-label=Verdict]", text="Step 30: Log made -Inf")
    firefox.find(SOURCE_LINE, text="logs = tf.math.log(probs)")
    firefox.click(PATH, "button", text="Mul")
    firefox.find(SOURCE_LINE, text="tf.reduce_sum(labels * logs)")
    assert firefox.errors_from("report.html") == []
