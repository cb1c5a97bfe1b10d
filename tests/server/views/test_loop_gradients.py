"""The graph of a gradient that goes backwards through a loop, and the path that it draws."""

import itertools

import pytest


def values_of(run, ref):
    (output,) = run.event(ref)["event"]["outputs"]
    return output["health"]


@pytest.mark.parametrize("name", ["lstm", "stock lstm"])
def test_the_finding_is_in_the_timestep_whose_gradient_failed(run, name):
    lstm = run(name)
    here = lstm.jumps(ref=lstm.origin)
    assert (here["iteration"], here["iterations"]) == (4, 12)
    assert here["gradient"]["ref"] == lstm.findings[0]["path"][1]["ref"]

    timesteps, backward = [], here["gradient"]["ref"]
    while backward:
        jumps = lstm.jumps(ref=backward)
        timesteps.append(lstm.jumps(ref=jumps["forward"]["ref"])["iteration"])
        backward = jumps["next_iteration"]
    assert timesteps == [4, 3, 2, 1, 0]


@pytest.mark.parametrize("name", ["lstm", "stock lstm"])
def test_the_gradient_of_an_op_in_a_loop_is_one_that_computes(run, name):
    lstm = run(name)
    products = lstm.events(text="^sequential.*while.*MatMul$", step=0)
    assert len(products) == 12
    for timestep, product in enumerate(products):
        gradient = lstm.jumps(ref=product["ref"])["gradient"]
        back = lstm.jumps(ref=gradient["ref"])
        assert (gradient["label"], back["iteration"], back["forward"]["ref"]) == (
            "MatMul",
            11 - timestep,
            product["ref"],
        )


@pytest.mark.parametrize("name", ["roots", "stock roots"])
def test_nested_loops_are_paired_with_their_gradients_or_not_at_all(run, name):
    roots, paired, lost = run(name), 0, 0
    for gradient in roots.events(type="SqrtGrad")[::3]:
        forward = roots.jumps(ref=gradient["ref"])["forward"]["ref"]
        if roots.event(forward)["event"]["kind"] == "op":
            links = [node["link"] for node in roots.neighbourhood(ref=forward)["nodes"] if not node["backward"]]
            assert links[0]["remark"] == "this iteration was not kept"
            assert not any(link["health"] for link in links if link["op_type"] == "Mul")
            lost += 1
        else:
            assert values_of(roots, forward)["max"] * values_of(roots, gradient["ref"])["max"] == pytest.approx(0.5)
            assert roots.jumps(ref=forward)["gradient"]["ref"] == gradient["ref"]
            paired += 1
    assert paired >= 5 and bool(lost) == (name == "roots")


@pytest.mark.parametrize("name", ["lstm", "stock lstm", "norm_gradient", "own norm_gradient", "v1_gradient"])
def test_the_path_is_drawn_unbroken_from_the_forward_op(run, name):
    faulty = run(name)
    path = [step["ref"] for step in faulty.findings[0]["path"]]
    graph = faulty.neighbourhood(ref=faulty.origin, finding=0)
    (edge,) = (edge for edge in graph["edges"] if edge["kind"] == "gradient")
    assert [edge["start"], edge["end"]] == path[:2]

    for start, end in itertools.pairwise(path[1:]):
        graph = faulty.neighbourhood(ref=start, finding=0)
        following = {edge["start"]: edge["end"] for edge in graph["edges"] if edge["on_path"]}
        links, here = {node["id"]: node["link"] for node in graph["nodes"]}, following[graph["centre"]]
        while here in following and links[here]["ref"] != end:
            assert links[here]["health"] is None
            here = following[here]
        assert links[here]["op_type"] == faulty.event(end)["event"]["op_type"]


def test_an_op_without_values_is_on_the_path_in_the_step_of_the_fault_only(run):
    norm = run("own norm_gradient")
    healthy, faulty = (norm.events(type="SqrtGrad", step=step)[0]["ref"] for step in (0, 2))
    on_path = [
        [node["link"]["op_type"] for node in norm.neighbourhood(ref=ref, finding=0)["nodes"] if node["on_path"]]
        for ref in (healthy, faulty)
    ]
    assert on_path == [[], ["SqrtGrad", "Reshape", "Tile", "Mul", "AddN", "AssignSubVariableOp"]]
