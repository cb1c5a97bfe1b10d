"""Most of the tests' time goes to TensorFlow, so slow repeats of a test run only with `--thorough`."""

import pytest


def sampled(values, *, usually=None, except_for=()):
    """Parameters for a test. It usually runs with those given, or with all but the exceptions."""
    usual = set(values if usually is None else usually) - set(except_for)
    assert usual and usual <= set(values)
    return [pytest.param(value, marks=() if value in usual else pytest.mark.thorough) for value in values]
