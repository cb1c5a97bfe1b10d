"""There is one selection, and every pane follows it."""

import re

import pytest
from playwright.sync_api import expect


def test_a_step_of_the_path_moves_the_op_and_the_source(tab):
    tab.path.get_by_role("button", name=re.compile(r"^Sum")).click()
    expect(tab.op_title).to_have_text("Sum")
    expect(tab.source_line).to_contain_text("tf.reduce_sum(labels * logs)")

    tab.page.keyboard.press("ArrowUp")
    expect(tab.op_title).to_have_text("Mul")

    tab.verdict.get_by_role("button", name="program.py:10").click()
    expect(tab.op_title).to_have_text("Log")


def test_inputs_and_consumers_are_links(tab):
    tab.op_section("Inputs").get_by_role("button", name="Softmax").click()
    expect(tab.op_title).to_have_text("Softmax")
    expect(tab.source_line).to_contain_text("probs = tf.nn.softmax(logits)")

    tab.op_section("Consumers").get_by_role("button", name=re.compile(r"^Log")).click()
    expect(tab.op_title).to_have_text("Log")


def test_next_and_previous_alert(tab):
    expect(tab.alerts).to_contain_text(re.compile(r"Alert \d+ of"))
    position = int(re.search(r"\d+", tab.alerts.inner_text())[0])

    tab.alerts.get_by_role("button", name="Next alert").click()
    expect(tab.alerts).to_contain_text(f"Alert {position + 1} of")
    expect(tab.op_title).not_to_have_text("Log")

    tab.alerts.get_by_role("button", name="Previous alert").click()
    expect(tab.alerts).to_contain_text(f"Alert {position} of")
    expect(tab.op_title).to_have_text("Log")


@pytest.mark.thorough
def test_the_source_follows_the_chosen_frame(tab):
    tab.stack.get_by_role("list", name="Your frames").get_by_role("button", name="train_step").first.click()
    expect(tab.source_line).to_contain_text("loss = cross_entropy(")

    library_frames = tab.stack.get_by_role("list", name="Library frames")
    expect(library_frames).to_be_hidden()
    tab.stack.get_by_text(re.compile(r"\d+ library frames")).click()
    library_frames.get_by_role("button", name="op_def_library.py").first.click()
    expect(tab.source.get_by_role("heading")).to_contain_text("op_def_library.py")
    expect(tab.source_line).to_contain_text("invoke_op_callbacks")
    expect(tab.source_line).to_be_in_viewport()


def test_harmless_findings_are_folded_away_with_their_reason(tab, server):
    findings = server.get("diagnosis", run="FULL_HEALTH")["diagnosis"]["findings"]
    reason = next(finding["consequence"] for finding in findings if not finding["harmful"])
    harmless = tab.findings.get_by_role("list", name="Harmless findings")
    expect(harmless).to_be_hidden()

    tab.findings.get_by_text("1 harmless finding").click()
    harmless.get_by_role("button", name=reason).click()
    expect(tab.verdict).to_contain_text("What you have selected did no harm")
    expect(tab.source_line).to_contain_text('float("-inf")')


def test_the_list_follows_the_selection_and_reaches_every_row(tab):
    tab.show("Events")
    expect(tab.selected_row).to_contain_text("Log")
    expect(tab.selected_row).to_be_in_viewport()
    total = tab.selected_row.get_attribute("aria-setsize")
    assert tab.events.get_by_role("option").count() < 40 < int(total)

    tab.events.evaluate("list => list.scrollTop = list.scrollHeight")
    expect(tab.events.locator(f"[aria-posinset='{total}']").get_by_role("img")).to_be_in_viewport()

    tab.events.press("Home")
    expect(tab.selected_row).to_have_attribute("aria-posinset", "1")
    tab.events.press("End")
    expect(tab.selected_row).to_have_attribute("aria-posinset", total)
    expect(tab.op).to_contain_text("step 39")

    tab.frame.get_by_role("textbox", name="Go to row").fill("123")
    tab.page.keyboard.press("Enter")
    expect(tab.selected_row).to_have_attribute("aria-posinset", "123")
    expect(tab.timeline).to_have_attribute("aria-valuenow", "122")


