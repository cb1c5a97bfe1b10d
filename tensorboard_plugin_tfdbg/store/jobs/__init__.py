"""A job of many workers as one run. Each worker is read on its own, and these modules put them together."""
