"""The guard, for PyTorch."""
