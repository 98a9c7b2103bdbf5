"""What the user has exempted: a line by a comment, a path by a glob."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from swarmhooks.analysis.slop.findings import Finding

_WAIVER = re.compile(r"swarmhooks: ?ignore(?:\[([^\]]*)\])?", re.IGNORECASE)
_OWN_LINE = re.compile(r"\s*(?:#|//|/\*|\*|--|<!--|\{/\*)")


def is_waived(finding: Finding, text: str) -> bool:
    """Whether the finding's line, or a comment line just above it, says `swarmhooks: ignore[rule]`."""
    if "swarmhooks:" not in text.lower():
        return False
    above, line = ["", *text.split("\n"), ""][finding.line - 1 : finding.line + 1]
    return any(
        not rules or finding.rule in re.split(r"[\s,]+", rules.lower())
        for rules in _WAIVER.findall(line + (above if _OWN_LINE.match(above) else ""))
    )


def is_exempt(path: str, globs: tuple[str, ...]) -> bool:
    return bool(globs) and _matcher(globs)(path)


@lru_cache(maxsize=8)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file
