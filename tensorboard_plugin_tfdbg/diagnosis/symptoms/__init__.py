"""Finds trouble short of NaN."""
