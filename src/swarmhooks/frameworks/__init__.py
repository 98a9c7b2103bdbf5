"""Integrations with agent frameworks. The public names are the `__all__` of each framework's module."""
