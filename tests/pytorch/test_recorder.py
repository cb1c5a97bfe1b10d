"""What the recorder makes of PyTorch's ways, and that it leaves the program alone."""

import json
import os
import re
import subprocess
import sys

import pytest

import tensorboard_plugin_tfdbg as tfdbg

from ..support import forks
from ..support.dumps import diagnose, line_of
from .running import HERE, PROGRAMS, check, run

TRANSFORMER = """
import hashlib, torch
from torch import nn

torch.manual_seed(0)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv1d(6, 6, 3, padding=1), nn.BatchNorm1d(6), nn.ReLU(inplace=True))
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, 32, batch_first=True), 2)
        self.memory = nn.LSTM(16, 16, batch_first=True)

    def forward(self, x):
        return self.memory(self.encoder(self.stem(x)))[0]


model = Model()
optimizer = torch.optim.AdamW(model.parameters(), {optimizer})
forward = {forward}
for step in range(4):
    x = torch.randn(4, 6, 16)
    {fault}
    with torch.autocast("cpu", torch.bfloat16, enabled={autocast}):
        loss = nn.functional.mse_loss(forward(x).float(), x)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
with torch.inference_mode():
    answer = model.eval()(x)
state = (answer, torch.rand(1), *model.state_dict().values())
print(hashlib.sha256(b"".join(one.numpy().tobytes() for one in state)).hexdigest())
"""
LOOP = """
import sys, torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), 0.01)
"""
HEALTHY = ("clean", "harmless")
AS_TFDBG = "import sys; from tensorboard_plugin_tfdbg.cli.main import main; sys.exit(main(sys.argv[2:]))"
# Stands in for an accelerator: probes are left where they are, and each fetch is counted.
DEFERRED = """
from tensorboard_plugin_tfdbg.recorder.pytorch import measuring, tracer

measuring.is_on_host = tracer.is_on_host = lambda tensor: False
fetches, to_host = [], measuring.to_host
measuring.to_host = lambda tensor: (fetches.append(1), to_host(tensor))[1]
"""


def transformer(optimizer="", forward="model", autocast=False, fault=""):
    return TRANSFORMER.format(optimizer=optimizer, forward=forward, autocast=autocast, fault=fault)


def harm(ran):
    diagnosis = ran.diagnosis
    assert diagnosis.verdict == "harmful", (diagnosis, ran.errors)
    return diagnosis.findings[0]


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({}, id="plain"),
        pytest.param({"optimizer": "foreach=True", "autocast": True}, id="autocast"),
        pytest.param({"optimizer": "fused=True"}, id="fused", marks=pytest.mark.thorough),
    ],
)
def test_the_program_computes_the_same_bits(tmp_path, settings):
    plain, recorded = (run(tmp_path / str(on), transformer(**settings), recorded=on) for on in (False, True))
    assert (recorded.output, recorded.errors) == (plain.output, plain.errors)
    assert (len(plain.output), recorded.diagnosis.verdict) == (65, "clean")


@pytest.mark.thorough
def test_less_common_features_are_followed_and_left_alone(tmp_path):
    names = re.findall(r"^def (?!mlp)(\w+)\(\):", (HERE / "features.py").read_text(), re.MULTILINE)
    command = [*forks.command("pytorch"), "python", HERE / "features.py", tmp_path, *names]
    done = subprocess.run(command, capture_output=True, text=True)
    outcomes = [(name, same, verdict in HEALTHY) for name, same, verdict in map(json.loads, done.stdout.splitlines())]
    assert (outcomes, "tfdbg:" in done.stderr) == ([(name, True, True) for name in names], False), done.stderr


@pytest.mark.parametrize("optimizer", ["", "foreach=True", "fused=True"])
def test_a_module_is_named_by_its_path(tmp_path, optimizer):
    fault = "model.encoder.layers[1].linear1.weight.data.fill_(3e38 if step == 2 else 0.1)"
    finding = harm(run(tmp_path, transformer(optimizer, fault=fault)))
    assert (finding.op_type, finding.op_name, finding.step) == ("addmm", "encoder.layers.1.linear1", 2)
    assert "encoder.layers.1.linear2.weight" in finding.variables
    assert (finding.model, finding.code) == ("Model", "return self.memory(self.encoder(self.stem(x)))[0]")


