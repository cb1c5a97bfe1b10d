"""Records and guards PyTorch."""
