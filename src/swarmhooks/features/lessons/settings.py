"""Settings of the lesson store and its use."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class LessonsConfig:
    max_inject_count: int = field(default=5, metadata={"ge": 0, "le": 50})


LESSONS = Section("lessons", LessonsConfig)
