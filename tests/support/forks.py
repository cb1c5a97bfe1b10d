"""Runs a command in a fork of a process that has already done its imports. TensorFlow's take ten seconds.

There is one server of each kind for a whole run of the tests, and it imports nothing until it is first needed.
A fork gets its caller's standard streams, environment and folder. This file is also the script behind `command`.
"""

import contextlib
import json
import os
import select
import signal
import socket
import sys

TENSORFLOW_SETTINGS = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "CUDA_VISIBLE_DEVICES": "",
    "XLA_FLAGS": "--xla_backend_optimization_level=0",  # Compiling takes far longer than running.
}
_FOLDER = "TFDBG_TEST_FORKS"
_SERVERS = {
    "tensorflow": ["recording_server.py"],
    "warm-tensorflow": ["recording_server.py", "--warm"],
    "pytorch": ["pytorch_server.py"],
    "keras-pytorch": ["pytorch_server.py", "--keras"],
    "jax": ["jax_server.py"],
    "tensorboard": ["tensorboard_server.py"],
}
_THIS = (sys.executable, "-I", "-S", os.path.abspath(__file__))


def command(kind):
    """To `subprocess`, it is as if the fork were this command's own process."""
    return (*_THIS, "run", kind)


@contextlib.contextmanager
def servers():
    """For this process and its descendants, unless an ancestor has them already."""
    import subprocess
    import tempfile

    if _FOLDER in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        for kind in _SERVERS:
            with socket.socket(socket.AF_UNIX) as listener, open(f"{folder}/{kind}.log", "w") as log:
                listener.bind(f"{folder}/{kind}")
                listener.listen(64)
                server = subprocess.Popen(
                    [*_THIS, "wait", kind, str(listener.fileno())],
                    stdin=subprocess.PIPE,  # It ends when this closes, even if we are killed.
                    stdout=log,
                    stderr=log,
                    pass_fds=[listener.fileno()],
                    env={**os.environ, **TENSORFLOW_SETTINGS},
                )
                stack.enter_context(server)
        os.environ[_FOLDER] = folder
        stack.callback(os.environ.pop, _FOLDER)
        yield


def run(kind, arguments, streams, on_start=lambda pid: None):
    """The fork's exit status."""
    path, environment = os.path.join(os.environ[_FOLDER], kind), {**os.environ, **TENSORFLOW_SETTINGS}
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile() as replies:
        try:
            connection.connect(path)
            socket.send_fds(connection, [b" "], streams)
            connection.sendall(json.dumps([arguments, environment, os.getcwd()]).encode() + b"\n")
            on_start(int(replies.readline()))
            return int(replies.readline())
        except (OSError, ValueError) as error:
            with open(f"{path}.log") as log:
                raise RuntimeError(f"The server of forks has ended:\n{log.read()}") from error


def serve():
    """Returns only in a fork, with its arguments in `sys.argv`."""
    import gc

    gc.freeze()  # Or each fork would go through all of the imported objects, and copy their pages.
    gc.set_threshold(50_000)  # Tracing makes many objects, and little garbage.
    listener, (woken, wake) = socket.socket(fileno=int(sys.argv[-1])), socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    callers = {}  # By the pid of their fork.
    while True:
        ready, _, _ = select.select([sys.stdin, listener, woken, *callers.values()], [], [])
        for pid, caller in list(callers.items()):
            if is_abandoned := caller in ready or sys.stdin in ready:
                os.kill(pid, signal.SIGKILL)
            ended, status = os.waitpid(pid, 0 if is_abandoned else os.WNOHANG)
            if ended:
                with callers.pop(pid):
                    _reply(caller, os.waitstatus_to_exitcode(status))
        if sys.stdin in ready:
            os._exit(0)
        if woken in ready:
            woken.recv(1)
        if listener in ready:
            caller, _ = listener.accept()
            _, streams, _, _ = socket.recv_fds(caller, 1, 3)
            with caller.makefile() as requests:
                request = requests.readline()
            if not (pid := os.fork()):
                break
            for stream in streams:
                os.close(stream)
            callers[pid] = caller
            _reply(caller, pid)
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for inherited in (listener, woken, wake, caller, *callers.values()):
        inherited.close()
    _take_over(streams, *json.loads(request))
    _seed()


def _take_over(streams, arguments, environment, folder):
    import tempfile

    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv[1:], tempfile.tempdir = arguments, None


def _seed():
    """So that a program with no seed of its own has the same weights and data in every run. Keras draws on `random`.

    TensorFlow's is left unset, since setting it changes how its random ops behave.
    """
    import random

    random.seed(0)
    sys.modules["numpy"].random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


def _reply(caller, number):
    with contextlib.suppress(OSError):  # It may have been killed.
        caller.sendall(b"%d\n" % number)


def _wait(kind, listener):
    if sys.stdin not in select.select([sys.stdin, int(listener)], [], [])[0]:
        script, *flags = _SERVERS[kind]
        os.execv(sys.executable, [sys.executable, os.path.join(os.path.dirname(__file__), script), *flags, listener])


def _stand_in(kind, *arguments):
    def pass_signals_on(pid):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: os.kill(pid, number))

    status = run(kind, arguments, [0, 1, 2], pass_signals_on)
    sys.exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    {"wait": _wait, "run": _stand_in}[sys.argv[1]](*sys.argv[2:])
