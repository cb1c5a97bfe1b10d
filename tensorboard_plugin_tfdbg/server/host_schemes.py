"""Lets TensorBoard start on a URL that only we can read.

With TensorFlow installed, TensorBoard reads through it, and exits at a scheme that it lacks, such as s3://.
So while TensorBoard sets up its own reading, such a URL is moved into TensorFlow's empty in-memory file system.
"""

from __future__ import annotations

import argparse
import copy
import importlib.util
import re
import sys

from tensorboard.compat import tf
from tensorboard.plugins import base_plugin

_SCHEME = re.compile(r"(?:^|(?<=[,:]))([a-zA-Z][a-zA-Z0-9.+-]+)://")
_HIDING_PLACE = "ram://"
_HIDDEN = re.compile(rf"{_HIDING_PLACE}(?=[a-zA-Z][a-zA-Z0-9.+-]+://)")
_FLAGS = ("logdir", "logdir_spec")


def hide_unknown_schemes(flags: argparse.Namespace) -> None:
    texts = {name: getattr(flags, name, None) or "" for name in _FLAGS}
    schemes = {scheme for text in texts.values() for scheme in _SCHEME.findall(text)}
    if not schemes or tf.__version__ == "stub" or importlib.util.find_spec("tensorflow_io"):
        return
    unknown = schemes.difference(tf.io.gfile.get_registered_schemes())
    for name, text in texts.items():
        setattr(flags, name, _SCHEME.sub(lambda match: _HIDING_PLACE * (match[1] in unknown) + match[0], text))
    for scheme in sorted(unknown):
        message = f"Only the NaN Debugger tab will show {scheme}:// data. The other tabs need tensorflow-io for it."
        print(message, file=sys.stderr)


def with_real_schemes(context: base_plugin.TBContext) -> base_plugin.TBContext:
    """A copy, since other plugins would take the real logdir to TensorFlow."""
    context = copy.copy(context)
    for holder, name in ((context, "logdir"), *((context.flags, name) for name in _FLAGS)):
        if text := getattr(holder, name, None):
            setattr(holder, name, _HIDDEN.sub("", text))
    return context
