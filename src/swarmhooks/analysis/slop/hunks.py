"""Where two versions of a file differ, in linear time. A hunk may be larger than the smallest possible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple


class Hunk(NamedTuple):
    """Zero-based line numbers on each side."""

    old: range
    new: range


def hunks_between(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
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
