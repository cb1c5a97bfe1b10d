import pytest
from hypothesis import settings

from .support.recorder import Recorder
from .support.tensorboard_process import TensorBoard

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """For every test, and every process that one starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("TFDBG_CACHE_SIZE", raising=False)
        yield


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
