"""What the rules report. Importing this loads no parser."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

SIZE_RULES = {
    "too-many-classes": "The change adds many classes.",
    "comments-stripped": "The change removes comments and leaves the logic as it was.",
    "oversized-diff": "The change is too large to review easily.",
}
EDIT_RULES = {
    "elided-code": "Real code was replaced by a comment that stands for it.",
    "placeholder": "A concrete function is only a to-do, a not-implemented error or an admitted dummy.",
    "swallowed-error": "A broad catch does nothing and gives no reason.",
    "weakened-test": "A test is skipped without a reason, lost its assertions or asserts nothing.",
    "silenced-check": "A blanket lint or type suppression has neither code nor reason.",
    "narrating-comment": "Several new comments restate the code or narrate the change.",
    "duplicate-function": "A new function already exists under other names.",
    "unused-import": "An import lost its last use.",
    "syntax-error": "A file that parsed before no longer does.",
    "dead-export": "A new export is still unused when its task is ticked.",
}
RULES = SIZE_RULES | EDIT_RULES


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
