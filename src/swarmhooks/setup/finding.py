"""What a check says."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "note", "warning", "broken"]


@dataclass(frozen=True)
class Finding:
    check: str
    """What was looked at: a host's name, or a word such as "plan"."""
    status: Status
    """Only "broken" fails `doctor`. A note is a fact with nothing to put right."""
    message: str
    fix: str = ""
