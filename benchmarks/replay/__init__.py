"""Replays public recorded sessions through the Python API. See docs/figures.md."""
