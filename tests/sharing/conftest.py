import pytest

from tensorboard_plugin_tfdbg.sharing import pack_excerpts


@pytest.fixture
def little_room(monkeypatch):
    """So that a small run loses steps, as a long one does."""
    monkeypatch.setattr(pack_excerpts, "MAX_EVENTS", 40)
    monkeypatch.setattr("tensorboard_plugin_tfdbg.sharing.pack_selection.MAX_EVENTS", 400)