def test_accumulated_batches_are_one_step_and_a_skipped_step_counts(tmp_path):
    source = """
scaler = torch.amp.GradScaler("cpu", init_scale=2.0**15)
for batch in range(24):
    with torch.autocast("cpu", torch.float16):
        hidden = model(torch.randn(8, 4)).float()
    scaler.scale((hidden + 3).square().mean() + (hidden.sigmoid() * (batch != 22)).log().mean()).backward()
    if batch % 3 == 2:
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        print(scaler.get_scale())
"""
    ran = run(tmp_path, LOOP + source)
    assert ran.output.startswith("16384.0\n")
    findings = [one for one in ran.diagnosis.findings if one.op_type == "log"]
    assert [(one.harmful, one.training_step) for one in findings] == [(True, 7)]


def test_a_loop_with_no_optimizer(tmp_path):
    source = """
import torch

torch.manual_seed(0)
weights = torch.ones(4, requires_grad=True)
for step in range(6):
    x = torch.rand(8, 4) * (step != 4)
    loss = (x @ weights).sqrt().mean()  # origin
    loss.backward()
    with torch.no_grad():
        weights -= 0.01 * weights.grad
        weights.grad.zero_()
"""
    finding = harm(run(tmp_path, source))
    assert (finding.op_type, finding.phase, finding.step, finding.variables) == ("sqrt", "backward", 4, ("weights",))
    assert finding.line == line_of(source, "# origin")


@pytest.mark.parametrize("op", ["log", "log_"])
def test_nan_that_was_made_while_the_data_was_prepared(tmp_path, op):
    source = f"""
table = torch.rand(40, 4)
table[26, 1] = -1
table = table.{op}()  # origin
optimizer = torch.optim.Adam(model.parameters())
for (x,) in torch.utils.data.DataLoader(torch.utils.data.TensorDataset(table), 8):
    optimizer.zero_grad()
    model(x).square().mean().backward()
    optimizer.step()
"""
    finding = harm(run(tmp_path, LOOP + source))
    assert (finding.op_type, finding.phase, finding.step, finding.root.kind) == (op, "input", 3, "data")
    assert finding.line == line_of(LOOP + source, "# origin")


def test_data_has_the_name_that_the_program_gives_it(tmp_path):
    source = """
for step in range(3):
    batch = {"features": torch.randn(8, 4), "prices": torch.randn(8, 1)}
    batch["prices"].numpy()[5] = float("nan" if step == 2 else 1)
    nn.functional.mse_loss(model(batch["features"]), batch["prices"]).backward()
    optimizer.step()
"""
    assert "row 5 of prices holds NaN" in harm(run(tmp_path, LOOP + source)).root.explanation


def test_values_that_the_program_only_tests_or_overwrites_do_no_harm(tmp_path):
    source = """
for step in range(4):
    torch.full((8, 8), float("nan"))
    hidden = torch.empty(8, 8)
    for start in (0, 4):
        hidden.index_copy_(0, torch.arange(start, start + 4), model[0](torch.randn(4, 4)))
    ratios = hidden.detach() / hidden.detach().relu()
    kept = torch.where(ratios.isfinite(), ratios, 0)
    ratios[:, :] = 1
    optimizer.zero_grad()
    (model[2](hidden * ratios + kept)).square().mean().backward()
    optimizer.step()
"""
    ran = run(tmp_path, LOOP + source)
    assert (ran.diagnosis.verdict, ran.errors) == ("harmless", "")
    assert [one.op_type for one in ran.diagnosis.findings] == ["div"]


def test_nan_in_validation(tmp_path):
    source = """
for step in range(3):
    optimizer.zero_grad()
    model(torch.randn(8, 4)).square().mean().backward()
    optimizer.step()
with torch.inference_mode():
    print((-model.eval()(torch.randn(8, 4)).abs()).log().mean().item())
"""
    finding = harm(run(tmp_path, LOOP + source))
    assert (finding.op_type, finding.stage, finding.training_step) == ("log", "validation", 3)


