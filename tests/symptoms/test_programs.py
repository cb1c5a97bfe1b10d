"""Whole programs. Those in blind/ were written without sight of the code, and each docstring states the answer.

The programs and their answers are model-written.
"""

import re
from pathlib import Path

import pytest

from ..support.cases import needs_keras_3
from .programs import ANNOUNCEMENT, DATA, kinds_in, run

pytestmark = needs_keras_3

REPORT = """
print("first loss", losses[0])
print("last loss", losses[-1])
"""
MOBILENET = """
labels = np.arange(64) % 2
images = (np.random.normal(size=(64, 32, 32, 3)) + labels[:, None, None, None]).astype("float32")
model = keras.applications.MobileNetV2((32, 32, 3), alpha=0.35, weights=None, classes=2)
model.compile("adam", "sparse_categorical_crossentropy")
losses = model.fit(images, labels, batch_size=16, epochs=55, verbose=0).history["loss"]
"""
RELATIVE_ERROR_OF_PRICES = """
model = keras.Sequential([keras.Input((8,)), Dense(32, "relu"), Dense(32, "relu"), Dense(1)])
model.compile(keras.optimizers.Adam(0.05), "mape")
losses = model.fit(x, 1e6 + 1e5 * y, batch_size=16, epochs=8, verbose=0).history["loss"]
"""
BLIND = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "blind").glob("*.py"))}
ANSWERS = {name: re.search(r"symptom=(\S+)", source)[1] for name, source in BLIND.items()}
HEALTHY = {name: source for name, source in BLIND.items() if ANSWERS[name] == "none"} | {
    "mobilenet": DATA + MOBILENET + REPORT,
    "relative_error_of_prices": DATA + RELATIVE_ERROR_OF_PRICES + REPORT,
}
IN_CI = """
amp_high_initial_scale confident_multilabel conv_bn_bias cross_validation dqn_target exact_fit freeze_then_finetune gan
inf_causal_mask lora_raw lstm_forecast manual_accumulation multitask raw_prices reinforce_bandit
relative_error_of_prices sparse_autoencoder sparse_recommender vae warmup_transformer
""".split()  # noqa: SIM905
# Their losses are no measure of what they have learned.
ADVERSARIAL_OR_REWARDED = ["gan", "reinforce_bandit"]


@pytest.mark.parametrize("name", HEALTHY)
@pytest.mark.thorough(but=["gan"])
@pytest.mark.exhaustive(but=IN_CI)
def test_a_healthy_program_has_no_symptom(record, name):
    diagnosis, output = run(record, HEALTHY[name])
    assert (kinds_in(diagnosis), diagnosis.unchecked_symptoms) == ([], ()), str(diagnosis)
    assert diagnosis.verdict in ("clean", "harmless")
    assert ANNOUNCEMENT not in output
    first, last = (float(re.search(f"^{which} loss (.*)$", output, re.MULTILINE)[1]) for which in ("first", "last"))
    assert last < first / 2 or name in ADVERSARIAL_OR_REWARDED


@pytest.mark.parametrize("name", HEALTHY)
@pytest.mark.exhaustive
def test_nor_has_it_under_the_guard(record, name):
    diagnosis, output = run(record, HEALTHY[name], "guard")
    assert kinds_in(diagnosis) == [], str(diagnosis)
    assert ANNOUNCEMENT not in output


@pytest.mark.parametrize("name", [name for name in BLIND if name not in HEALTHY])
@pytest.mark.thorough
@pytest.mark.exhaustive(but=["actor_pinned", "missing_targets_amp", "numpy_in_tape", "schedule_typo"])
def test_the_first_symptom_of_a_blind_program(record, name):
    diagnosis, output = run(record, BLIND[name])
    assert diagnosis.symptoms[0].kind in ANSWERS[name].split("|"), str(diagnosis)
    assert "\n  Symptom" in output


@pytest.mark.thorough
def test_a_collapse_has_the_advice_of_its_cause(record):
    (symptom,) = run(record, BLIND["missing_targets_amp"])[0].symptoms
    assert "NaN came from outside TensorFlow" in symptom.explanation
    assert symptom.suggestion.startswith("Find the bad rows")
