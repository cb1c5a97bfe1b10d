"""Advice in the API of TensorFlow and Keras."""

from ..advice import NORM_FIX, STD_FIX, Advice, LibraryFix


def _spelled(in_tensorflow: str, in_keras: str) -> tuple[str, ...]:
    return f"tensorflow.{in_tensorflow}", f"keras.ops.{in_keras}"


ADVICE = Advice(
    functions={
        **{name: f"tf.{name}" for name in ("abs", "eye", "maximum", "pow", "sign", "sqrt", "stop_gradient", "where")},
        **{name: f"tf.math.{name}" for name in ("log", "log_sigmoid", "rsqrt")},
        **{name: f"tf.nn.{name}" for name in ("log_softmax", "softmax", "softplus")},
        "clip": "tf.clip_by_value",
        "logsumexp": "tf.reduce_logsumexp",
    },
    spellings={
        **{name: _spelled(name, name) for name in ("cast", "maximum", "sqrt")},
        "clip": _spelled("clip_by_value", "clip"),
        "safe_division": _spelled("math.divide_no_nan", "divide_no_nan"),
        "softplus": _spelled("nn.softplus", "softplus"),
        "variance": _spelled("math.reduce_variance", "var"),
    },
    inside_library={
        **dict.fromkeys(("std", "reduce_std"), STD_FIX),
        **dict.fromkeys(("norm", "norm_v2", "reduce_euclidean_norm"), NORM_FIX),
        "normalize": LibraryFix("Use tf.math.l2_normalize, which has an epsilon."),
        "psnr": LibraryFix("Compute it from the mean squared error yourself, with 1e-10 added to that."),
        "ssim_multiscale": LibraryFix(
            "Use tf.image.ssim, or power_factors that are all 1. A scale whose similarity is 0 or less has no "
            "gradient under a fractional power."
        ),
    },
    framework="TensorFlow",
    pipeline="a tf.data pipeline",
    compiled_function="tf.function",
    compiling_decorator="@tf.function",
    safe_division="tf.math.divide_no_nan",
    loss_from_logits="a loss with from_logits=True",
    mixed_precision='use keras.mixed_precision.set_global_policy("mixed_float16"), and leave floatx at float32',
    loss_scaling="keras.optimizers.LossScaleOptimizer",
    layer_in_float32='Make that layer with dtype="float32"',
    op_in_float32="Compute that line in float32, with tf.cast(x, tf.float32)",
    input_in_float32="cast the input with tf.cast(x, 'float32'), or give the layer dtype='float32'",
    leaky_rectifier='"leaky_relu"',
    normalization="keras.layers.LayerNormalization",
    gradient_clipping="give the optimizer global_clipnorm=1.0",
    freezing="set trainable=False",
    check_numerics="tf.debugging.check_numerics",
    nothing_recorded="No TensorFlow op has been recorded.",
    record_whole_run="Record the whole run, with circular_buffer_size=-1 and no filters.",
    record_earlier_ops="Record the whole run, with circular_buffer_size=-1, to be sure.",
    record_every_op="Record without op_regex and tensor_dtypes to be sure.",
    record_inputs="Look at the inputs of this op, which tfdbg run --guard saves in values.npz.",
    record_unfused="To see which, record with tfdbg run, or set graph_options.rewrite_options.disable_meta_optimizer "
    "in the Session's config.",
    record_inside_function="Enable dumping before its first call, and take gradients inside the tf.function or with "
    "tf.config.run_functions_eagerly(True), to be sure.",
    record_until_error="tfdbg.enable_dump_debug_info keeps those computed before an error.",
)
