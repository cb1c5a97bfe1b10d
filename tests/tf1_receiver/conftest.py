import pytest

from .listener import Listener


@pytest.fixture
def listener(start_listener, tmp_path_factory):
    """A test's own, since TensorFlow names no process, and its program could pass for an earlier test's going on."""
    return start_listener(tmp_path_factory.mktemp("logdir") / "not made yet é", "--tfdbg_max_message_mb", 120)


@pytest.fixture
def start_listener():
    started = []

    def start(*arguments, **options):
        started.append(Listener(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.process.kill()
        server.process.wait()
