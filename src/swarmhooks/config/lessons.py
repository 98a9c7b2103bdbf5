"""Settings of the lesson store and its use."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class LessonsConfig:
    max_inject_count: int = field(default=5, metadata={"ge": 0, "le": 50})