def test_a_late_reply_does_not_replace_a_newer_selection(tab):
    held = []
    tab.page.route("**/tfdbg/event?*", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/tfdbg/event?*"):
        tab.path.get_by_role("button", name=re.compile(r"^Mul")).first.click()
    tab.path.get_by_role("button", name=re.compile(r"^Sum")).click()

    with tab.page.expect_request_finished(lambda request: request == held[0].request):
        held[0].continue_()
    expect(tab.op_title).to_have_text("Sum")


def test_the_run_picker_shows_verdicts_and_opens_a_run(tab):
    tab.run_picker.click()
    expect(tab.frame.get_by_role("menuitem", name="CURT_HEALTH")).to_contain_text("Harmful")
    expect(tab.frame.get_by_role("menuitem", name="NO_TENSOR")).to_contain_text(
        re.compile(r"\d:\d\d.*Unknown\s+(read|recording)", re.S)
    )
    tab.page.keyboard.press("Escape")

    tab.pick_run("NO_TENSOR")
    expect(tab.verdict).to_contain_text("cannot tell")


def test_back_stops_at_each_choice_but_not_at_a_zoom(tab):
    page = tab.page
    tab.path.get_by_role("button", name=re.compile(r"^Sum")).click()
    expect(page).to_have_url(re.compile(r"p\.tfdbg\.ref="))
    page.keyboard.press("f")
    tab.zoom()
    zoomed = page.url
    tab.show("Graph")
    expect(page).to_have_url(re.compile(r"p\.tfdbg\.view=graph"))

    page.go_back()
    expect(page).to_have_url(zoomed)
    expect(tab.path.locator("[aria-current=true]")).to_contain_text("Sum")
    page.go_back()
    expect(page).not_to_have_url(re.compile(r"p\.tfdbg\.ref="))
    expect(tab.op_title).to_have_text("Log")


def test_back_wins_over_a_zoom_that_is_not_yet_in_the_address(page, open_tab, server):
    # On a busy page `hashchange` may come after the delayed write. This listener is the first, and makes it so.
    page.add_init_script(
        """addEventListener("hashchange", (event) => {
          if (!event.isTrusted) return window.onLateHashChange?.();
          event.stopImmediatePropagation();
          setTimeout(() => dispatchEvent(new HashChangeEvent("hashchange", event)), window.onLateHashChange ? 500 : 0);
        })"""
    )
    tab = open_tab(server, run="FULL_HEALTH")
    tab.path.get_by_role("button", name=re.compile(r"^Sum")).click()
    expect(page).to_have_url(re.compile(r"p\.tfdbg\.ref="))
    expect(tab.timeline).to_have_attribute("aria-valuetext", re.compile(r"^Sum"))
    # In one call, so that Back comes before the delayed write.
    tab.timeline.evaluate(
        """canvas => new Promise((resolve) => {
          parent.onLateHashChange = resolve;
          const clientX = canvas.getBoundingClientRect().right;
          canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -200, clientX }));
          history.back();
        })"""
    )
    expect(page).not_to_have_url(re.compile(r"p\.tfdbg\.ref="))
    expect(tab.op_title).to_have_text("Log")
    page.go_forward()
    expect(tab.op_title).to_have_text("Sum")


@pytest.mark.thorough
def test_the_address_keeps_the_place_through_reload_back_and_a_copied_link(hosted_tab, odd_name):
    tab, page = hosted_tab, hosted_tab.page
    tab.pick_run(odd_name)
    tab.path.get_by_role("button", name=re.compile(r"^Sum")).click()
    expect(page).to_have_url(re.compile(r"p\.tfdbg\.ref="))
    expect(tab.op_title).to_have_text("Sum")
    page.keyboard.press("f")
    zoom = tab.zoom()
    zoomed = page.url
    tab.show("Graph")
    expect(page).to_have_url(re.compile(r"p\.tfdbg\.view=graph"))
    drawn = tab.view.locator("tfdbg-graph-drawing [aria-current=true]")
    expect(drawn).to_contain_text("Sum")

    page.reload()
    expect(tab.run_picker).to_contain_text(odd_name)
    expect(drawn).to_contain_text("Sum")
    assert min(tab.painted("nan")) < 0.6  # In the whole run it begins further right.

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.share("Copy link")
    expect(tab.frame.get_by_text("Link copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")

    page.go_back()
    expect(page).to_have_url(zoomed)
    expect(tab.path.locator("[aria-current=true]")).to_contain_text("Sum")

    page.goto("about:blank")
    page.goto(link)
    expect(drawn).to_contain_text("Sum")
    assert tab.zoom() == zoom


def test_a_link_that_names_a_list_of_one_kind_still_opens_it(open_tab, server):
    tab = open_tab(server, run="FULL_HEALTH", view="execution", ref="e5")
    expect(tab.selected_row).to_have_attribute("aria-posinset", "6")
