import pytest
from hypothesis import settings

from .support.recorder import Recorder
from .support.tensorboard_process import TensorBoard

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    recorder = Recorder(tmp_path_factory)
    yield recorder
    recorder.close()


@pytest.fixture(scope="module")
def start_tensorboard():
    """Starts servers, which are stopped when the module's tests are done."""
    started = []

    def start(*arguments, **options):
        started.append(TensorBoard(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()
