"""Advice in the API of JAX, Flax and Optax."""

from ..advice import NORM_FIX, STD_FIX, Advice, LibraryFix


def _spelled(in_jax: str, in_keras: str) -> tuple[str, ...]:
    return f"jax.{in_jax}", f"keras.ops.{in_keras}"


ADVICE = Advice(
    functions={
        **{name: f"jnp.{name}" for name in ("abs", "clip", "eye", "log", "maximum", "pow", "sign", "sqrt", "where")},
        **{name: f"jax.nn.{name}" for name in ("log_sigmoid", "log_softmax", "logsumexp", "softmax", "softplus")},
        **{name: f"jax.lax.{name}" for name in ("rsqrt", "stop_gradient")},
    },
    spellings={
        **{name: _spelled(f"numpy.{name}", name) for name in ("clip", "maximum", "sqrt")},
        "cast": _spelled("numpy.astype", "cast"),
        "safe_division": ("keras.ops.divide_no_nan",),
        "softplus": _spelled("nn.softplus", "softplus"),
        "variance": _spelled("numpy.var", "var"),
    },
    inside_library={
        "std": STD_FIX,
        "norm": NORM_FIX,
        **dict.fromkeys(
            ("cosine_similarity", "cosine_distance"),
            LibraryFix("Give it an epsilon above 0.", "<f>(<x><rest>, epsilon=<least>)"),
        ),
    },
    framework="JAX",
    compiled_function="jitted function",
    compiling_decorator="jax.jit",
    safe_division="jnp.where(d == 0, 1, d) for the divisor d",
    loss_from_logits="a loss that takes logits, such as optax.softmax_cross_entropy",
    mixed_precision="cast to float16 only inside the model",
    loss_scaling="flax.training.dynamic_scale, or in Keras a LossScaleOptimizer",
    layer_in_float32='Make that layer with dtype="float32"',
    op_in_float32="Compute that line in float32, with x.astype(jnp.float32)",
    input_in_float32="cast the input with x.astype(jnp.float32), or give the layer dtype='float32'",
    leaky_rectifier="jax.nn.leaky_relu",
    normalization="a LayerNorm",
    gradient_clipping="chain optax.clip_by_global_norm(1.0) before the optimizer (in Keras, global_clipnorm=1.0)",
    freezing="leave them out of the tree that is differentiated",
    whole_step="put the gradient and the update in one jitted function",
    check_numerics="jnp.isfinite",
    nothing_recorded="No JAX op has been recorded.",
    record_inputs="Look at the inputs of this op, which tfdbg run --guard saves in values.npz.",
    record_inside_function="Record under jax.disable_jit() to be sure.",
    record_until_error="Record under jax.disable_jit() to see those computed before the error.",
)
