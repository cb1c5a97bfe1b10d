"""The package as a user gets it. These tests download its requirements from the package index."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from ..support.dumps import line_of
from ..support.programs import EARLY_FAULT

PROGRAM = EARLY_FAULT.replace("STEPS", "8")
STATIC = "tensorboard_plugin_tfdbg/static"


@pytest.fixture(scope="module")
def dump(record):
    return record.program(PROGRAM)


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def check(diagnosis):
    (finding,) = diagnosis["findings"]
    assert diagnosis["verdict"] == "harmful"
    assert (finding["cause"], finding["op_type"], finding["step"]) == ("log_of_zero", "Log", 5)
    assert finding["line"] == line_of(PROGRAM, "# origin")


def test_it_brings_no_tensorflow_and_does_not_lean_on_the_checkout(installed):
    python = installed / "bin/python"
    assert "No module named 'tensorflow'" in run(python, "-c", "import tensorflow").stderr
    home = run(python, "-c", "import tensorboard_plugin_tfdbg as tfdbg; print(tfdbg.__file__)").stdout
    assert home.startswith(str(installed))


def test_a_wheel_built_from_the_sdist_holds_the_same(installed, repository, tmp_path):
    source = shutil.copytree(repository, tmp_path / "source")
    done = run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source)
    assert done.returncode == 0, done.stdout + done.stderr

    (packages,) = installed.glob("lib/*/site-packages")
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        built = {name: wheel.read(name) for name in wheel.namelist() if not name.endswith(("RECORD", "WHEEL"))}
    assert built == {name: (packages / name).read_bytes() for name in built}
    files = [file for file in packages.glob("tensorboard_plugin_tfdbg/**/*.*") if file.suffix != ".pyc"]
    assert files and {file.relative_to(packages).as_posix() for file in files} <= set(built)


def test_the_command_diagnoses_a_dump(installed, dump):
    done = run(installed / "bin/tfdbg", "diagnose", dump, "--json")
    assert (done.returncode, done.stderr) == (1, "")
    check(json.loads(done.stdout)["runs"][0])


def test_tensorboard_serves_the_page_and_the_diagnosis(installed, repository, dump, start_tensorboard):
    server = start_tensorboard("--logdir", dump, command=[installed / "bin/tensorboard"])
    name = server.wait_until_read()["default_run"]
    check(server.get("diagnosis", run=name)["diagnosis"])

    tab = json.loads(server.fetch("data/plugins_listing")[1])["tfdbg"]
    assert tab["enabled"]
    module = server.fetch(tab["loading_mechanism"]["module_path"].lstrip("/"))
    assert module == (200, (repository / STATIC / "index.js").read_bytes())
    for file in (repository / STATIC).iterdir():
        assert server.fetch(f"data/plugin/tfdbg/static/{file.name}") == (200, file.read_bytes())


def test_a_build_without_the_bundle_fails_and_names_every_script(repository, tmp_path):
    source = shutil.copytree(repository, tmp_path / "source")
    scripts = [file.name for file in (source / STATIC).glob("*.js")]
    shutil.rmtree(source / STATIC)

    done = run(sys.executable, "-m", "build", "--no-isolation", "--wheel", source)

    assert done.returncode != 0
    (message,) = [line for line in (done.stdout + done.stderr).splitlines() if "npm run build" in line]
    assert scripts and all(name in message for name in scripts)
