"""Judges what an edit changed. Pure functions of paths and text."""
