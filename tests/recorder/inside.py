"""Runs a test's program with the helpers of tests/support/with_tensorflow.py at hand."""

import textwrap


def run(record, *parts):
    """Gives what it printed. A fault of ours is only a warning, so none may be among that."""
    source = "\n".join(["from with_tensorflow import *", *map(textwrap.dedent, parts)])
    output = record.check(source)
    for warning in ("The program goes on", "could not be instrumented"):
        assert warning not in output, output
    return output
