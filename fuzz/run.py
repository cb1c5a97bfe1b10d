"""Fuzzes one of our parsers with atheris. Usage: python -m fuzz.run TARGET [--seconds N] [FILE...]

With files, it runs the target on those alone, to repeat a failure. It needs: pip install atheris
"""

from __future__ import annotations

import argparse
import math
import random
import subprocess
import sys
import warnings
from typing import Any

import atheris
import msgspec

with atheris.instrument_imports(include=["tensorboard_plugin_tfdbg"], enable_loader_override=False):
    from .targets import DATA, PLACE_BYTES, TARGETS

_MEGABYTES, _SECONDS_AN_INPUT, _INPUT_BYTES = 1024, 10, 1 << 17
_ODD_VALUES = (0, 1, -1, 2**31, 2**63 - 1, -(2**63), 2**64 - 1, 1e308, math.inf, math.nan, "", "x", b"", [], {}, None)


def _changed(value: Any, chance: random.Random) -> Any:
    if isinstance(value, (dict, list)) and value and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = _changed(value[key], chance)
        return value
    if isinstance(value, (bytes, str)) and value and chance.random() < 0.8:
        content = atheris.Mutate(value if isinstance(value, bytes) else value.encode(), len(value))
        return content if isinstance(value, bytes) else content.decode(errors="replace")
    return value[1:] if isinstance(value, list) and chance.random() < 0.5 else chance.choice(_ODD_VALUES)


def _mutate_side_file(data: bytes, most_bytes: int, seed: int) -> bytes:
    """Changing bytes at random would seldom leave valid MessagePack."""
    chance = random.Random(seed)
    try:
        record = msgspec.msgpack.encode(_changed(msgspec.msgpack.decode(data[PLACE_BYTES:]), chance))
    except (ValueError, TypeError, RecursionError, msgspec.DecodeError):
        return atheris.Mutate(data, most_bytes)
    return (data[:PLACE_BYTES] + record)[:most_bytes] if chance.random() < 0.9 else atheris.Mutate(data, most_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    if not DATA.exists():
        subprocess.run([sys.executable, "-m", "fuzz.seeds"], check=True)
    corpus = DATA / options.target
    warnings.simplefilter("error")  # NumPy warns where a number has been mangled.
    limits = {"rss_limit_mb": _MEGABYTES, "timeout": _SECONDS_AN_INPUT, "max_len": _INPUT_BYTES}
    flags = {**limits, "max_total_time": options.seconds, "artifact_prefix": f"{corpus}-"}
    arguments = [f"-{name}={value}" for name, value in flags.items()]
    mutator = {"custom_mutator": _mutate_side_file} if options.target == "side_file" else {}
    atheris.Setup([sys.argv[0], *arguments, *(options.files or [str(corpus)])], TARGETS[options.target], **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
