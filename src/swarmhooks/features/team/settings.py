"""Settings of independent review and of delegation."""

from dataclasses import field
from typing import Literal

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class AdversarialConfig:
    policy: Literal["warn", "gate", "ignore"] = "warn"
    pairs: tuple[tuple[str, str], ...] = (("coder", "reviewer"),)


@light_dataclass
class DelegationConfig:
    max_chars: int | None = field(default=None, metadata={"ge": 1})
    """Set, it holds for every delegation."""


ADVERSARIAL = Section("adversarial", AdversarialConfig, locked_at={"policy": "gate"})
DELEGATION = Section("delegation", DelegationConfig)
