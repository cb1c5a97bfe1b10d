"""The entry point that TensorBoard imports. An import error here would stop all of it, so it stays light."""

from __future__ import annotations

from tensorboard.plugins import base_plugin


class Loader(base_plugin.TBLoader):  # type: ignore[misc]
    def load(self, context: base_plugin.TBContext) -> base_plugin.TBPlugin:
        from .plugin import Plugin

        return Plugin(context)
