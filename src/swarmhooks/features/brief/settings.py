"""Settings of the watch on the context window."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class PressureConfig:
    warn_threshold: float = field(default=0.7, metadata={"gt": 0, "le": 1})
    critical_threshold: float = field(default=0.9, metadata={"gt": 0, "le": 1})
    context_limit: int | None = field(default=None, metadata={"ge": 1000})
    """The window's size in tokens, where the host does not give it."""


PRESSURE = Section("pressure", PressureConfig)
