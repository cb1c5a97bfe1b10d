"""Refuses to build a package that has no page. Everything else is declared in pyproject.toml."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.errors import FileError

STATIC = Path(__file__).parent / "tensorboard_plugin_tfdbg" / "static"
BUNDLE = ("report.js", "index.js", "libraries.js", "source-editor.js", "codemirror.js", "graph-layout.js")


class BuildWithBundle(build_py):
    """The bundle is committed, so that installing needs no Node. Without it, the tab would be blank."""

    def run(self) -> None:
        if missing := [name for name in BUNDLE if not (STATIC / name).is_file()]:
            raise FileError(
                f"The built page is incomplete: {STATIC} lacks {', '.join(missing)}. "
                "Restore that folder from git, or rebuild it with `npm ci && npm run build` in frontend/."
            )
        super().run()


setup(cmdclass={"build_py": BuildWithBundle})
