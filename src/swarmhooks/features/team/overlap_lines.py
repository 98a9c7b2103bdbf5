"""Whether two sets of changes to a file collide, from their line numbers in a common base.

A `Change` holds nothing of the file's text, so it may come from another machine.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarmhooks.system.merging import differences


class Change(NamedTuple):
    """Lines of the base, from zero and without `stop`. An insertion has none."""

    start: int
    stop: int
    first: int
    last: int
    """The lines that stand there now, counted likewise."""
    digest: str
    """Of those lines. The same change on both sides is no conflict."""


def changed_lines(base: str, text: str) -> list[Change]:
    lines = text.split("\n")
    return [
        Change(old.start, old.stop, new.start, new.stop, digest(lines[new.start : new.stop]))
        for old, new in differences(base, text)
    ]


def collisions(ours: Sequence[Change], theirs: Sequence[Change]) -> Iterator[tuple[Change, Change]]:
    """Git needs an untouched line between two changes. Both lists are in the file's order."""
    left = right = 0
    while left < len(ours) and right < len(theirs):
        one, other = ours[left], theirs[right]
        same = (one.start, one.stop, one.digest) == (other.start, other.stop, other.digest)
        if one.start <= other.stop and other.start <= one.stop and not same:
            yield one, other
        left, right = left + (one.stop <= other.stop), right + (other.stop <= one.stop)


def digest(lines: list[str]) -> str:
    return hashlib.sha256(repr(lines).encode()).hexdigest()[:12]
