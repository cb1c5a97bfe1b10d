"""A job in a real TensorBoard, whose second worker's dump arrives while the page is open."""

from playwright.sync_api import expect

from ..support.tensorboard_process import wait_until
from ..workers.jobs import place, run_job, training


def test_a_job_is_one_run_with_a_lane_for_each_worker(record, start_viewer, open_tab, tmp_path):
    logdir = run_job(record, training({(1, 3): "forward"}), "stock")
    place(logdir / "worker_0", tmp_path, host="north")
    server = start_viewer("--logdir", tmp_path)
    tab = open_tab(server)
    expect(tab.verdict).to_contain_text("NaN arrived on worker 0 through the all-reduce")

    # The run is read anew, and a poll in that moment would make the page ask for events that are not there yet.
    expect(tab.source.locator(".health").first).to_be_attached()
    expect(tab.frame.locator("[aria-busy=true]")).to_have_count(0)
    polls = []
    tab.page.route("**/tfdbg/overview?*", lambda poll: polls.append(poll), times=1)
    wait_until(lambda: tab.page.wait_for_timeout(50) or polls)
    place(logdir / "worker_1", tmp_path, host="south", skew=-7200)
    wait_until(lambda: "On worker 1" in str(server.get("overview", refresh=1) and server.get("diagnosis", run=".")))
    server.wait_until_read()
    polls[0].continue_()
    expect(tab.verdict).to_contain_text("Step 3: On worker 1, Log made -Inf")
    expect(tab.verdict).to_contain_text("The all-reduce spread it to worker 0.")
    assert [run["name"] for run in server.wait_until_read()["runs"]] == ["."]

    for step, is_bad in (2, False), (3, True):
        span = server.get("views/step", run=".", step=step)
        lanes = server.get("views/tracks", run=".", begin=span["begin"], end=span["end"], bucket=1)["lanes"]
        workers = {lane["title"]: lane for lane in lanes if lane["id"].startswith("device:")}
        assert list(workers) == ["worker 0", "worker 1"]
        assert all(sum(lane["events"]) > 40 for lane in workers.values())
        assert [any(lane["alerts"]) for lane in workers.values()] == [is_bad] * 2

    # Debugger V2's routes give ids that its other routes know.
    for execution in server.get("execution/data", run=".")["executions"][-4:]:
        frames = server.get(
            "stack_frames/stack_frames", run=".", stack_frame_ids=",".join(execution["stack_frame_ids"])
        )
        assert any(path.endswith("job.py") for _, path, _, _ in frames["stack_frames"])
    trace = server.get("graph_execution/data", run=".", begin=0, end=1)["graph_executions"][0]
    op = server.get("graphs/op_info", run=".", graph_id=trace["graph_id"], op_name=trace["op_name"])
    assert op["op_type"] == trace["op_type"]
