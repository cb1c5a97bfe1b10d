"""Writes events as a tfdbg2 file set and its side file."""
