"""Commit history reduced to what coupling needs, with each file's identity kept across renames."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_COMMIT_FILES = 30
"""A larger commit is a reformat, an import or a move, and says nothing about any one pair."""

_BOT = re.compile(
    r"\[bot\]|[\s_.+-]bot\b|^bot\b|dependabot|renovate|greenkeeper|github-actions|pre-commit-ci|weblate",
    re.IGNORECASE,
)


class Change(NamedTuple):
    path: str
    added: bool = False
    renamed_from: str | None = None
    edited: bool = True
    """False for a rename that kept the content."""


class Commit(NamedTuple):
    time: int
    author: int
    files: Sequence[int]


@dataclass
class History:
    """Commits oldest first. Files and authors are positions in `paths` and `authors`."""

    paths: list[str] = field(default_factory=list)
    """Each file's latest name."""
    ids: dict[str, int] = field(default_factory=dict)
    """Former names too: a branch that was merged after a rename still uses them."""
    authors: dict[str, int] = field(default_factory=dict)
    commits: list[Commit] = field(default_factory=list)
    tracked: list[str] = field(default_factory=list)
    """The files of the newest commit."""

    def record(self, time: int, author: str, changes: Sequence[Change]) -> None:
        moved = [change for change in changes if change.renamed_from is not None]
        if moved:
            self._follow(moved)
        edited = [change for change in changes if change.edited]
        if 0 < len(edited) <= MAX_COMMIT_FILES:
            files = tuple({self.identify(change.path, change.added) for change in edited})
            self.commits.append(Commit(time, self.authors.setdefault(author, len(self.authors)), files))

    def identify(self, path: str, added: bool = False) -> int:
        """The file's id. A new file under a name that was renamed away starts its own history."""
        file = self.ids.get(path)
        if file is None or (added and self.paths[file] != path):
            file = self.ids[path] = len(self.paths)
            self.paths.append(path)
        return file

    def track(self, paths: list[str]) -> None:
        self.tracked = paths
        present = set(paths)
        for path in paths:
            file = self.identify(path)
            if self.paths[file] in present:
                self.identify(path, added=True)
            else:
                # A merge undid the rename.
                self.paths[file] = path

    def bots(self) -> frozenset[int]:
        return frozenset(number for name, number in self.authors.items() if _BOT.search(name))

    def _follow(self, renames: Sequence[Change]) -> None:
        # Look all up first: one commit can pass a name from one file to another.
        files = [self.identify(change.renamed_from or "") for change in renames]
        for file, change in zip(files, renames, strict=True):
            self.paths[file] = change.path
            self.ids[change.path] = file
