"""Each program in tests/cases states its answer in its docstring, and has `# origin` on the line to blame.

    expect: harmful op=Log phase=forward step=3 training_step=3 cause=log_of_zero root=formula
    expect under stock: stage=null
    mistaken under guard: step

The verdict comes first. A harmful one needs each of those fields, and `stage` unless that is `training`. `a|b` allows
either, and `1..3` any number in that range. `expect under` changes the answer for a recorder (`record`, `stock` or
`guard`) or a mode that cannot know as much. `mistaken under` names fields that the diagnosis is known to get wrong.

`root` is the root's kind. TensorFlow's recorder keeps no ranges, and `stock_root` says what follows from its dump.

The answers are model-written, from reading the programs or running them without a recorder.
"""

import re
from importlib import metadata

import pytest

from .dumps import line_of
from .recorder import CASES

SOURCES = {path.stem: path.read_text() for path in sorted(CASES.glob("*.py"))}
FOR_TENSORFLOWS_RECORDER = [name for name, source in SOURCES.items() if "needs: own recorder" not in source]
# Some of each style, phase and verdict, for a run without --thorough.
USUAL = """
attention_mask attention_mask_full_row cholesky_preconditioner complex_whitening_silence cond_in_nested_while
constant_column divergence eager_mask eager_mask_harmful fused_adam_half half_cast jacobian_of_root keras_loss log_zero
log_zero_eager loop_overflow loss_scaling mask_then_overflow mirrored_replicas nan_argument nan_in_dataset norm_gradient
v1_gradient v1_loop_minimum v1_nan_feed v1_session where_gradient worker_thread xla_shortest_paths xla_warmup_overshoots
""".split()  # noqa: SIM905
FIELDS = ("op", "line", "phase", "step", "training_step", "cause", "stage", "root")
HAS_KERAS_3 = int(metadata.version("keras").split(".")[0]) >= 3


needs_keras_3 = pytest.mark.skipif(not HAS_KERAS_3, reason="The programs are written for Keras 3")


def skip_if_it_needs_keras_3(source):
    if not HAS_KERAS_3 and re.search(r"keras\.ops|keras import .*ops|LossScaleOptimizer|optimizer\.apply\(", source):
        pytest.skip("The program is written for Keras 3")


def answer_of(source, *recorded_by):
    answer = {"stage": "training"}
    if "# origin" in source:
        answer["line"] = str(line_of(source, "# origin"))
    for heading in ("expect", *(f"expect under {name}" for name in recorded_by)):
        answer.update(word.split("=") if "=" in word else ("verdict", word) for word in _words(source, heading))
    of_stock = answer.pop("stock_root", None)
    return answer | ({"root": of_stock} if of_stock and "stock" in recorded_by else {})


def _words(source, heading):
    return " ".join(re.findall(rf"^{heading}: (.*)$", source, re.MULTILINE)).split()


def mistakes_under(recorder):
    """As parameters: the name of a case, and a field."""
    wrong = pytest.mark.xfail(strict=True, raises=AssertionError, reason="The diagnosis gets this field wrong")
    return [
        pytest.param(name, field, marks=wrong)
        for name, source in SOURCES.items()
        for field in _words(source, f"mistaken under {recorder}")
    ]


def check(diagnosis, source, recorder, mode=None):
    answer = answer_of(source, recorder, mode)
    assert diagnosis.verdict == answer["verdict"], diagnosis
    if diagnosis.verdict != "harmful":
        return
    assert diagnosis.findings[0].file.endswith("train.py")
    unchecked = _words(source, f"mistaken under {recorder}")
    if not HAS_KERAS_3 and ("keras" in source or answer["cause"] == "divergence"):
        # Keras 2 reads its batches with other ops, and draws other weights.
        varying = {"bad_input": ["op"], "divergence": ["op", "line", "phase", "step", "training_step"]}
        unchecked += varying.get(answer["cause"], [])
    if mode is not None and diagnosis.findings[0].root is None:  # Some modes leave the origin in doubt.
        unchecked.append("root")
    for field in FIELDS:
        if field not in unchecked:
            check_field(diagnosis, answer, field)


def check_field(diagnosis, answer, field):
    finding, allowed = diagnosis.findings[0], answer[field]
    found = getattr(finding, "op_type" if field == "op" else field)
    found = found.kind if field == "root" and found else found
    if ".." in allowed:
        least, most = map(int, allowed.split(".."))
        assert least <= found <= most, (field, finding)
    else:
        assert ("null" if found is None else str(found)) in allowed.split("|"), (field, finding)
