"""Settings of the slop rules."""

from dataclasses import field

from swarmhooks.core.feature import Section
from swarmhooks.values import light_dataclass


@light_dataclass
class SlopConfig:
    class_threshold: int = field(default=3, metadata={"ge": 0})
    comment_strip_threshold: int = field(default=5, metadata={"ge": 1})
    diff_line_threshold: int = field(default=200, metadata={"ge": 1})
    exempt: tuple[str, ...] = ()
    """Paths that no rule looks at, written as in .gitignore."""


SLOP = Section("slop", SlopConfig)
