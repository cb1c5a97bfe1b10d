"""A faulty program of each kind, with `# here` on the line to blame. Its twin is what its suggestion makes of it.

The programs and their answers are model-written.
"""

import re
from typing import NamedTuple

from ..support.dumps import diagnose
from ..support.recorder import printed

ANNOUNCEMENT = "tfdbg: The training shows a symptom."

DATA = """
import keras
import numpy as np
import tensorflow as tf
from keras.layers import Dense

keras.utils.set_random_seed(0)
x = np.random.default_rng(0).normal(size=(512, 8)).astype("float32")
y = x[:, :1] + x[:, 1:2]
labels = (y > 0).astype("float32")
"""
HALF = 'keras.mixed_precision.set_global_policy("mixed_float16")\n'
FIT = """
print("losses:", *model.fit(x, y, batch_size=16, epochs=4, shuffle=False, verbose=0).history["loss"])
"""
SCORE = """
print("unexplained:", np.mean(np.square(np.array(model(x), float) - y)) / y.var())
"""


def sequential(*layers, compiled='keras.optimizers.Adam(0.01), "mse"', before="", after=FIT):
    lines = "".join(f"    {layer}\n" if "#" in layer else f"    {layer},\n" for layer in layers)
    model = f'model = keras.Sequential([\n    keras.Input((8,)),\n{lines}], name="net")\n'
    return f"{DATA}{before}\n{model}model.compile({compiled})\n{after}"


class Fault(NamedTuple):
    source: str
    kind: str
    layer: str | None
    steps: range | int
    evidence: str  # A pattern.
    suggestion: str  # The words that `cure` follows.
    cure: tuple[str, str]

    @property
    def twin(self):
        assert self.source.count(self.cure[0]) == 1
        return self.source.replace(*self.cure) + SCORE


NORM = """
class Norm(keras.layers.Layer):
    def call(self, h):
        return h * tf.math.rsqrt(tf.reduce_mean(tf.square(h), -1, keepdims=True) + 1e-4)  # here

x *= 1000
"""
ROOT = """
class Compress(keras.layers.Layer):
    def call(self, h):
        return tf.sqrt(tf.square(tf.nn.relu(tf.cast(h, tf.float32))))  # here
"""
DEAD = 'Dense(32, "relu", bias_initializer=keras.initializers.Constant(-20), name="hidden"),  # here'
OUT, WIDE_OUT = 'Dense(1, name="out")', 'Dense(1, dtype="float32", name="out")'
ROUND = "keras.layers.Lambda(lambda h: tf.round(h)),  # here"

