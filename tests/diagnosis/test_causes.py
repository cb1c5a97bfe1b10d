"""Every rule has a program that it must explain, and the same program with the suggested fix applied."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from tensorboard_plugin_tfdbg.diagnosis.explain.causes import RULES
from tensorboard_plugin_tfdbg.dialects.advice import Advice
from tensorboard_plugin_tfdbg.dialects.epsilons import Epsilons
from tensorboard_plugin_tfdbg.dialects.tensorflow.dialect import TENSORFLOW

from ..support.dumps import diagnose


class Example(NamedTuple):
    cause: str
    x: str
    faulty: str
    quote: str  # Part of the explanation.
    advice: str  # Part of the suggestion.
    fixed: str
    template: str = "forward"


FORWARD = """
import numpy as np
import tensorflow as tf

inf = float("inf")
variable = tf.Variable({x})

@tf.function
def step():
    x = variable * 1
    return {expression}

result = step()
"""
TEMPLATES = {
    "forward": FORWARD,
    "gradient": FORWARD.replace("return {expression}", "return tf.gradients({expression}, x)[0]"),
    "input": """
import numpy as np
import tensorflow as tf

x = np.array({x}, "float32")
result = tf.function(lambda batch: tf.reduce_sum(batch * 2))({expression})
""",
    "optimizer": """
import tensorflow as tf

dtype, epsilon = {expression}
w, m, v = (tf.Variable(tf.constant(values, dtype)) for values in ({x}, [0, 0], [0, 0]))

@tf.function
def step():
    settings = [tf.constant(value, dtype) for value in (0.9, 0.999, 0.01, 0.9, 0.999, epsilon)]
    names = ["beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon"]
    gradient = w * tf.constant([1, 0], dtype)
    tf.raw_ops.ResourceApplyAdam(var=w.handle, m=m.handle, v=v.handle, grad=gradient, **dict(zip(names, settings)))

step()
result = w * 1
""",
    "scaling": """
import tensorflow as tf

w, scale = tf.Variable({x}), tf.Variable(2.0**20)

@tf.function
def step():
    with tf.GradientTape() as tape:
        loss = tf.cast(tf.reduce_sum(tf.cast(w, tf.float16)), tf.float32) * scale
    gradient = tape.gradient(loss, w) / scale
    if tf.reduce_all(tf.math.is_finite(gradient)):
        w.assign_sub(0.01 * gradient)
    else:
        scale.assign({expression})

for _ in range(15):
    step()
