"""Settings of the team."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class TeamConfig:
    lease_seconds: float = field(default=1800, metadata={"gt": 0})
    url: str = ""
    """Without its password, which is taken out as the file is read."""
    name: str = ""


TEAM = Section("team", TeamConfig, keys_needing_trust=("url",))
