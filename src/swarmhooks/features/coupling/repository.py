"""A history arranged for questions about single files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from swarmhooks.features.coupling.commits import History
from swarmhooks.text.file_names import Name, name_of

MAX_FILE_COMMITS = 200
"""Only a file's newest commits are weighed, so a query costs the same in any repository."""
BOT_WEIGHT = 0.2
FOCUSED_FILES = 8
"""A commit of more files counts for proportionally less."""
_SITTING_SECONDS = 6 * 3600

Weighted = tuple[float, Sequence[int]]


class Shares:
    """For each file, the weighted share of some commits that it was part of."""

    def __init__(self, commits: Iterable[Weighted], doubt: float) -> None:
        self.sums: dict[int, float] = {}
        self.total = 0.0
        sums = self.sums
        for weight, files in commits:
            self.total += weight
            for file in files:
                sums[file] = sums.get(file, 0.0) + weight
        # Doubt is the weight of commits not yet seen, so that one of one is no certainty.
        self._scale = 1 / (self.total + doubt)

    def of(self, file: int) -> float:
        return self.sums.get(file, 0.0) * self._scale


class Repository:
    """Commits are named by their position in the history, files by their id."""

    def __init__(self, history: History) -> None:
        self.paths = history.paths
        self.ids = history.ids
        self.commits = history.commits
        self.alive = {history.ids[path] for path in history.tracked}
        self._bots = history.bots()
        self.changes: list[list[int]] = [[] for _ in self.paths]
        for position, commit in enumerate(self.commits):
            for file in commit.files:
                self.changes[file].append(position)
        self._kinds: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.subjects: dict[str, list[int]] = defaultdict(list)
        for file in sorted(self.alive):
            name = name_of(self.paths[file])
            self._kinds[name.folder, name.extension].append(file)
            self.subjects[name.subject].append(file)
        latest = range(len(self.commits))[-1500:]
        self.active = Shares(self.by_age(latest, 100), doubt=3)
        self.busy = Shares(self.by_age(self.joint(latest), 300), doubt=3)
        self.hubs = self.best(self.active, 8) + self.best(self.busy, 8)
        self._kin: dict[tuple[str, str], Shares] = {}

    def joint(self, positions: Sequence[int]) -> list[int]:
        """Those commits that changed several files, newest first."""
        return [position for position in reversed(positions) if len(self.commits[position].files) > 1]

    def by_bot(self, position: int) -> bool:
        return self.commits[position].author in self._bots

    def weight(self, position: int) -> float:
        commit = self.commits[position]
        focus = min(1.0, FOCUSED_FILES / (len(commit.files) or 1)) ** 2
        return focus * BOT_WEIGHT if commit.author in self._bots else focus

    def age(self, position: int) -> int:
        """In commits, not days: a project that slept for a year has not forgotten anything."""
        return len(self.commits) - 1 - position

    def by_age(self, positions: Iterable[int], half_life: float) -> Iterator[Weighted]:
        for position in positions:
            yield (
                self.weight(position) * 0.5 ** (self.age(position) / half_life),
                self.commits[position].files,
            )

    def by_turn(self, newest_first: Iterable[int], half_life: float) -> Iterator[Weighted]:
        """Ages commits among themselves, which suits a file that seldom changes."""
        turn = 0.0
        for position in newest_first:
            weight = self.weight(position)
            yield weight * 0.5 ** (turn / half_life), self.commits[position].files
            turn += weight

    def best(self, shares: Shares, count: int) -> list[int]:
        return nlargest(count, filter(self.alive.__contains__, shares.sums), key=shares.sums.__getitem__)

    def kin(self, name: Name) -> Shares:
        """What changes with files of this type in this folder, or in the nearest one that has any."""
        folder = name.folder
        while folder and (folder, name.extension) not in self._kinds:
            folder = folder.rpartition("/")[0]
        kind = folder, name.extension
        if kind not in self._kin:
            positions = {at for file in self._kinds.get(kind, ()) for at in self.changes[file][-100:]}
            latest = self.joint(sorted(positions))[:MAX_FILE_COMMITS]
            self._kin[kind] = Shares(self.by_turn(latest, 30), doubt=2)
        return self._kin[kind]

    def sitting(self, position: int) -> list[int]:
        """The files of a commit and of its author's commits just before and after it."""
        own = self.commits[position]
        files = (
            file
            for commit in self.commits[max(0, position - 2) : position + 3]
            if commit.author == own.author and abs(commit.time - own.time) < _SITTING_SECONDS
            for file in commit.files
        )
        return list(dict.fromkeys(files))
