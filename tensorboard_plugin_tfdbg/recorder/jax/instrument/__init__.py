"""Evaluates a jaxpr again: compiled with a few probes, or op by op with every one."""
