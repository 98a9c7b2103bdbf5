"""What the rules report. Importing this loads no parser."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Edit(NamedTuple):
    """The text is empty on the side where the file does not exist."""

    path: str
    before: str
    after: str


@dataclass(frozen=True)
class Finding:
    rule: str
    path: str
    line: int
    values: Mapping[str, str | int] = field(default_factory=dict)
    """What the rule's message needs besides the place."""
    evidence: str = ""
    """Identifies the offending code wherever it stands, so that a move is not taken for new code."""

    @property
    def macro(self) -> str:
        return "slop." + self.rule.replace("-", "_")


@dataclass(frozen=True)
class Function:
    """A function that is large enough to be worth sharing."""

    path: str
    line: int
    name: str
    shape: str
    """A digest of the body that ignores layout, comments and the names of locals."""
    anchors: tuple[str, ...] = ()
    """Words that every copy must contain."""
    last_line: int = 0


@dataclass(frozen=True)
class Review:
    """One edit to one file, judged without looking at any other."""

    findings: tuple[Finding, ...] = ()
    removed: tuple[str, ...] = ()
    """What the edit took away and may have put in another file: faults, function shapes and exports."""
    new_functions: tuple[Function, ...] = ()
    exports_added: tuple[str, ...] = ()
