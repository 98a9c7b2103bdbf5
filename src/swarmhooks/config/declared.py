"""Settings of declared hooks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DeclaredConfig:
    pass
