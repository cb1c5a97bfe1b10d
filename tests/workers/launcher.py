"""Runs a real job on loopback. It is itself a program of the `record` fixture, so its workers are forks of that."""

import atexit
import json
import os
import runpy
import signal
import socket
import sys
import time
import traceback

import tensorflow as tf

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main

_HANG_SECONDS = 300


def launch(source, recorder, tasks, folders, hosts, skews):
    root = os.path.dirname(sys.argv[1])
    program = os.path.join(root, "job.py")
    with open(program, "w") as file:
        file.write(source)
    cluster = {}
    for (job, _), address in zip(tasks, _free_addresses(len(tasks)), strict=True):
        cluster.setdefault(job, []).append(address)
    children, barrier = [], os.pipe()
    for number, (job, index) in enumerate(tasks):
        children.append(os.fork())
        if not children[-1]:
            os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": {"type": job, "index": index}})
            _pretend(hosts[number], skews[number])
            _work(program, recorder, os.path.join(sys.argv[1], folders[number]), f"{root}/worker-{number}.txt", barrier)
    os.close(barrier[1])
    print(*(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children))


def _free_addresses(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = [f"127.0.0.1:{one.getsockname()[1]}" for one in sockets]
    for one in sockets:
        one.close()
    return addresses


def _pretend(host, skew):
    """Only our own recorders ask Python for the host and the time."""
    now = time.time
    if host:
        socket.gethostname = lambda: host
    if skew:
        time.time = lambda: now() + skew


def _work(program, recorder, logdir, log, barrier):
    signal.alarm(_HANG_SECONDS)
    output = os.open(log, os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    status, sys.argv = 0, [program, logdir]
    try:
        if recorder == "record":
            tfdbg.record(logdir)
        elif recorder in ("drop-in", "stock"):
            module = tfdbg if recorder == "drop-in" else tf.debugging.experimental
            module.enable_dump_debug_info(logdir, "FULL_HEALTH", -1)
        if recorder in ("run", "guard"):
            status = main(["run", "--logdir", logdir, *["--guard"] * (recorder == "guard"), program])
        else:
            runpy.run_path(program, run_name="__main__")
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os.close(barrier[1])
    os.read(barrier[0], 1)  # A worker that left now could cut off another's last all-reduce.
    os._exit(status)
