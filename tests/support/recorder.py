"""Real dumps for tests."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

CASES = Path(__file__).parent.parent / "cases"


def printed(dump):
    return (dump.parent / "output.txt").read_text()


class Recorder:
    """Records each program once into `root`, which several processes can share."""

    def __init__(self, root):
        self._root = root
        self._server = None

    def case(self, name, mode="FULL_HEALTH", buffer=-1, **filters):
        """The dump of tests/cases/NAME.py. It is shared between tests, so copy it before changing it."""
        return self.program((CASES / f"{name}.py").read_text(), mode, buffer, **filters)

    def program(
        self, source, mode="FULL_HEALTH", buffer=-1, *, file_name="train.py", recorder="stock", status=0, **filters
    ):
        """The dump of this source text. With `mode=None` the program starts dumping itself, into sys.argv[1].

        `recorder` is "stock" (TensorFlow's), "drop-in" (ours of the same name), "record" (`tfdbg.record`),
        "few probes" (the same, with every function treated as a large one) or "guard" (as `tfdbg run --guard --stop`).
        What the program printed is in output.txt, beside the dump.
        """
        settings = mode and {"tensor_debug_mode": mode, "circular_buffer_size": buffer, **filters}
        key = json.dumps([source, settings, file_name, recorder, status])
        folder = self._root / f"dump{hashlib.sha256(key.encode()).hexdigest()[:12]}"
        with folder.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.with_suffix(".done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                (folder / file_name).write_text(textwrap.dedent(source), encoding="utf-8")
                job = {"program": str(folder / file_name), "logdir": str(folder / "logs"), "settings": settings}
                self._run({**job, "recorder": recorder}, folder, status)
                folder.with_suffix(".done").touch()
        return folder / "logs"

    def own(self, source, **options):
        """The dump that `tfdbg.record` makes of this source text."""
        return self.program(source, None, recorder="record", **options)

    def check(self, source, **options):
        """Runs a program that has its own assertions, and gives what it printed. sys.argv[1] is a free path."""
        return printed(self.program(source, None, **options))

    def _run(self, job, folder, expected_status):
        if self._server is None:
            self._server = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("recording_server.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env={
                    **os.environ,
                    "TF_CPP_MIN_LOG_LEVEL": "3",
                    "CUDA_VISIBLE_DEVICES": "",
                    "XLA_FLAGS": "--xla_backend_optimization_level=0",  # Compiling takes far longer than running.
                },
            )
        print(json.dumps({**job, "log": str(folder / "output.txt")}), file=self._server.stdin, flush=True)
        status = self._server.stdout.readline().strip()
        assert status == str(expected_status), f"Status {status!r}:\n{(folder / 'output.txt').read_text()}"

    def close(self):
        if self._server:
            self._server.communicate()
