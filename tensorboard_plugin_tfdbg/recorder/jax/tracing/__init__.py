"""Reads a jaxpr: its ops and their lines, its derivatives, and its state."""
