"""The dialect of PyTorch, and of the libraries that run its loops."""

from __future__ import annotations

import re

from ..advice import NORM_FIX, STD_FIX, Advice, LibraryFix
from ..code_owners import FrameworkCode
from ..dialect import Dialect
from ..keras_frames import KERAS_CODE, classify_keras_frame
from ..kinds import FrameKind, OpKind
from ..naming import Naming
from . import op_kinds

MODULE_FRAME = "<in module "  # Then its path, and ">". It stands for the frame that calls the module's `forward`.
_OPTIMIZER = re.compile(r"[\\/]torch[\\/]optim[\\/]")
_SETS_WEIGHTS = ("load_state_dict", "_load_from_state_dict")


def _spelled(in_torch: str, in_keras: str) -> tuple[str, ...]:
    return f"torch.{in_torch}", f"keras.ops.{in_keras}"


_ADVICE = Advice(
    functions={
        **{name: f"torch.{name}" for name in op_kinds.names("abs eye log logsumexp pow rsqrt sign sqrt where")},
        **{name: f"torch.{name}" for name in ("log_softmax", "softmax")},
        "clip": "torch.clamp",
        "maximum": "torch.clamp_min",
        "log_sigmoid": "torch.nn.functional.logsigmoid",
        "softplus": "torch.nn.functional.softplus",
        "stop_gradient": "torch.detach",
    },
    spellings={
        "clip": _spelled("clamp", "clip"),
        "maximum": _spelled("clamp_min", "maximum"),
        "softplus": _spelled("nn.functional.softplus", "softplus"),
        "sqrt": _spelled("sqrt", "sqrt"),
        "variance": _spelled("var", "var"),
        "cast": ("keras.ops.cast",),
        "safe_division": ("keras.ops.divide_no_nan",),
    },
    inside_library={"std": LibraryFix(STD_FIX.fix), "norm": NORM_FIX},
    framework="PyTorch",
    pipeline="the data's preparation",
    compiled_function="compiled function",
    compiling_decorator="@torch.compile",
    safe_division="torch.where(d == 0, 1, d) for the divisor d",
    loss_from_logits="a loss that takes logits, such as cross_entropy or binary_cross_entropy_with_logits",
    mixed_precision="keep the model in float32, and run it under torch.autocast with a torch.amp.GradScaler",
    loss_scaling="torch.amp.GradScaler",
    layer_in_float32="Run that module under torch.autocast(device, enabled=False), on x.float()",
    op_in_float32="Compute that line on x.float(), under torch.autocast(device, enabled=False)",
    input_in_float32="cast the input with x.float(), and leave autocast with torch.autocast(device, enabled=False)",
    leaky_rectifier="torch.nn.LeakyReLU",
    normalization="torch.nn.LayerNorm",
    gradient_clipping="call torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0) before optimizer.step()",
    freezing="call requires_grad_(False) on them",
    check_numerics="an assert on torch.isfinite(x).all()",
    nothing_recorded="No op of PyTorch's has used a parameter, or made NaN or Inf.",
    record_inputs="Look at the inputs of this op, which tfdbg run --guard saves in values.npz.",
)


class PyTorchNaming(Naming):
    def unnumbered(self, op_name: str) -> str:
        """The blocks of a stack repeat one another."""
        return re.sub(r"\.\d+(?=\.)", "", op_name)

    def module_in(self, function: str) -> str | None:
        return function[len(MODULE_FRAME) : -1] if function.startswith(MODULE_FRAME) else None


class PyTorch(Dialect):
    name = "pytorch"
    advice = _ADVICE
    naming = PyTorchNaming()
    code = FrameworkCode(
        packages=f"torch|torchmetrics|(pytorch_)?lightning(_fabric)?|accelerate|{KERAS_CODE.packages}",
        source=KERAS_CODE.source,
        generated=r"^<eval_with_key>|/torchinductor_",
    )

    def classify_op(self, op_type: str) -> OpKind:
        return op_kinds.kind_of(op_type)

    def classify_frame(self, path: str, function: str) -> FrameKind:
        kind = classify_keras_frame(path, function)
        return kind._replace(
            stage=kind.stage if "keras" in path else None,  # Lightning validates within its `fit`.
            takes_gradient=function == "_engine_run_backward",
            in_optimizer=kind.in_optimizer or bool(_OPTIMIZER.search(path)),
            in_metric=kind.in_metric or "torchmetrics" in path,
            in_loss_scaling=kind.in_loss_scaling or path.endswith("grad_scaler.py"),
            in_dropout="dropout" in function,
            sets_weights=kind.sets_weights or function in _SETS_WEIGHTS,
        )


PYTORCH = PyTorch()
