"""TensorFlow streams the graph that it runs: pruned, fused, and with oneDNN's ops. Causes are the same for that."""

import contextlib
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

from ..support.dumps import diagnose, read
from .listener import Listener

PROGRAM = """
tf, inf = v1, np.inf
for name, (formula, feed, trains) in {cases!r}.items():
    with v1.Graph().as_default():
        x = v1.placeholder("float32", [1, 2], name="x")
        w, b = v1.Variable(np.eye(2, dtype="float32")), v1.Variable([0.0, 0.0])
        h = v1.nn.bias_add(v1.matmul(x, w), b)
        result = v1.reduce_sum(eval(formula))
        fetch = v1.train.GradientDescentOptimizer(0.1).minimize(result) if trains else result
        sess = v1.Session()
        sess.run(v1.global_variables_initializer())
        Grpc(sess, ADDRESS + "/" + name).run(fetch, {{x: [feed]}})
"""


class Case(NamedTuple):
    formula: str
    feed: list[float]
    trains: bool  # Only the update is fetched, so the loss is never computed.
    op_type: str
    cause: str
    advice: str
    ran: str  # The type of an op in the graph that was sent.


# fmt: off
CASES = {
    "pruned_log": Case("tf.log(h)", [0, 1], True, "Log", "log_of_zero", "tf.math.log(tf.maximum", "Reciprocal"),
    "pruned_log1p": Case("tf.log1p(h)", [-1, 1], True, "Log1p", "log_of_zero", "tf.math.log(", "Reciprocal"),
    "pruned_division": Case("3 / h", [0, 1], True, "RealDiv", "division_by_zero", "divide_no_nan", "RealDiv"),
    "pruned_power": Case("h ** 0.3", [0, 1], True, "Pow", "gradient_at_zero", "tf.pow(", "Pow"),
    "pruned_softmax": Case("tf.log(tf.nn.softmax(h))", [0, 200], True, "Log", "log_of_zero", "log_softmax", "Softmax"),
    "fused_log": Case("-tf.log(h) * w[0, 0]", [0, 1], True, "Log", "log_of_zero", "tf.math.log(", "Log+Neg"),
    "softmax": Case("tf.log(1 - tf.nn.softmax(h))", [0, 200], False, "Log", "log_of_zero", "log_softmax", "Softmax"),
    "masked_softmax": Case("tf.nn.softmax(tf.where_v2(h > 5, h, -inf))", [1, 2], False, "Softmax",
                           "fully_masked_softmax", "-1e9", "Softmax"),
    "dense_sigmoid": Case("tf.log(1 - tf.sigmoid(h))", [0, 50], False, "Log", "log_of_zero", "log_sigmoid",
                          "MatMul+BiasAdd+Sigmoid"),
    "chain": Case("-tf.log(tf.sigmoid(x))", [0, -200], False, "Log", "log_of_zero", "log_sigmoid", "Sigmoid+Log+Neg"),
    "root_chain": Case("tf.tanh(tf.sqrt(x))", [-1, 1], False, "Sqrt", "sqrt_of_negative", "tf.maximum", "Sqrt+Tanh"),
    "two_suspects": Case("tf.log(tf.exp(x))", [-200, 1], False, "Exp+Log", "unexplained", "tfdbg run", "Exp+Log"),
}
# fmt: on


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """oneDNN is chosen as TensorFlow is imported, so the program needs a process of its own."""
    listener = Listener(tmp_path_factory.mktemp("logdir"))
    source = listener.source(PROGRAM.format(cases={name: case[:3] for name, case in CASES.items()}))
    with contextlib.ExitStack() as stack:
        stack.callback(listener.stop)
        found = stack.enter_context(listener.new_runs())
        settings = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1", "CUDA_VISIBLE_DEVICES": ""}
        subprocess.run([sys.executable, "-c", source], env=settings, check=True)
    return {folder.name[20:]: folder for folder in found}


@pytest.mark.parametrize("name", CASES)
def test_the_cause_and_the_advice_are_those_of_the_op_as_written(runs, name):
    case, (finding,) = CASES[name], [one for one in diagnose(runs[name]).findings if one.harmful]
    assert (finding.op_type, finding.cause) == (case.op_type, case.cause)
    assert case.advice in finding.suggestion
    types = {op.type for op in read(runs[name]).graphs.ops}
    assert case.ran in types
    assert not [op_type for op_type in types if op_type.startswith("_")]
