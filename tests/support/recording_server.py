"""A server of forks that have TensorFlow imported. Each takes Python's `-m` or `-c`, or a job as JSON."""

import atexit
import contextlib
import gc
import json
import os
import runpy
import sys
import traceback

import forks
import keras  # noqa: F401
import tensorflow as tf

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.recorder.guard.step_guard import Settings
from tensorboard_plugin_tfdbg.recorder.tensorflow.guard.automatic import AutomaticGuard
from tensorboard_plugin_tfdbg.recorder.tensorflow.instrument import copies


def run(job):
    status = 0
    try:
        sys.argv = [job["program"], job["logdir"]]
        if job["recorder"] in ("record", "few probes"):
            if job["recorder"] == "few probes":
                copies.FEW_TENSORS = -1
            tfdbg.record(job["logdir"])
        elif job["recorder"] == "guard":
            AutomaticGuard(job["logdir"], Settings("stop"), sys.exit)
        elif job["settings"] is not None:
            module = tfdbg if job["recorder"] == "drop-in" else tf.debugging.experimental
            module.enable_dump_debug_info(job["logdir"], **job["settings"])
        with contextlib.suppress(SystemExit) if job["recorder"] == "guard" else contextlib.nullcontext():
            runpy.run_path(job["program"], run_name="__main__")
        atexit._run_exitfuncs()
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def warm_up():
    """TensorFlow's first op registers XLA's kernels, which takes longer than most programs.

    A fork has none of its parent's threads, so this session must leave no pool of them behind.
    """
    os.environ["TF_OVERRIDE_GLOBAL_THREADPOOL"] = "1"
    v1 = tf.compat.v1
    config = v1.ConfigProto(use_per_session_threads=True)
    config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0  # Folding constants keeps a thread.
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        x = v1.placeholder(tf.float32)
        session.run(tf.math.log(x) + 1, {x: 1.0})


tfdbg.record  # noqa: B018 (imports the recorder, once)
if "--warm" in sys.argv and not tf.__version__.startswith("2.15."):  # There, a fork of a warm process hangs.
    warm_up()
gc.collect()
forks.serve()
if sys.argv[1] == "-m":
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__")
elif sys.argv[1] == "-c":
    del sys.argv[:2]
    exec(sys.argv[0], {})
else:
    run(json.loads(sys.argv[1]))
