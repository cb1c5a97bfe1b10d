"""The NaN Debugger tab as a user sees it. Tests name its parts through this, by role wherever they have one."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import ConsoleMessage, Locator, Page, expect

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
GUTTER_PX = 84
ZOOM = re.compile(r"p\.tfdbg\.zoom=([\d.]+)-([\d.]+)")
PAINTED = """(canvas, [color, gutter]) => {
    const wanted = parseInt(getComputedStyle(canvas).getPropertyValue('--' + color).slice(1), 16);
    const width = canvas.width - gutter;
    const lanes = canvas.getContext('2d').getImageData(gutter, 34, width, canvas.height - 34);
    const pixels = new DataView(lanes.data.buffer);
    const shares = new Set();
    for (let i = 0; i < pixels.byteLength / 4; i++) {
        if (pixels.getUint32(4 * i) >>> 8 === wanted) shares.add((i % width) / width);
    }
    return [...shares].sort((a, b) => a - b);
}"""
SERIOUS_VIOLATIONS = """async () => (await axe.run(document, {resultTypes: ['violations']})).violations
    .filter(({impact}) => impact === 'serious' || impact === 'critical')
    .flatMap(({id, nodes}) => nodes.map(({target, failureSummary}) => [id, target.flat().at(-1), failureSummary]))"""


class DebuggerTab:
    def __init__(self, page: Page, around: str | None = None):
        """`around` selects the frame that TensorBoard itself is in."""
        self.page = page
        self.errors: list[str] = []
        self.expected_errors: list[str] = []  # Parts of messages, which may arrive at any time.
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_error)
        self.frame = frame = (page.frame_locator(around) if around else page).frame_locator("iframe[src*='name=tfdbg']")
        self.run_picker = frame.locator("tfdbg-run-picker")
        self.alerts = frame.get_by_role("navigation", name="Alerts")
        self.verdict = frame.get_by_role("region", name="Verdict")
        self.findings = frame.locator("tfdbg-findings-list")
        self.timeline = frame.get_by_role("slider", name="Timeline")
        self.path = frame.get_by_role("list", name="Path of the finding")
        self.events = frame.get_by_role("listbox")
        self.selected_row = self.events.get_by_role("option", selected=True)
        self.view = frame.locator("tfdbg-view-tabs").get_by_role("tabpanel")
        self.layers = frame.get_by_role("grid", name="Layers")
        self.op = frame.locator("tfdbg-op-detail")
        self.op_title = self.op.get_by_role("heading", level=2)
        self.stack = frame.locator("tfdbg-stack-pane")
        self.source = frame.locator("tfdbg-source-pane")
        self.source_line = self.source.locator("[aria-current=location]")

    def _note_error(self, message: ConsoleMessage) -> None:
        """Chromium logs failed requests and breaches of the content security policy here too."""
        url = message.location["url"]
        is_tensorboards_font = urlsplit(url).path.startswith("/font-roboto/")  # It misses them under a prefix.
        if message.type == "error" and not is_tensorboards_font:
            self.errors.append(f"{message.text} ({url})")

    def open_inactive_plugin(self, name: str) -> None:
        self.page.locator("plugin-selector mat-select").click()
        self.page.get_by_role("option", name=re.compile(rf"^\s*{name}\s*$", re.I)).click()

    def op_section(self, name: str) -> Locator:
        return self.op.get_by_role("region", name=name)

    def show(self, view: str) -> None:
        self.frame.get_by_role("tab", name=view, exact=True).click()

    def pick_run(self, name: str) -> None:
        self.run_picker.click()
        self.frame.get_by_role("menuitem").filter(has=self.frame.get_by_text(name, exact=True)).click()
        expect(self.run_picker).to_contain_text(name)

    def share(self, item: str) -> Locator:
        """Picks from the Share menu, and gives the panel that may open."""
        self.frame.get_by_role("button", name="Share", exact=True).click()
        self.frame.get_by_role("menuitem", name=item).click()
        return self.frame.get_by_role("dialog", name=item)

    def click_timeline(self, share: float) -> None:
        """Clicks on the axis, at a share of the timeline's width, once it is drawn."""
        expect(self.timeline).to_have_attribute("aria-busy", "false")
        self.timeline.click(
            position={"x": GUTTER_PX + (self.timeline.bounding_box()["width"] - GUTTER_PX) * share, "y": 6}
        )

    def painted(self, color: str) -> list[float]:
        """Where the timeline's lanes have a colour of the theme, as shares of its width."""
        expect(self.timeline).to_have_attribute("aria-busy", "false")
        return self.timeline.evaluate(PAINTED, [color, GUTTER_PX])

    def zoom(self) -> tuple[float, float]:
        """The range that the address holds."""
        expect(self.page).to_have_url(ZOOM)
        return tuple(map(float, ZOOM.search(self.page.url).groups()))

    def check_accessibility(self) -> None:
        expect(self.frame.locator("[aria-busy=true]")).to_have_count(0)
        body = self.frame.locator("body")
        if not body.evaluate("() => 'axe' in window"):
            body.evaluate("(_, source) => void (0, eval)(source)", AXE.read_text(encoding="utf-8"))
        assert body.evaluate(SERIOUS_VIOLATIONS) == []
