"""Where two versions of a file differ, in linear time. A hunk may be larger than the smallest possible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple


class Hunk(NamedTuple):
    """Zero-based line numbers on each side."""

    old: range
    new: range


def hunks_between(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    start, end = common_ends(old, new)
    middle = _hunks(old[start : len(old) - end], new[start : len(new) - end])
    return [Hunk(*(range(start + lines.start, start + lines.stop) for lines in hunk)) for hunk in middle]


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many lines are the same at the start, and how many more at the end."""
    start = _common_run(old, new)
    return start, _common_run(old[start:][::-1], new[start:][::-1])


def _common_run(old: Sequence[object], new: Sequence[object]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    """After a difference, the two sides meet again at the next line that each has just once."""
    old_counts, new_counts = Counter(old), Counter(new)
    unique = {line: index for index, line in enumerate(old) if old_counts[line] == 1 == new_counts[line]}
    hunks = []
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
            continue
        next_j = next((k for k in range(j, len(new)) if unique.get(new[k], -1) >= i), len(new))
        next_i = unique[new[next_j]] if next_j < len(new) else len(old)
        end_i, end_j = next_i, next_j
        while end_i > i and end_j > j and old[end_i - 1] == new[end_j - 1]:
            end_i, end_j = end_i - 1, end_j - 1
        hunks.append(Hunk(range(i, end_i), range(j, end_j)))
        i, j = next_i, next_j
    return hunks