result = w * 1
""",
}

# fmt: off
EXAMPLES = [
    Example("log_of_zero", "[0.0, 1.0, 0.0]", "tf.math.log(x)", "2 of its 3 inputs were 0", "tf.maximum(x, 1e-7)",
            "tf.math.log(tf.maximum(x, 1e-7))"),
    Example("log_of_zero", "[0.0, 200.0]", "tf.math.log(tf.nn.softmax(x))", "softmax before it", "log_softmax",
            "tf.nn.log_softmax(x)"),
    Example("log_of_zero", "[0.0, 50.0]", "tf.math.log(1 - tf.sigmoid(x))", "sigmoid before it", "log_sigmoid",
            "tf.math.log_sigmoid(-x)"),
    Example("log_of_negative", "[-1.0, 1.0]", "tf.math.log(x)", "1 of its 2 inputs was negative",
            "tf.maximum(x, 1e-7)", "tf.math.log(tf.maximum(x, 1e-7))"),
    Example("division_by_zero", "[0.0, 1.0]", "3.0 / x", "1 of its 2 divisors was 0", "divide_no_nan",
            "tf.math.divide_no_nan(3.0, x)"),
    Example("zero_over_zero", "[0.0, 0.0]", "x / tf.reduce_sum(x)", "its divisor was 0", "divide_no_nan",
            "tf.math.divide_no_nan(x, tf.reduce_sum(x))"),
    Example("sqrt_of_negative", "[-1e-7, 1.0]", "tf.sqrt(x)", "1 of its 2 inputs was negative",
            "tf.maximum(x, 1e-12)", "tf.sqrt(tf.maximum(x, 1e-12))"),
    Example("rsqrt_of_zero", "[0.0, 1.0]", "tf.math.rsqrt(x)", "1 of its 2 inputs was 0", "x + 1e-12",
            "tf.math.rsqrt(x + 1e-12)"),
    Example("pow_out_of_domain", "[-2.0, 1.0]", "x**0.3", "1 of its 2 bases was negative", "tf.sign(x)",
            "tf.sign(x) * tf.pow(tf.abs(x), 0.3)"),
    Example("pow_out_of_domain", "[0.0, 1.0]", "x**-1.5", "negative power of 0", "tf.maximum(x, 1e-7)",
            "tf.pow(tf.maximum(x, 1e-7), -1.5)"),
    Example("out_of_domain", "[1.0000001, 0.5]", "tf.acos(x)", "1 of its 2 inputs lay outside [-1, 1]",
            "clip_by_value", "tf.acos(tf.clip_by_value(x, -1 + 1e-6, 1 - 1e-6))"),
    Example("exp_overflow", "[100.0, 1.0]", "tf.exp(x) / tf.reduce_sum(tf.exp(x))", "above 88.7", "tf.nn.softmax",
            "tf.nn.softmax(x)"),
    Example("half_precision_overflow", "[300.0, 1.0]", "tf.square(tf.cast(x, tf.float16))",
            "1 of its 2 results passed 65,504", "bfloat16", "tf.square(tf.cast(x, tf.bfloat16))"),
    Example("overflow", "[1e20, 1.0]", "tf.square(x)", "largest float32", "normalize the inputs",
            "tf.square(x / tf.reduce_max(x))"),
    Example("empty_mean", "[1.0, 2.0]", "tf.reduce_mean(x[x > 5])", "empty", "divide_no_nan",
            "tf.math.divide_no_nan(tf.reduce_sum(x[x > 5]), tf.cast(tf.size(x[x > 5]), tf.float32))"),
    Example("failed_factorization", "[[1.0, 1.0], [1.0, 1.0]]", "tf.linalg.cholesky(x)", "not positive definite",
            "1e-4 * tf.eye", "tf.linalg.cholesky(x + 1e-4 * tf.eye(2))"),
    Example("fully_masked_softmax", "[1.0, 2.0]", "tf.nn.softmax(tf.where(x > 5, x, -inf))",
            "2 of its 2 inputs were -Inf", "-1e9", "tf.nn.softmax(tf.where(x > 5, x, -1e9))"),
    Example("zero_times_inf", "[0.0, 1.0]", "tf.nn.softmax(x * -inf)", "deliberate Inf", "tf.where",
            "tf.nn.softmax(tf.where(x > 0, -inf, 0.0))"),
    Example("inf_minus_inf", "[1.0, 2.0]", "(lambda m: m - tf.reduce_max(m))(tf.where(x > 5, x, -inf))", "cancelled",
            "1e9", "(lambda m: m - tf.reduce_max(m))(tf.where(x > 5, x, -1e9))"),
    Example("infinity_in_total", "[1.0, 9.0]", "tf.reduce_mean(tf.where(x > 5, x, -inf))", "deliberate Inf",
            "tf.where", "tf.reduce_mean(tf.where(x > 5, tf.where(x > 5, x, -inf), 0.0))"),
    Example("gradient_at_zero", "[0.0, 0.0]", "tf.sqrt(tf.reduce_sum(x * x))", "its input was 0", "tf.sqrt(x + 1e-12)",
            "tf.sqrt(tf.reduce_sum(x * x) + 1e-12)", "gradient"),
    Example("gradient_at_zero", "[0.0, 1.0]", "x**0.3", "1 of its 2 inputs was 0", "tf.pow(x + 1e-12, y)",
            "tf.pow(x + 1e-12, 0.3)", "gradient"),
    Example("gradient_at_zero", "[0.0, 0.0]", "tf.atan2(x, x)", "2 of its 2 inputs were 0",
            "as in x + 1e-12", "tf.atan2(x + 1e-12, x)", "gradient"),
    Example("gradient_at_boundary", "[1.0, 0.5]", "tf.acos(x)", "[-1, 1]", "clip_by_value",
            "tf.acos(tf.clip_by_value(x, -1 + 1e-6, 1 - 1e-6))", "gradient"),
    Example("where_gradient", "[0.0, 2.0]", "tf.where(x > 0, tf.math.log(x), 0.0)", "-Inf of Log", "second tf.where",
            "tf.where(x > 0, tf.math.log(tf.where(x > 0, x, 1.0)), 0.0)", "gradient"),
    Example("where_gradient", "[100.0, 2.0]", "tf.where(x < 50, tf.exp(x), x)", "+Inf of Exp", "second tf.where",
            "tf.where(x < 50, tf.exp(tf.where(x < 50, x, 1.0)), x)", "gradient"),
    Example("bad_input", "[1.0, np.nan]", "x", "argument batch", "np.isfinite", "x[np.isfinite(x)]", "input"),
    Example("optimizer_state", "[1, 2]", "tf.float16, 1e-8", "epsilon rounds to 0", "float32", "tf.float32, 1e-8",
            "optimizer"),
    Example("loss_scale_never_settles", "[1.0, 2.0]", "scale", "last 15 steps", "dynamic loss scaling", "scale / 2",
            "scaling"),
]
# fmt: on


def program(example, expression):
    return TEMPLATES[example.template].format(x=example.x, expression=expression)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.cause)
def test_the_cause_is_named_and_its_fix_works(record, example):
    finding = diagnose(record.program(program(example, example.faulty))).findings[0]
    assert (finding.harmful, finding.cause) == (True, example.cause)
    assert example.quote in finding.explanation
    assert example.advice in finding.suggestion

    fixed = program(example, example.fixed) + "assert tf.reduce_all(tf.math.is_finite(result))"
    assert diagnose(record.program(fixed)).verdict in ("clean", "harmless")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize(
    ("x", "faulty", "advised", "fixed"),
    [
        ("[0.0, 1.0]", "tf.sqrt(x)", r"tf\.sqrt\(x \+ .*?\)", "%s"),
        ("[0.0, 1.0]", "tf.math.log(x)", r"tf\.math\.log\(.*?\)\)", "%s"),
        ("[1.0, 0.5]", "tf.asin(x)", r"tf\.clip_by_value\(.*?\)", "tf.asin(%s)"),
    ],
    ids=["sqrt", "log", "asin"],
)
def test_the_advised_epsilon_is_not_rounded_away(record, dtype, x, faulty, advised, fixed):
    def narrow(expression):
        return TEMPLATES["gradient"].format(x=f"{x}, dtype=tf.{dtype}", expression=expression)

    (advice,) = re.findall(advised, diagnose(record.program(narrow(faulty))).findings[0].suggestion)
    record.check(narrow(fixed % advice) + "assert tf.reduce_all(tf.math.is_finite(result)), result")


def test_every_fix_has_an_example():
    advice_is_to_record_again = {"origin_not_recorded", "unexplained", "from_another_worker"}
    needs_magnitudes = {"divergence"}  # Its fix is tried in tests/recorder/test_growth.py.
    tried_elsewhere = {"label_out_of_range", "index_out_of_range", "ctc_no_alignment"}  # In tests/roots and dialects.
    exempt = advice_is_to_record_again | needs_magnitudes | tried_elsewhere
    # In tests/jax/test_programs.py and tests/pytorch/test_causes.py.
    of_other_frameworks = ("Drop or correct the values", "Load statistics", "Leave out such", "Give it correction=0")
    of_other_frameworks += ("When a gradient is not finite",)  # In tests/roots/test_lookalikes.py.
    for rule in RULES:
        if rule.suggestion and rule.cause not in exempt and not rule.suggestion.startswith(of_other_frameworks):
            assert any(
                rule.cause == example.cause and example.advice in rule.suggest(TENSORFLOW.advice)
                for example in EXAMPLES
            ), rule


def test_tensorflow_has_its_own_words_for_every_term_of_a_fix():
    terms = {term for rule in RULES for term in re.findall(r"{(\w+)}", rule.suggestion or "")}
    words = terms - set(Epsilons._fields)
    assert {term for term in words if TENSORFLOW.advice[term] == Advice()[term]} == set()


def test_a_dialect_without_advice_of_its_own_names_no_framework():
    suggestions = [rule.suggest(Advice()) or "" for rule in RULES]
    assert "Keep the input above 0, as in log(maximum(x, 1e-7))." in suggestions
    assert [text for text in suggestions if re.search(r"tf\.|TensorFlow|from_logits|circular_buffer|[{}]", text)] == []


def test_every_cause_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/reference/causes.md").read_text()
    assert [rule.cause for rule in RULES if f"### `{rule.cause}`" not in manual] == []
