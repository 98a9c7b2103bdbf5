"""Settings of the team."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class TeamConfig:
    lease_seconds: float = field(default=1800, metadata={"gt": 0})


TEAM = Section("team", TeamConfig)
