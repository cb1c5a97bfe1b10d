"""Programs in all three frameworks. A model wrote them, and their answers, without sight of the code."""

import re
import subprocess
from pathlib import Path

import pytest

from ..support import backends
from ..support.cases import needs_keras_3
from ..support.dumps import diagnose

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).parent.glob("blind_symptoms/*.py"))}
IN_CI = [
    "vq_autoencoder",
    "contrastive_pairs",
    "topk_dictionary",
    "gradual_unfreezing",
    "lora_both_zero",
    "lora_standard",
]


@needs_keras_3
@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.thorough
@pytest.mark.exhaustive(but=IN_CI)
def test_the_first_symptom(tmp_path, name):
    source = PROGRAMS[name].read_text()
    backend = "pytorch" if "\nimport torch" in source else "jax" if "\nimport jax" in source else "tensorflow"
    command = [*backends.command(backend, "tfdbg"), "run", "--logdir", tmp_path, PROGRAMS[name]]
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    diagnosis, answers = diagnose(tmp_path), re.search(r"symptom=(\S+)", source)[1].split("|")
    assert next((one.kind for one in diagnosis.symptoms), "none") in answers, str(diagnosis)
    assert ("shows a symptom" in errors, diagnosis.verdict in ("clean", "harmless")) == (answers != ["none"], True)
