"""What the ops and frames of PyTorch mean."""
