from functools import partial

import pytest

from ...support.dumps import copy_of
from ...support.health_programs import copy_health_dumps
from ...support.pane_programs import pane_dumps
from ...support.recorder import CASES
from ...support.tensorboard_process import WITHOUT_TENSORFLOW, TensorBoard
from ...support.view_programs import LOG_OF_SMALL_AND_ZERO, MASK_THEN_LOG, SLOW_DIVERGENCE, TENSORS

STOCK = (
    "cond_in_nested_while",
    "log_zero_eager",
    "mirrored_replicas",
    "nan_in_dataset",
    "nested_functions",
    "norm_gradient",
    "v1_gradient",
)
OWN = ("cond_in_nested_while", "norm_gradient", "log_zero_eager")


@pytest.fixture(scope="package")
def logdir(record, tmp_path_factory):
    dumps = {name: record.case(name) for name in STOCK}
    dumps.update({f"own {name}": record.own((CASES / f"{name}.py").read_text()) for name in OWN})
    dumps.update({mode: record.program(MASK_THEN_LOG, mode) for mode in ("FULL_HEALTH", "FULL_TENSOR", "NO_TENSOR")})
    dumps["tensors"] = record.program(TENSORS, "FULL_TENSOR")
    dumps["divergence"] = record.own(SLOW_DIVERGENCE)
    dumps["small and zero"] = record.own(LOG_OF_SMALL_AND_ZERO)
    dumps["guarded"] = record.program((CASES / "log_zero.py").read_text(), None, recorder="guard")
    dumps.update(pane_dumps(record))
    logdir = tmp_path_factory.mktemp("views")
    for name, dump in dumps.items():
        copy_of(dump, logdir / name)
    copy_health_dumps(record, logdir)
    return logdir


@pytest.fixture(scope="package")
def server(logdir):
    server = TensorBoard("--logdir", logdir, command=WITHOUT_TENSORFLOW)
    server.wait_until_read()
    yield server
    server.stop()


class Run:
    """Its attributes are the routes of the views."""

    def __init__(self, server, name):
        self._server, self._name = server, name
        self.findings = server.get("diagnosis", run=name)["diagnosis"]["findings"]
        self.origin = self.findings[0]["ref"] if self.findings else None

    def __getattr__(self, route):
        return partial(self._server.get, f"views/{route}", run=self._name)

    def event(self, ref):
        return self._server.get("event", run=self._name, ref=ref)

    def events(self, **filters):
        return [row["event"] for row in self.rows(**filters)["rows"]]

    def fetch(self, route, **parameters):
        return self._server.fetch(f"data/plugin/tfdbg/views/{route}", run=self._name, **parameters)


@pytest.fixture
def run(server):
    return partial(Run, server)
