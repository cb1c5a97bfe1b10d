"""The guard of JAX programs."""
