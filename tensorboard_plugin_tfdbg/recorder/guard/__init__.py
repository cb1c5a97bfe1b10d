"""Checks only what a step leaves behind, and replays the step that fails under the full recorder."""