def test_a_gradient_whose_square_overflows_in_the_optimizer(tmp_path):
    source = """
optimizer = torch.optim.Adam(model.parameters())
for step in range(4):
    optimizer.zero_grad()
    (model(torch.randn(8, 4)).mean() * (1e25 if step == 2 else 1)).backward()
    optimizer.step()
"""
    finding = harm(run(tmp_path, LOOP + source))
    assert (finding.phase, finding.step, finding.code) == ("update", 2, "optimizer.step()")
    assert "2.bias (exp_avg_sq)" in finding.variables


@pytest.mark.parametrize("name", ["log_softmax", "distance_gradient", "mask_in_place", "grad_scaler"])
def test_probes_that_are_fetched_late_give_the_same_answer(tmp_path, name):
    source = PROGRAMS[name].replace("import torch\n", f"import torch; exec({DEFERRED!r})\n", 1)
    check(run(tmp_path, source), source)


def test_a_healthy_step_fetches_once_and_keeps_no_activation(tmp_path):
    source = """
import weakref

counts, alive = [], []
model[1].register_forward_hook(lambda *call: alive.append(weakref.ref(call[-1].untyped_storage())))
for step in range(14):
    optimizer.zero_grad()
    model(torch.randn(8, 4)).square().mean().backward()
    assert alive[-1]() is None
    optimizer.step()
    counts.append(len(fetches))
print([later - earlier for earlier, later in zip(counts[6:], counts[7:])])
"""
    ran = run(tmp_path, LOOP + DEFERRED + source)
    assert (json.loads(ran.output), ran.diagnosis.verdict) == ([1] * 7, "clean"), ran.errors


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.thorough)])
def test_a_compiled_gradient_gets_its_op_and_line_and_the_bits_stay(tmp_path, backend):
    source = f"""
@torch.compile(backend="{backend}", fullgraph=True)
def spread(x):
    hidden = model(x)
    squared = (hidden - hidden[:1]).square().sum()
    return squared.sqrt()  # origin


for step in range(4):
    loss = spread(torch.randn(8, 4) * (step != 2))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(loss.item().hex())
"""
    plain, recorded = (run(tmp_path / str(on), LOOP + source, recorded=on) for on in (False, True))
    finding = harm(recorded)
    assert (finding.op_type, finding.phase, finding.step, finding.certain) == ("sqrt", "backward", 2, True)
    assert (finding.line, recorded.output) == (line_of(LOOP + source, "# origin"), plain.output)


def test_record_counts_on_after_a_pause(tmp_path):
    source = """
import tensorboard_plugin_tfdbg as tfdbg

for block in range(2):
    with tfdbg.record(sys.argv[1]):
        for step in range(3):
            optimizer.zero_grad()
            (model(torch.randn(8, 4)).abs() * (block + step < 3)).log().mean().backward()
            optimizer.step()
    assert not torch._C._len_torch_dispatch_stack()
"""
    ran = run(tmp_path, LOOP + source, recorded=False)
    assert (ran.status, harm(ran).op_type, harm(ran).training_step) == (0, "log", 5), ran.errors


def test_the_demo_uses_the_framework_that_is_there(tmp_path):
    command = [*forks.command("pytorch"), "tfdbg", "demo", "--no-serve", "--logdir", tmp_path]
    assert "log_probs = torch.log(probs)" in subprocess.run(command, capture_output=True, text=True).stdout
    finding = diagnose(tmp_path).findings[0]
    assert (finding.cause, finding.certain, finding.step > 0) == ("log_of_zero", True, True)


def test_stop_ends_the_program(tmp_path):
    ran = run(tmp_path, PROGRAMS["log_softmax"], "--stop")
    assert (ran.status, harm(ran).step) == (1, 3)
    assert "5 nan" not in ran.output


