"""`tfdbg run` follows a program's Python children."""

import os
import re
import subprocess
import sys
import textwrap

import pytest

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main

from ..support.dumps import diagnose, line_of
from .test_run import run

TRIAL = """
import os, sys

def train(start):
    import tensorflow as tf

    w = tf.Variable(1.0)

    @tf.function
    def step(x):
        w.assign_sub(tf.math.log(x))  # origin

    for number in range(4):
        step(tf.constant(float(start) - number))
    return os.getpid()

if __name__ == "__main__":
    print(train(sys.argv[1]))
"""
HARMFUL = "harmful", ()
CLEAN = "clean", ()


def launch(folder, program, *options, imported=False):
    (folder / "trial.py").write_text(TRIAL)
    (folder / "launch.py").write_text(textwrap.dedent(program))
    result = run(folder, "--logdir", "logs", *options, "launch.py", imported=imported)
    assert result.returncode == 0, result.stderr
    return result


def outcomes(folder):
    diagnoses = {name: one.diagnose() for name, one in tfdbg.open_logdir(folder / "logs").items()}
    for finding in (finding for diagnosis in diagnoses.values() for finding in diagnosis.findings[:1]):
        assert (finding.op_type, finding.line, finding.step) == ("Log", line_of(TRIAL, "# origin"), 2)
    return {name: (diagnosis.verdict, diagnosis.notes) for name, diagnosis in diagnoses.items()}


@pytest.mark.parametrize("options", [[], ["--guard", "--skip", "5"]], ids=["recorded", "guarded"])
def test_forked_workers_end_in_good_order_and_idle_ones_leave_nothing(tmp_path, options):
    program = """
        import concurrent.futures, multiprocessing, tensorflow, trial

        context = multiprocessing.get_context("fork")
        child = context.Process(target=trial.train, args=[2])
        child.start()
        child.join()
        print(child.pid)
        with context.Pool(3) as pool:
            print(pool.apply(trial.train, [9]))
        with concurrent.futures.ProcessPoolExecutor(2, context) as executor:
            print(executor.submit(trial.train, 9).result())
    """
    result = launch(tmp_path, program, *options, imported=True)
    first, *others = (f"process-{pid}" for pid in result.stdout.split())
    found = outcomes(tmp_path)
    healthy = "clean", ("The guard checked the results and the variables of 4 training steps.",) * bool(options)
    assert found.pop(first)[0] == "harmful" and found == dict.fromkeys(others, healthy)
    assert len(os.listdir(tmp_path / "logs")) == 3
    assert "Log made -Inf" in result.stderr and "3 child processes have runs" in result.stderr
    assert "othing" not in result.stderr
    assert main(["diagnose", str(tmp_path / "logs")]) == 1


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
@pytest.mark.thorough(but=["spawn"])
def test_a_pool_of_new_interpreters(tmp_path, method):
    program = f"""
        import multiprocessing, trial

        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(pool.apply(trial.train, [2]))
    """
    result = launch(tmp_path, program)
    assert outcomes(tmp_path) == {f"process-{result.stdout.strip()}": HARMFUL}
    assert "nothing was recorded" not in result.stderr


def test_workers_that_record_themselves_end_in_good_order(record):
    program = """
        import multiprocessing, signal, sys, tensorflow as tf, tensorboard_plugin_tfdbg as tfdbg

        def work(name):
            tfdbg.record(f"{sys.argv[1]}/{name}")
            tf.Variable(1.0).assign_add(1.0)
            return signal.getsignal(signal.SIGTERM) == signal.SIG_DFL

        context = multiprocessing.get_context("fork")
        child = context.Process(target=work, args=["process"])
        child.start()
        child.join()
        with context.Pool(1) as pool:
            assert pool.map(work, ["terminated"] * 2, 1) == [True, True]
        with context.Pool(1) as pool:
            pool.apply(work, ["closed"])
            pool.close()
            pool.join()
    """
    found = outcomes(record.program(program, None).parent)
    assert found == dict.fromkeys(["process", "terminated", "closed"], CLEAN)