FAULTS = {
    "square_in_half": Fault(
        sequential("Dense(32)", 'Norm(name="norm")', WIDE_OUT, before=HALF + NORM),
        *("silent_overflow", "norm", 0),
        r"Square made \+Inf.* Rsqrt, where all 16 elements of its result are 0\.",
        'Make that layer with dtype="float32".',
        ('Norm(name="norm")', 'Norm(name="norm", dtype="float32")'),
    ),
    "root_of_zero_in_half": Fault(
        sequential("Dense(32)", 'Compress(name="compress")', WIDE_OUT, before=HALF + ROOT),
        *("loss_scale_collapse", "compress", 0),
        r"has fallen from 32768 to .* Since step 0, (\d+) of \1 updates were skipped.* gradient of Sqrt is",
        "as in tf.sqrt(x + 1e-12)",
        ("tf.float32))))", "tf.float32))) + 1e-12)"),
    ),
    "tiny_loss_in_half": Fault(
        sequential(
            'Dense(32, "relu")',
            OUT,
            compiled='keras.optimizers.SGD(3e6), "mse", loss_weights=1e-8, auto_scale_loss=False,  # here\n',
            before=HALF,
        ),
        *("gradient_underflow", "out", 0),
        r"A gradient of at most \S+e-09 reaches Cast, and after it, in float16, it is 0\.",
        "Scale the loss, with keras.optimizers.LossScaleOptimizer.",
        ("keras.optimizers.SGD(3e6)", "keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD(3e6))"),
    ),
    "negative_bias": Fault(
        sequential(DEAD, OUT),
        *("dead_units", "hidden", 0),
        r"All 32 units that were looked at in the Relu of hidden gave 0 for every input since step 0",
        "Let this layer's bias start at 0",
        ("Constant(-20)", "Constant(0)"),
    ),
    "raw_inputs_to_tanh": Fault(
        sequential('Dense(32, "tanh", name="hidden"),  # here', OUT, before="x = 1e5 + 100 * x"),
        *("saturated_units", "hidden", 0),
        r"In the Tanh of hidden, 100% of the results have been at the ends of their range since step 0",
        "Standardise the model's inputs",
        ("x = 1e5 + 100 * x", "x = 1e5 + 100 * x\nx = (x - x.mean(0)) / x.std(0)"),
    ),
    "rounded_code": Fault(
        sequential('Dense(2, name="encoder")', ROUND, OUT),
        *("no_gradient", "encoder", 0),
        r"No gradient reaches \S*encoder/kernel and \S*encoder/bias, because Round has none\.",
        "x + tf.stop_gradient(f(x) - x)",
        ("tf.round(h)", "h + tf.stop_gradient(tf.round(h) - h)"),
    ),
    "softmax_of_one": Fault(
        sequential('Dense(32, "relu")', 'Dense(1, "softmax", name="out"),  # here', before="y = labels"),
        *("no_gradient", "out", 0),
        r"have been (exactly 0|mere rounding errors) since step 0\. A gradient of 0\.12 reaches Softmax, "
        r"which gives (0|\S+e-\d\d)\.",
        "use a sigmoid",
        ('"softmax"', '"sigmoid"'),
    ),
    "zero_weights": Fault(
        sequential(
            'Dense(32, "tanh", kernel_initializer=start)',
            'Dense(1, kernel_initializer=start, name="out"),  # here',
            before='start = "zeros"',
        ),
        *("no_gradient", "out", 0),
        r"The gradients of dense have been exactly 0 since step 0\. A gradient of \S+ reaches MatMul, which gives 0\.",
        "Start them at random, by the default initializer",
        ('"zeros"', '"glorot_uniform"'),
    ),
    "deep_sigmoids": Fault(
        sequential(
            '*(Dense(16, "sigmoid", name=f"d{n}") for n in range(8)),  # here',
            OUT,
            compiled='keras.optimizers.SGD(0.03), "mse"',
        ),
        *("vanishing_gradient", "d0", 0),
        r"shrinks from \S+ in out to \S+e-0[5-7] in d0, about [3-5](\.\d)? times in each of 8 layers",
        "Use ReLU with He initialization in the hidden layers",
        ('"sigmoid"', '"relu", kernel_initializer="he_normal"'),
    ),
    "wild_target": Fault(
        sequential(
            'Dense(16, "tanh")',
            OUT,
            compiled='keras.optimizers.Adam(0.01), "mse",  # here\n',
            before="y[20 * 16 + 3] = 1e6",
        ),
        *("spike", None, 20),
        r"In step 20 the loss leapt from about \S+ to 6\.25e\+10\. In that step, row 3 of y held 1000000",
        "Drop or correct the rows of y",
        ("= 1e6", "= 1e6\nx, y = np.delete(x, 20 * 16 + 3, 0), np.delete(y, 20 * 16 + 3, 0)"),
    ),
    "rate_past_stability": Fault(
        sequential('Dense(1, name="out"),  # here', compiled='keras.optimizers.SGD(0.012), "mse"', before="x *= 8"),
        *("growth", "out", range(40)),
        r"The weight \S*out/kernel has grown from \S+ to \S+e\+\d\d since step \d+, and goes on growing",
        "Lower the learning rate tenfold",
        ("SGD(0.012)", "SGD(0.0012)"),
    ),
}


def run(record, source, recorder="record"):
    """Its diagnosis, and what was printed."""
    dump = record.program(source, None, recorder=recorder)
    return diagnose(dump), printed(dump)


def kinds_in(diagnosis):
    return [symptom.kind for symptom in diagnosis.symptoms]


def losses_in(output):
    return [float(word) for word in re.search(r"^losses: (.*)$", output, re.MULTILINE)[1].split()]
