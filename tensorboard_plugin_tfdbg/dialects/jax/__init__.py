"""What JAX's primitives and frames mean."""
