"""The project's own checks, and what happens when a turn ends without one passing."""

from typing import Literal

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class ChecksConfig:
    commands: tuple[str, ...] = ()
    """How each of the project's further checks begins."""
    on_stop: Literal["notice", "send-back"] = "notice"


CHECKS = Section("checks", ChecksConfig)
