"""Settings of the dark-matter hook."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class DarkMatterConfig:
    every_tool_calls: int = field(default=10, metadata={"ge": 1})
