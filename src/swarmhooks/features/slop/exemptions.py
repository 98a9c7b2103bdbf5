"""What the user has exempted: a line by a comment, a path by a glob."""

from __future__ import annotations

import re
from functools import lru_cache

from swarmhooks.features.slop.findings import Finding
from swarmhooks.text.globs import matcher

_WAIVER = re.compile(r"swarmhooks: ?ignore(?:\[([^\]]*)\])?", re.IGNORECASE)
_OWN_LINE = re.compile(r"\s*(?:#|//|/\*|\*|--|<!--|\{/\*)")
_PROSE = re.compile(
    r"(?i:\.(md|mdx|mdc|markdown|rst|adoc|asciidoc|org|tex|rdoc|pod|po|te?xt)$)(?<!CMakeLists\.txt)"
    r"|(^|/)(README|CHANGE(LOG|S)|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTING|NEWS|HISTORY|TODO)$"
)


def is_prose(path: str) -> bool:
    return _PROSE.search(path) is not None


def is_waived(finding: Finding, text: str) -> bool:
    """Whether the finding's line, or a comment line just above it, says `swarmhooks: ignore[rule]`."""
    waivers = _waivers(text).get(finding.line, ())
    return any(not rules or finding.rule in re.split(r"[\s,]+", rules.lower()) for rules in waivers)


@lru_cache(maxsize=4)
def _waivers(text: str) -> dict[int, list[str]]:
    by_line: dict[int, list[str]] = {}
    for number, line in enumerate(text.split("\n") if _WAIVER.search(text) else (), 1):
        for covered in (number, number + 1) if _OWN_LINE.match(line) else (number,):
            by_line.setdefault(covered, []).extend(_WAIVER.findall(line))
    return by_line


def is_exempt(path: str, globs: tuple[str, ...]) -> bool:
    return bool(globs) and matcher(globs, "of slop.exempt")(path)
