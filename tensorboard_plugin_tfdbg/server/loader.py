"""The entry point that TensorBoard imports. An import error here would stop all of it, so it stays light."""

from __future__ import annotations

import argparse

from tensorboard.plugins import base_plugin


class Loader(base_plugin.TBLoader):  # type: ignore[misc]
    def fix_flags(self, flags: argparse.Namespace) -> None:
        from .host_schemes import hide_unknown_schemes

        hide_unknown_schemes(flags)

    def load(self, context: base_plugin.TBContext) -> base_plugin.TBPlugin:
        from .host_schemes import with_real_schemes
        from .plugin import Plugin

        return Plugin(with_real_schemes(context))