@pytest.mark.thorough
def test_a_grandchild_behind_a_shell_and_an_environment_of_its_own_gets_the_options(tmp_path):
    program = """
        import os, subprocess, sys

        middle = "import os, sys; print(os.waitstatus_to_exitcode(os.system(sys.executable + ' trial.py 2')))"
        packages = os.pathsep.join(sys.path[1:])
        subprocess.run([sys.executable, "-c", middle], env={"PYTHONPATH": packages}, check=True)
    """
    result = launch(tmp_path, program, "--stop")
    assert result.stdout.split() == ["1"] and "Stopped at the first harmful value" in result.stderr
    assert list(outcomes(tmp_path).values()) == [HARMFUL]


def test_data_workers_that_are_forked_in_mid_training_do_no_harm(tmp_path):
    program = """
        import multiprocessing, tensorflow as tf, trial

        def load(number):
            return float(tf.constant(1.0) + number)

        tf.data.Dataset.range(3).map(lambda x: tf.cast(x, tf.float32) / 2).as_numpy_iterator().next()
        trial.train(9)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(sum(pool.map(load, range(10))))
        trial.train(9)
    """
    assert launch(tmp_path, program, imported=True).stdout.split() == ["55.0"]
    assert list(outcomes(tmp_path).values()) == [CLEAN, CLEAN]


def test_children_without_tensorflow_or_our_package_run_as_ever(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text("import builtins\nbuiltins.greeting = 'theirs'")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    program = """
        import os, subprocess, sys

        child = "import sitecustomize, sys; print(greeting, sitecustomize.__file__, 'numpy' in sys.modules, sys.path)"
        subprocess.run([sys.executable, "-c", child], check=True)
        subprocess.run(["bare/bin/python", "-c", child], env={**os.environ, "PYTHONPATH": "site"}, check=True)
        subprocess.run(["/usr/bin/env"], env={"ONLY": "this"}, check=True)
    """
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path / 'site'}{os.pathsep}{os.environ.get('PYTHONPATH', '')}".rstrip(":"))
    result = launch(tmp_path, program)
    plain = subprocess.run([sys.executable, "launch.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout == plain.stdout and plain.stdout.count("theirs") == 2
    assert re.fullmatch(r"tfdbg: The program did not import TensorFlow.*, so nothing was recorded.\n", result.stderr)
    assert diagnose(tmp_path / "logs").verdict == "unknown"


def test_a_launcher_that_leaves_its_child_running_claims_nothing(tmp_path):
    program = """
        import os, sys

        os.mkfifo("go")
        os.system(sys.executable + ''' -c "open('go').read()" >/dev/null 2>&1 &''')
    """
    try:
        assert launch(tmp_path, program).stderr == ""
    finally:
        (tmp_path / "go").write_text("")
    assert not (tmp_path / "logs").exists()


def test_an_idle_worker_ends_though_its_signal_does_not_wake_it(tmp_path):
    program = """
        import multiprocessing, signal, threading, time, tensorflow, trial

        def terminate():
            while not callable(signal.getsignal(signal.SIGTERM)):
                time.sleep(0.05)
            time.sleep(0.3)
            signal.pthread_kill(threading.get_ident(), signal.SIGTERM)

        def task():
            trial.train(9)
            threading.Thread(target=terminate, daemon=True).start()

        with multiprocessing.get_context("fork").Pool(1) as pool:
            (worker,) = multiprocessing.active_children()
            pool.apply(task)
            print(bool(multiprocessing.connection.wait([worker.sentinel], 60)))
            pool._inqueue._rlock.release()  # The worker held it as it ended.
    """
    assert launch(tmp_path, program, imported=True).stdout.split() == ["True"]
    assert list(outcomes(tmp_path).values()) == [CLEAN]
