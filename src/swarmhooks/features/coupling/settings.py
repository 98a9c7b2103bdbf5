"""Settings of the dark-matter hook."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class DarkMatterConfig:
    every_tool_calls: int = field(default=10, metadata={"ge": 1})


DARK_MATTER = Section("dark_matter", DarkMatterConfig)
