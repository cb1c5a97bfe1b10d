"""A diagnosis for people to read: in a terminal, and in a notebook."""
