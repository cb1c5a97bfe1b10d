"""Which files are those of JAX and its libraries, and what their frames say of an op."""

from __future__ import annotations

import re

from ..code_owners import FrameworkCode
from ..formulas import Family
from ..keras_frames import KERAS_CODE, classify_keras_frame
from ..kinds import FrameKind

CODE = FrameworkCode(
    packages=f"jax|jaxlib|flax|optax|chex|equinox|haiku|{KERAS_CODE.packages}",
    source=rf"/(jax|optax)/_src/|{KERAS_CODE.source}",
)
_OPTAX = re.compile(r"/optax/(?!losses/)")
_UPDATES = ("update", "update_fn", "apply_updates")
# Formulas that other frameworks have as one op.
_COMPOSITES = {
    **dict.fromkeys(("softmax", "_softmax", "_softmax_deprecated", "log_softmax"), Family.SOFTMAX),
    "softmax_cross_entropy_with_integer_labels": Family.LABEL_LOSS,
    **dict.fromkeys(("logpdf", "logpmf"), Family.DENSITY),
}


def classify_frame(path: str, function: str) -> FrameKind:
    kind, path = classify_keras_frame(path, function), path.replace("\\", "/")
    return kind._replace(
        in_optimizer=kind.in_optimizer or (function in _UPDATES and bool(_OPTAX.search(path))),
        in_metric=kind.in_metric or path.endswith("/nnx/training/metrics.py"),
        in_loss_scaling=kind.in_loss_scaling or path.endswith("/flax/training/dynamic_scale.py"),
        in_rate_schedule=kind.in_rate_schedule or "/optax/schedules/_schedule" in path,
        computes=_COMPOSITES.get(function),
    )
