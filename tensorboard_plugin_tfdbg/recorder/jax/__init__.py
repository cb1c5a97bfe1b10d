"""Records and guards JAX programs."""
