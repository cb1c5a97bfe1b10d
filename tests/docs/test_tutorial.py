"""Follows the tutorial and the guide to Keras as a reader would.

A `python` block is saved under the name in its first line, a `diff` block edits train.py, and each command of a
`console` block is run and must print what the block shows. A line of `...` stands for any lines, and `...` within a
line for any text.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from ..support import backends
from ..support.tensorboard_process import WITHOUT_TENSORFLOW
from .pages import ROOT, TUTORIAL, code_blocks

FOLDER_IN_THE_PAGE = "/home/ann/siamese"


@pytest.fixture
def follow(tmp_path, monkeypatch, start_tensorboard):
    """Gives what each command printed. For `tensorboard`, that is its overview."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")  # The verdict is wrapped to fit.

    def follow(page, backend):
        outputs = {}
        for language, text in code_blocks(page):
            if language == "python":
                Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
            elif language == "diff":
                apply_diff(text, Path("train.py"))
            elif language == "console":
                for command, quoted in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                    program, *arguments = shlex.split(command)
                    if program == "tensorboard":
                        outputs[program] = start_tensorboard(*arguments, command=WITHOUT_TENSORFLOW).wait_until_read()
                    else:
                        outputs[command] = run([*backends.command(backend, program), *arguments])
                        assert shows(quoted, outputs[command]), f"$ {command}\n{outputs[command]}"
        return outputs

    return follow


def apply_diff(diff, path):
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    assert path.read_text().count(before) == 1
    path.write_text(path.read_text().replace(before, after))


def run(command):
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert bool(process.returncode) == ("NonFiniteError" in process.stdout), process.stdout
    return process.stdout.lstrip().replace(str(Path.cwd()), FOLDER_IN_THE_PAGE)


def shows(quoted, output):
    """The last digits of a loss may differ between machines."""
    quoted, output = (re.sub(r"(loss( is)?) 0\.\d+", r"\1 finite", text) for text in (quoted, output))
    patterns = (re.escape(line).replace(r"\.\.\.", ".*") for line in quoted.splitlines())
    return re.fullmatch("".join("(.*\n)*" if one == ".*" else one + "\n" for one in patterns), output)


def test_the_tutorial_goes_as_it_says(follow):
    outputs = follow(TUTORIAL, "pytorch")
    assert [(run["name"], run["verdict"]) for run in outputs["tensorboard"]["runs"]] == [("first", "harmful")]
    first, second, third = map(float, re.findall(r"loss (\S+)", outputs["tfdbg run --logdir logs/fixed train.py"]))
    assert first > second > third


@pytest.mark.parametrize("backend", backends.BACKENDS)
@pytest.mark.thorough(but=["tensorflow"])
def test_the_guide_to_keras_holds_on_each_backend(follow, backend):
    outputs = follow(ROOT / "docs" / "guides" / "keras.md", backend)
    first, second, third = map(float, re.findall(r"loss: (\S+)", outputs["python train.py"]))
    assert first > second > third
