"""Finds where two runs part by more than rounding explains."""