def test_training_in_another_thread_is_never_clean(tmp_path):
    source = """
import threading

thread = threading.Thread(target=lambda: model(torch.randn(8, 4)).log().mean().backward())
thread.start()
thread.join()
"""
    ran = run(tmp_path, LOOP + source)
    assert (ran.diagnosis.verdict, ran.errors.count("tfdbg:"), "another thread" in ran.errors) == ("unknown", 1, True)


def test_a_fault_of_ours_leaves_the_training_alone(tmp_path):
    source = """
from tensorboard_plugin_tfdbg.recorder.pytorch import measuring

for step in range(4):
    measuring._extremes = None if step == 2 else measuring._extremes
    model(torch.randn(8, 4)).mean().backward()
    optimizer.step()
print("done")
"""
    ran = run(tmp_path, LOOP + source)
    assert (ran.output, ran.diagnosis.verdict, ran.errors.count("tfdbg:")) == ("done\n", "unknown", 1)


def test_an_old_version_gets_one_line(tmp_path):
    source = """
import tensorboard_plugin_tfdbg as tfdbg

torch.__version__ = "1.13.1"
tfdbg.record(sys.argv[1])
model(torch.randn(8, 4)).mean().backward()
"""
    ran = run(tmp_path, LOOP + source, recorded=False)
    assert (ran.status, ran.diagnosis.verdict) == (0, "unknown")
    assert re.fullmatch(r"tfdbg: The recorder does not support PyTorch 1.13.1: it is too old.*\n", ran.errors)


@pytest.mark.thorough
def test_torchrun_gives_one_run_that_names_the_rank(tmp_path):
    source = """
torch.distributed.init_process_group("gloo")
parallel = nn.parallel.DistributedDataParallel(model)
for step in range(6):
    is_broken = step == 3 and torch.distributed.get_rank() == 1
    loss = (parallel(torch.randn(8, 4)).abs() * (not is_broken)).log().mean()  # origin
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
torch.distributed.destroy_process_group()
"""
    (tmp_path / "train.py").write_text(LOOP + source)
    launch = ["torchrun", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [sys.executable, "-m", "tensorboard_plugin_tfdbg", "run", "--logdir", "logs", *launch]
    environment = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [*command, "--local-addr=127.0.0.1", "train.py"],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    (job,) = tfdbg.open_logdir(tmp_path / "logs").values()
    (finding,) = [one for one in job.diagnose().findings if one.harmful]
    assert (finding.worker, finding.op_type, finding.training_step) == ("rank 1", "log", 3)
    assert finding.line == line_of(LOOP + source, "# origin")


@pytest.mark.thorough
def test_sharded_weights_get_one_line_and_the_training_goes_on(tmp_path):
    source = """
from torch.distributed.fsdp import fully_shard

torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
fully_shard(model, mesh=torch.distributed.init_device_mesh("cpu", (1,)))
optimizer = torch.optim.Adam(model.parameters())
for step in range(3):
    (model(torch.randn(8, 4)) * 0).log().mean().backward()
    optimizer.step()
"""
    ran = run(tmp_path, 'import os; os.environ["GLOO_SOCKET_IFNAME"] = "lo"' + LOOP + source)
    assert (ran.status, ran.diagnosis.verdict, ran.errors.count("tfdbg:")) == (0, "unknown", 1), ran.errors
    assert "FSDP" in ran.errors and any("FSDP" in note for note in ran.diagnosis.notes)


def test_memory_whose_nan_was_counted_can_still_be_resized(tmp_path):
    ran = run(tmp_path, LOOP + "(model(torch.randn(8, 4)).detach() / 0).resize_(1000)")
    assert ran.status == 0, ran.errors
    assert [one.op_type for one in ran.diagnosis.findings] == ["div"]


@pytest.mark.thorough
def test_a_framework_that_is_only_imported_leaves_no_run(tmp_path):
    source = "import tensorflow as tf\ntf.ones(2) * 2\n" + PROGRAMS["log_softmax"]
    ran = run(tmp_path, source, command=(sys.executable, "-c", AS_TFDBG))
    assert [one.diagnose().verdict for one in tfdbg.open_logdir(ran.logdir).values()] == ["harmful"], ran.errors
