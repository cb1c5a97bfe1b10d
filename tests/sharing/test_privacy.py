"""What is to be left out is nowhere in the output's bytes, and is there when it is not to be."""

import json
import re
import struct

import pytest

from tensorboard_plugin_tfdbg.cli.main import main
from tensorboard_plugin_tfdbg.formats import side_file as annotations
from tensorboard_plugin_tfdbg.sharing.anonymizer import Anonymizer

from ..support.dumps import copy_of, diagnose, file_of, payloads, rewrite
from .comparing import all_bytes, share

HOST, VALUE = "gpu-box7.corp.example", 31337.25
PROGRAM = f"""
import pathlib, runpy, socket, sys
import tensorflow as tf
import tensorboard_plugin_tfdbg as tfdbg

socket.gethostname = lambda: "{HOST}"
script = pathlib.Path(sys.argv[1]).parent / "home" / ("ali" + "cia") / "model.py"
script.parent.mkdir(parents=True)
script.write_text('''
import tensorflow as tf  # On gpu-box7, with the data in %s.
@tf.function
def step(x, file):
    return x / [tf.strings.to_number(tf.strings.substr(file, 0, 1)), 1.0]  # %s
def train(step):
    for digit in "10":
        step(tf.fill([2], 125349 / 4), tf.constant(digit + __file__))
''' % (script.parent, "trade " + "secret"))
model = runpy.run_path(str(script))
step = model["step"]
START
model["train"](step)
"""
STARTS = {
    "stock": 'tf.debugging.experimental.enable_dump_debug_info(sys.argv[1], "FULL_TENSOR", -1)',
    "own": "tfdbg.record(sys.argv[1])",
    "guard": 'step = tfdbg.guard(step, sys.argv[1], on_failure="skip")',
}
SECRETS = {
    "--no-source": [b"trade secret", b"tf.strings.substr"],
    "--no-values": [b"31337", b"3.134e+04"]
    + [struct.pack(form, sign * VALUE) for form in ("<f", "<d", ">d") for sign in (1, -1)],
    "--anonymize": [b"gpu-box7", b"corp.example", b"alicia"],
}
RANDOM_ID = re.compile(rb"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # It may hold the digits by chance.


@pytest.fixture(params=STARTS)
def dump(request, record):
    return record.program(PROGRAM.replace("START", STARTS[request.param]), None)


def output_of(command, dump, folder, capsys, *flags):
    if command.startswith("--"):
        capsys.readouterr()
        assert main(["diagnose", str(dump), command, *flags]) == 1
        return capsys.readouterr().out.encode()
    return all_bytes(share(command, dump, folder / "output.zip", *flags).read_bytes())


@pytest.mark.parametrize("command", ["pack", "report", "--markdown", "--json"])
def test_each_flag_removes_its_secrets_and_no_others(dump, tmp_path, capsys, command):
    for given in SECRETS:
        output = RANDOM_ID.sub(b"", output_of(command, dump, tmp_path, capsys, given))
        for flag, secrets in SECRETS.items():
            assert any(secret in output for secret in secrets) == (flag != given), (given, flag)


def test_the_findings_stay_as_they_are(dump, tmp_path):
    pack = share("pack", dump, tmp_path / "run.zip", *SECRETS)
    ours, theirs = diagnose(pack).findings[0], diagnose(dump).findings[0]
    for field in ("step", "op_type", "op_name", "line", "cause", "certain", "count", "explanation", "consequence"):
        assert getattr(ours, field) == getattr(theirs, field)
    assert (ours.file, ours.code) == ("~/model.py", None)


def test_a_note_that_names_a_file_loses_the_host(dump, tmp_path, capsys):
    for file in dump.glob("tfdbg_events.*"):
        (tmp_path / file.name).write_bytes(file.read_bytes() + b"damage" * 9 * (file.suffix == ".execution"))
    (run,) = json.loads(output_of("--json", tmp_path, tmp_path, capsys, "--anonymize"))["runs"]
    assert any(".host-1.execution is damaged" in note for note in run["notes"])


def test_the_side_files_own_records_are_anonymized(record, tmp_path, capsys):
    program = f"""
        import socket, sys, keras, numpy as np, tensorboard_plugin_tfdbg as tfdbg

        socket.gethostname = lambda: "{HOST}"
        tfdbg.record(sys.argv[1])
        model = keras.Sequential([keras.layers.Dense(1)], name="on_" + socket.gethostname().partition(".")[0])
        model.compile("sgd", "mse", metrics=[keras.metrics.MeanAbsoluteError(model.name)])
        model.fit(np.full([2, 1], np.nan), np.ones([2, 1]), verbose=0)
    """
    dump = copy_of(record.program(program, None), tmp_path / "logs")
    path, unused = file_of(dump, "annotations"), "/data/roberta/.local/lib/python3.11/site-packages"
    written = list(map(annotations.decode, payloads(path)))
    (libraries,) = (one for one in written if isinstance(one, annotations.Libraries))
    libraries.packages.append(unused)
    remark = annotations.Remark(annotations.Note(f"{HOST} has no /home/alicia/data."))
    rewrite(path, map(annotations.encode, [*written, remark]))
    assert b"on_gpu-box7" in output_of("pack", dump, tmp_path, capsys)
    for command in ("pack", "report"):
        output = output_of(command, dump, tmp_path, capsys, "--anonymize")
        assert [secret for secret in (*SECRETS["--anonymize"], b"roberta") if secret in output] == []
    shared = diagnose(share("pack", dump, tmp_path / "run.zip", "--anonymize"))
    assert (shared.findings[0].model, shared.notes) == ("on_host-1", ("host-1 has no ~/data.",))


def test_the_command_says_what_it_includes(record, tmp_path, capsys):
    dump = record.program(PROGRAM.replace("START", STARTS["stock"]), None)
    share("pack", dump, tmp_path / "run.zip")
    said = capsys.readouterr().out
    assert str(dump.parent / "home" / "alicia" / "model.py") in said and "site-packages" not in said
    assert "every element of" in said and "truediv" in said
    share("pack", dump, tmp_path / "run.zip", *SECRETS)
    said = capsys.readouterr().out
    assert "Source files: none" in said and "Tensor values: none" in said and "replaced" in said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ann/p/train.py", "~/p/train.py"),
        ("/home/bob/p/train.py", "~user2/p/train.py"),
        ("C:\\Users\\Jo Doe\\train.py", "~user3\\train.py"),
        ('open("C:\\\\Users\\\\Jo Doe\\\\a")', 'open("~user3\\\\a")'),
        ("see /nfs/x/home/eve/data and /Users/eve", "see ~/data and ~"),
        ("/root/a.py, /rooted/a.py, a/root/b", "~/a.py, /rooted/a.py, a/root/b"),
        ("/scratch/ann/data, ann = annual", "/scratch/user/data, user = annual"),
        ("scp box:/home/eve/x /u/7/cy/x", "scp box:~/x ~user4/x"),
        ("/data/mine/x", "~/x"),
        ("Node1.lab.org:22 run_node1 node12", "host-1:22 run_host-1 node12"),
        ('"done\\nnode1"', '"done\\nhost-1"'),
        ("10.0.0.5 and 10 and localhost", "host-2 and 10 and localhost"),
        ("https://example.org/home/page dense/home/x", "https://example.org/home/page dense/home/x"),
    ],
)
def test_replacements(monkeypatch, text, expected):
    monkeypatch.setenv("HOME", "/data/mine")
    paths = ["/home/ann/a.py", "/home/bob/a.py", "C:\\Users\\Jo Doe\\a.py", "/u/7/cy/.local/lib/a.py"]
    assert Anonymizer(["node1.lab.org", "10.0.0.5", "localhost"], paths).text(text) == expected
