"""Follows the loss and the layers of each training, for its symptoms and the view of its health."""
