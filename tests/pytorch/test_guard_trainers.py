"""The guard in Keras, Lightning and Hugging Face's Trainer, and among several ranks."""

import os
import subprocess
import sys

import numpy as np
import pytest

import tensorboard_plugin_tfdbg as tfdbg

from ..support.dumps import line_of
from .running import BLIND, PROGRAMS, check, run
from .test_guard import harm
from .test_recorder import LOOP

pytestmark = pytest.mark.thorough
WITHOUT_KERAS = 'import sys; sys.modules["keras"] = None; import tensorboard_plugin_tfdbg as tfdbg'
COMPILED_EARLY = """
@torch.compile(backend="aot_eager")
def root(mse):
    return torch.sqrt(mse)  # origin
"""
# Each has a place for the callback, and says at the end how many steps it took.
TRAINERS = {
    "keras": (
        PROGRAMS["keras_backend"]
        .replace("import numpy as np", "import sys, numpy as np, tensorboard_plugin_tfdbg as tfdbg")
        .replace("callbacks=[show]", "validation_data=(x[:8], y[:8]), callbacks=[CALLBACK]"),
        "int(model.optimizer.iterations)",
    ),
    "lightning": (
        BLIND["lightning_rmse"]
        .replace("import torch\n", f"import torch; {WITHOUT_KERAS}\n")
        .replace("rmse = torch.sqrt(mse)  # origin", "rmse = root(mse)")
        .replace("class Forecaster", COMPILED_EARLY + "class Forecaster")
        .replace("max_epochs=1,", "max_epochs=1, gradient_clip_val=1, callbacks=[CALLBACK],"),
        "trainer.global_step",
    ),
    "transformers": (
        BLIND["hf_truncated_answers"]
        .replace("import torch\n", f"import torch; {WITHOUT_KERAS}\n")
        .replace("    AnswerTrainer(", "    taken = AnswerTrainer(callbacks=[CALLBACK], "),
        "taken.global_step",
    ),
}


@pytest.mark.parametrize(
    ("name", "on_failure", "steps"),
    [
        ("keras", "skip", 4),
        ("keras", "stop", 3),
        ("lightning", "stop", 4),
        ("lightning", "raise", None),
        ("transformers", "stop", 4),
    ],
)
def test_the_callback(tmp_path, name, on_failure, steps):
    source, taken = TRAINERS[name]
    source = source.replace("CALLBACK", f"tfdbg.GuardCallback(sys.argv[1], on_failure={on_failure!r})")
    ran = run(tmp_path, f"{source}print({taken})", recorded=False)
    check(ran, source, "guard")
    assert harm(ran).root.proven
    assert "tfdbg:" not in ran.errors.replace("tfdbg: Step", ""), ran.errors
    if steps is None:
        assert (ran.status, "NonFiniteError" in ran.errors) == (1, True)
    else:
        assert (ran.status, ran.output.split()[-1]) == (0, str(steps)), ran.errors


def test_keras_needs_no_callback(tmp_path):
    ran = run(tmp_path, PROGRAMS["keras_backend"], "--guard")
    check(ran, PROGRAMS["keras_backend"], "guard")
    assert (harm(ran).epoch, harm(ran).batch, list(np.load(ran.logdir / "step-2/batch.npz"))) == (1, 3, ["x", "y"])


def test_the_rank_that_began_it_is_named(tmp_path):
    source = f"""{LOOP}
import numpy
torch.distributed.init_process_group("gloo")
parallel = nn.parallel.DistributedDataParallel(model)
for step in range(6):
    x, is_sound = torch.randn(8, 4) + torch.distributed.get_rank(), (step, torch.distributed.get_rank()) != (3, 1)
    loss = (parallel(x).abs() * is_sound).log().mean()  # origin
    optimizer.zero_grad()
    loss.backward()
    numpy.save(f"before-{{torch.distributed.get_rank()}}", model[0].weight.detach())
    optimizer.step()
"""
    (tmp_path / "train.py").write_text(source)
    launch = ["torchrun", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [sys.executable, "-m", "tensorboard_plugin_tfdbg", "run", "--guard", "--logdir", "logs", *launch]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [*command, "--local-addr=127.0.0.1", "train.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    (job,) = tfdbg.open_logdir(tmp_path / "logs").values()
    finding = job.diagnose().findings[0]
    assert (finding.worker, finding.op_type, finding.training_step) == ("rank 1", "log", 3), done.stderr
    assert (finding.line, done.returncode) == (line_of(source, "# origin"), 1)
    assert "another rank" in " ".join(done.stderr.replace("[rank0]:", "").split())
    assert finding.root.fix.startswith("Keep the input above 0")  # The op is the program's own, and in no library.
    saved = [np.load(path)["0.weight"] for path in tmp_path.glob("logs/*/step-3/weights.npz")]
    np.testing.assert_array_equal(saved, [np.load(tmp_path / "before-1.npy")] * 2)
