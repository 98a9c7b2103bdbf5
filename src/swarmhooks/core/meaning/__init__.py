"""Ranking by meaning, where the `semantic` extra and its model are installed."""
