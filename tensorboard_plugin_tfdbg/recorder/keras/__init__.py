"""What the recorders know of Keras on every backend."""
