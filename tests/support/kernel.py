"""A notebook that a real kernel has run. The tests of cards and those of the page share it."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from jupyter_client.manager import start_new_kernel

from .once import made_once
from .tensorboard_process import WITHOUT_TENSORFLOW

MARKUP = '<img src=x onerror="alert(1)"> costs $1 or $2'
_LOSS = f"""

@tf.function
def loss_of(x):
    größe = tf.math.log(x)  # {MARKUP}
    return tf.reduce_sum(größe)"""
_GUARDED = """w = tf.Variable(2.5)

@tf.function
def step():
    w.assign_sub(1.0)
    return tf.sqrt(w)

guarded = tfdbg.guard(step, {arguments})
for _ in range(4):
    guarded()"""
_DEAD = """hidden = keras.layers.Dense(4, "relu", bias_initializer=keras.initializers.Constant(-9), name="hidden")
model = keras.Sequential([keras.Input((2,)), hidden, keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.ones((24, 2)), np.arange(24.0), batch_size=1, verbose=0);"""
_TENSORBOARD = """%load_ext tensorboard
%tensorboard --logdir logs --host 127.0.0.1 --port 0
import http.client, os, tensorboard.manager
(server,) = tensorboard.manager.get_all()
connection = http.client.HTTPConnection("127.0.0.1", server.port)
connection.request("GET", "/data/plugins_listing")
print(connection.getresponse().read().decode())
os.kill(server.pid, 15)"""
# They run in this order, and are numbered from 1.
CELLS = {
    "imports": "import tensorflow as tf, keras, numpy as np\nimport tensorboard_plugin_tfdbg as tfdbg",
    "record": "recording = tfdbg.record('logs/my run')\nrecording",
    "define": _LOSS,
    "healthy": "loss_of(tf.constant([1.0, 2.0]));",
    "look early": "tfdbg.open_logdir('logs')['my run'].diagnose()",
    "mask": "mask = tf.math.log(tf.constant([1.0, 0.0]))",
    "use mask": "tf.nn.softmax(mask + 1);",
    "fault": "loss_of(tf.constant([1.0, 0.0]));",
    "after": "tf.constant(1.0) + 1;",
    "define again": _LOSS,
    "fault again": "loss_of(tf.constant([1.0, 0.0]));",
    "last op": "%pwd\nroot = tf.sqrt(tf.constant(-1.0))",
    "timed": "%%time\n\none = tf.constant(1.0)\nratio = one / 0",
    "tensorboard": _TENSORBOARD,
    "captured": "%%capture captured\nhuge = tf.exp(tf.constant(1000.0))",
    "show captured": "captured.show()",
    "stop": "recording.stop()",
    "diagnosis": "diagnosis = tfdbg.open_logdir('logs')['my run'].diagnose()\ndiagnosis",
    "finding": "diagnosis.findings[0]",
    "record training": "recording = tfdbg.record('training')",
    "dead": _DEAD,
    "after dead": "tf.constant(1.0) + 2;",
    "dead again": _DEAD,
    "stop training": "recording.stop()",
    "guard stops": _GUARDED.format(arguments="'guard/stop', on_failure='stop'"),
    "guard raises": _GUARDED.format(arguments="'guard/raise'"),
    "callback": """class Root(keras.layers.Layer):
    def call(self, x):
        return tf.sqrt(x - 100)

model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1), Root()])
model.compile("sgd", "mse")
model.fit(np.ones((4, 2)), np.ones(4), verbose=0, callbacks=[tfdbg.GuardCallback("guard/keras")])""",
}


class Notebook(NamedTuple):
    folder: Path
    outputs: dict[str, list[dict]]  # By the name of the cell: the content of each message, with its "type".

    def place(self, cell, line):
        return f"Cell {self.number(cell)}, line {line}"

    @staticmethod
    def number(cell):
        return list(CELLS).index(cell) + 1

    def cards(self, cell):
        return [output["data"] for output in self.outputs[cell] if "text/html" in output.get("data", ())]

    def printed(self, cell):
        return "".join(output["text"] for output in self.outputs[cell] if output["type"] == "stream")


def run_once(folder):
    """`folder` may be shared by several processes."""
    saved = folder / "outputs.json"
    made_once(folder, lambda: saved.write_text(json.dumps(_run(folder))))
    return Notebook(folder, json.loads(saved.read_text()))


def _run(folder):
    tensorboard = folder / "tensorboard.sh"
    tensorboard.write_text(f'#!/bin/sh\nexec {shlex.join(WITHOUT_TENSORFLOW)} "$@"\n')
    tensorboard.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        # So that the kernel is this Python, without the developer's own start-up files.
        patch.setenv("JUPYTER_PATH", os.path.join(sys.prefix, "share", "jupyter"))
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        patch.setenv("TMPDIR", str(folder))  # Where %tensorboard lists its servers.
        patch.setenv("TENSORBOARD_BINARY", str(tensorboard))
        patch.setenv("TF_CPP_MIN_LOG_LEVEL", "3")
        manager, client = start_new_kernel(startup_timeout=180, cwd=folder)
    try:
        return {name: _execute(client, source) for name, source in CELLS.items()}
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def _execute(client, source):
    outputs = []

    def keep(message):
        if message["msg_type"] in ("stream", "display_data", "update_display_data", "execute_result", "error"):
            outputs.append({**message["content"], "type": message["msg_type"]})

    client.execute_interactive(source, output_hook=keep, stop_on_error=False, timeout=300)
    return outputs
