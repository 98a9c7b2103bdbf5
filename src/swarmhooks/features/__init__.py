"""One package a feature, whose `__init__.py` is its manifest. No feature imports another."""
