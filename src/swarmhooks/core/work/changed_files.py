"""The files that a sweep found, and which of them it can afford to read."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from swarmhooks.system.file_kinds import is_code, is_generated

MAX_SOURCE_BYTES = 256_000
MAX_OTHER_BYTES = 64_000
"""A larger file that a command left behind is its output, and no handiwork."""


class Changed(NamedTuple):
    path: str
    at: int
    size: int


def look_at(root: Path, path: str) -> Changed:
    """A deleted file changed when its folder did."""
    place = full = f"{root}{os.sep}{path}"
    while True:
        try:
            status = os.stat(place)
            return Changed(
                path, max(status.st_ctime_ns, status.st_mtime_ns), status.st_size * (place == full)
            )
        except (OSError, ValueError):
            if place == (place := os.path.dirname(place)):
                return Changed(path, 0, 0)


def by_worth(root: Path, paths: Iterable[str]) -> list[Changed]:
    """Source first. Output comes many files to a folder, so those with few changed neighbours lead."""
    files = [look_at(root, path) for path in paths if not is_generated(path)]
    crowds = Counter(file.path.rpartition("/")[0] for file in files)
    return sorted(
        files,
        key=lambda one: (not is_code(one.path), crowds[one.path.rpartition("/")[0]], one.size, one.path),
    )


def affordable(files: Iterable[Changed], room: int, largest_source: int = MAX_SOURCE_BYTES) -> list[str]:
    paths = []
    for path, _, size in files:
        if size <= min(room, largest_source if is_code(path) else MAX_OTHER_BYTES):
            paths.append(path)
            room -= size
    return paths
