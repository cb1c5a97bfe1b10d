"""A real `tensorboard` that receives, and the programs that send to it."""

import contextlib
import json
import textwrap
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..support.tensorboard_process import WITHOUT_TENSORFLOW, TensorBoard, wait_until

_PROJECT = str(Path(__file__).parents[2])

_TRAINING = """
def train(wrap, steps=4, bad_step=2, scale=1.0):
    with v1.Graph().as_default():
        x = v1.placeholder("float32", [2], name="x")
        w = v1.Variable([1.0, 2.0], name="w")
        scaled = v1.multiply(x, w, name="scaled")  # product
        loss = v1.reduce_sum(v1.log(scaled), name="loss")  # origin
        with v1.control_dependencies([loss]):
            update = w.assign_add([1.0, 1.0], read_value=False, name="update")
        sess = wrap(v1.Session())
        sess.run(v1.global_variables_initializer())
        for step in range(steps):
            value, _ = sess.run([loss, update], {x: [scale, 0.0 if step == bad_step else scale]})
            print("step", step, value, flush=True)
"""


def source_for(body, address=None):
    """A program that has `ADDRESS`, `train` and the names of tf1_client."""
    imports = "from tests.support.tf1_client import *; import numpy as np"
    head = f"import sys; sys.path.insert(0, {_PROJECT!r}); {imports}; ADDRESS = {address!r}"
    return f"{head}\n{_TRAINING}\n{textwrap.dedent(body)}\n"


def _beginning(folder):
    """Runs that begin in one second are numbered, and a longer number is a later one."""
    return folder.name[:19], len(folder.name), folder.name


class Listener(TensorBoard):
    def __init__(self, logdir, *flags, port_flag="--debugger_port", port=0):
        super().__init__("--logdir", logdir, port_flag, port, *flags, command=WITHOUT_TENSORFLOW)
        try:
            self.logdir, self.address = logdir, self.status()["receiver"]["address"]
        except BaseException:
            self.stop()
            raise
        self._programs = 0

    def status(self):
        return self.get("live/status")

    def stepping(self):
        return self.status()["receiver"]["stepping"]

    def command(self, action, **fields):
        body = json.dumps({"action": action, **fields})
        status, reply = self.post("data/plugin/tfdbg/live/command", body, {"Content-Type": "application/json"})
        assert status == 200, reply
        return reply["receiver"]["stepping"]

    def stop_reached(self):
        return wait_until(lambda: self.stepping()["stops"])[0]

    def report(self):
        """It also waits until all that has arrived is on disk."""
        return self.get("numerics_alert_report", plugin="debugger")

    def pills(self, *nodes, **fields):
        form = urllib.parse.urlencode({"node_names": json.dumps(nodes), "run": "__debugger_data__", **fields})
        status, reply = self.post("data/plugin/debugger/health_pills", form)
        assert status == 200, reply
        return reply

    def source(self, body):
        self._programs += 1  # `record` would not run the same text twice.
        return f"{source_for(body, self.address)}# {self._programs}\n"

    @contextlib.contextmanager
    def new_runs(self):
        """A list that is filled, at the end, with the folders of the runs that began meanwhile."""
        before, found = set(self.logdir.glob("received/*")), []
        yield found
        self.report()
        found += sorted(set(self.logdir.glob("received/*")) - before, key=_beginning)

    def receive(self, record, body):
        with self.new_runs() as runs:
            record.check(self.source(body))
        return runs

    @contextlib.contextmanager
    def running(self, record, body):
        """Runs a program in the background, and lets it finish whatever happens."""
        with ThreadPoolExecutor(1) as pool:
            program = pool.submit(record.check, self.source(body))
            try:
                yield program
            finally:
                if self.process.poll() is None:
                    for row in self.stepping()["breakpoints"]:
                        self.command("remove_breakpoint", breakpoint=row["breakpoint"])
                    self.command("continue")
            program.result()
