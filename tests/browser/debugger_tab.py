"""The NaN Debugger tab as a user sees it. Tests name its parts through this, by role wherever they have one."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import ConsoleMessage, Locator, Page, expect


class DebuggerTab:
    def __init__(self, page: Page):
        self.page = page
        self.errors: list[str] = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_error)
        self.frame = frame = page.frame_locator("iframe[src*='name=tfdbg']")
        self.run_picker = frame.locator("tfdbg-run-picker").get_by_role("button")
        self.alerts = frame.get_by_role("navigation", name="Alerts")
        self.verdict = frame.get_by_role("region", name="Verdict")
        self.findings = frame.locator("tfdbg-findings-list")
        self.timeline = frame.get_by_role("slider")
        self.path = frame.get_by_role("list", name="Path of the finding")
        self.events = frame.get_by_role("listbox")
        self.selected_row = self.events.get_by_role("option", selected=True)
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
        self.frame.get_by_role("tab", name=view).click()

    def pick_run(self, name: str) -> None:
        self.run_picker.click()
        self.frame.get_by_role("menuitem").filter(has=self.frame.get_by_text(name, exact=True)).click()
        expect(self.run_picker).to_contain_text(name)

    def click_timeline(self, share: float) -> None:
        """Clicks at a share of the timeline's width, once it is drawn."""
        expect(self.timeline).to_have_attribute("aria-busy", "false")
        self.timeline.click(position={"x": self.timeline.bounding_box()["width"] * share, "y": 30})
