"""distilgpt2, from the Hugging Face Hub, is fine-tuned with `Trainer`."""

import pytest

from ..support.dumps import line_of
from .running import run

pytestmark = pytest.mark.thorough

PROGRAM = """
import torch, transformers

name = "distilbert/distilgpt2"
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
model = transformers.AutoModelForCausalLM.from_pretrained(name)
tokenizer.pad_token = tokenizer.eos_token
texts = [f"Run {{number}} went well{{', and so did the next' * (number % 2)}}." for number in range(8)]
rows = [tokenizer(text) for text in texts]


def sharpened(outputs, labels, num_items_in_batch=None):
    probabilities = (outputs.logits[:, :-1] / {temperature}).softmax(-1)
    chosen = probabilities.gather(-1, labels[:, 1:, None].clamp_min(0))
    return -chosen.log().mean()  # origin


settings = transformers.TrainingArguments(
    "out", per_device_train_batch_size=2, max_steps=4, save_strategy="no", report_to=[], use_cpu=True, disable_tqdm=True
)
collator = transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)
trainer = transformers.Trainer(model, settings, collator, rows, compute_loss_func={loss})
trainer.train()
"""


def test_it_is_not_harmful_when_it_is_healthy(tmp_path):
    ran = run(tmp_path, PROGRAM.format(temperature=1, loss=None))
    assert (ran.status, "tfdbg:" in ran.errors) == (0, False), ran.errors
    assert (ran.diagnosis.verdict in ("clean", "harmless"), ran.diagnosis.symptoms) == (True, ())


def test_a_planted_fault_is_found(tmp_path):
    source = PROGRAM.format(temperature="(0.01 if trainer.state.global_step == 2 else 1)", loss="sharpened")
    finding = run(tmp_path, source).diagnosis.findings[0]
    assert (finding.harmful, finding.op_type, finding.training_step, finding.cause) == (True, "log", 2, "log_of_zero")
    assert (finding.line, finding.model) == (line_of(source, "# origin"), "GPT2LMHeadModel")
