"""This worktree and another, as two sides of the merge that is to come."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from swarmhooks.core.scope import Scope
from swarmhooks.core.team.presence import Teammate, live_elsewhere, machine
from swarmhooks.system.checkout import Checkout, differing, require_checkout, uncommitted
from swarmhooks.system.git import GitError, git
from swarmhooks.system.git_head import head_stamp, is_mid_merge
from swarmhooks.system.revisions import Revision, WorkTree

MAX_SECONDS = 2.0
MAX_CHANGED_FILES = 2000
MAX_RENAME_CANDIDATES = 300


class Side(WorkTree):
    def __init__(self, root: Path) -> None:
        super().__init__(root, MAX_SECONDS)

    @cached_property
    def checkout(self) -> Checkout:
        return _checkout(self.root, head_stamp(self.root))

    def has(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def changed_since(self, commit: str) -> list[str]:
        """Committed or not."""
        committed = _differing(self.root, commit, self.checkout.head)
        return list(dict.fromkeys((*self._uncommitted, *committed)))[:MAX_CHANGED_FILES]

    @cached_property
    def _uncommitted(self) -> list[str]:
        return uncommitted(self.root, self.checkout, self.timeout)


class Branches:
    def __init__(self, ours: Side, mate: Teammate, deadline: float) -> None:
        self.ours = ours
        self.theirs = Side(Path(mate.agent.worktree))
        self.mate = mate
        self._deadline = deadline

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    @cached_property
    def base(self) -> str:
        """Raises GitError where they have no commit in common."""
        return _merge_base(self.ours.root, *sorted((self.ours.checkout.head, self.theirs.checkout.head)))

    def original(self, path: str) -> str | None:
        """Empty for a file that the base lacks, and None for one that cannot be judged."""
        return _text(self.ours.root, self.base, path)

    def successor(self, side: Side, base: str) -> str:
        """The text of the new file that git would take for a removed one, renamed."""
        present = [path for path in side.changed_since(self.base) if side.has(path)]
        alike = _alike(base, side.read_all(present[:MAX_RENAME_CANDIDATES]))
        return next((side.read(path) or "" for path in alike if self.original(path) == ""), "")

    def origin_of(self, text: str) -> str | None:
        """The file that this worktree has renamed to get a new one."""
        gone = [path for path in self.ours.changed_since(self.base) if not self.ours.has(path)]
        originals = Revision(self.ours.root, self.base).read_all(gone[:MAX_RENAME_CANDIDATES])
        return next(iter(_alike(text, originals)), None)


def _alike(text: str, others: dict[str, str | None]) -> list[str]:
    """The paths whose text is at least half the same, as git asks of a rename. The closest is first."""
    lines, likeness = Counter(text.splitlines(keepends=True)), {}
    for path, other in others.items():
        common = lines & Counter((other or "").splitlines(keepends=True))
        likeness[path] = sum(map(len, common.elements())) / max(len(text), len(other or ""), 1)
    return sorted((path for path in likeness if likeness[path] >= 0.5), key=lambda path: -likeness[path])


def neighbours(scope: Scope, paths: list[str]) -> Iterator[Branches]:
    """One for each live worktree on this machine, while there is time. Those known to be in `paths` lead."""
    mates = [mate for mate in live_elsewhere(scope) if mate.agent.machine == machine()]
    if not mates or is_mid_merge(scope.project.worktree):
        return
    ours, deadline, seen = Side(scope.project.worktree), time.monotonic() + MAX_SECONDS, set()
    for mate in sorted(mates, key=lambda mate: (set(paths).isdisjoint(mate.files), not mate.files)):
        pair = Branches(ours, mate, deadline)
        if pair.theirs.root not in seen and not pair.out_of_time and pair.theirs.root.is_dir():
            seen.add(pair.theirs.root)
            # Half-way through a merge, the files hold work that HEAD does not account for.
            if not is_mid_merge(pair.theirs.root):
                yield pair


@lru_cache(maxsize=64)
def _checkout(root: Path, stamp: str | None) -> Checkout:
    if stamp is None:
        raise GitError(f"{root} has no commit")
    return require_checkout(root)


@lru_cache(maxsize=256)
def _merge_base(root: Path, one: str, other: str) -> str:
    return one if one == other else git(root, "merge-base", one, other).decode().strip()


@lru_cache(maxsize=64)
def _text(root: Path, commit: str, path: str) -> str | None:
    return Revision(root, commit).read(path)


_differing = lru_cache(maxsize=64)(differing)
