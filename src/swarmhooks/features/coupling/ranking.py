"""Ranks the files that are likely to change with a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import exp
from typing import NamedTuple

from swarmhooks.features.coupling.commits import History
from swarmhooks.features.coupling.repository import Repository
from swarmhooks.features.coupling.signals import Signals
from swarmhooks.features.coupling.weights import WEIGHTS
from swarmhooks.text.file_names import name_of, named_alike
from swarmhooks.text.imports import Imports, can_import, imports_of

MAX_PARTNERS = 10
MAX_PAIRS = 20
MAX_PAIRED_FILES = 500
LIKELY = 0.25
"""The confidence from which a partner is considered for a warning."""
# What the second model must give for a warning: the best partner, a further one, the best where it
# was seldom left out, and one that never was.
_STRONG_FIRST = 0.65
_STRONG_FURTHER = 0.8
_STRONG_STEADY = 0.5
_STRONG_CONSTANT = 0.3
MAX_WARNED = 2
_MIN_DELIBERATE = 5
"""With fewer shared commits, history is too thin for a warning."""
_PAIR_CONFIDENCE = 0.4
_PAIRS_PER_FILE = 4
_LATEST_COMMITS = 20
_DELIBERATE_FILES = 15


class Record(NamedTuple):
    """A partner was in `together` of the file's `commits`."""

    together: int
    commits: int
    latest: bool
    """The two counts cover only the file's latest commits."""
    deliberate: int
    """The shared commits that are neither a bot's nor a sweep."""

    @property
    def share(self) -> float:
        """Held back where commits are few, so that 14 of 16 outranks 3 of 3."""
        return self.together / (self.commits + 2)

    @property
    def is_habit(self) -> bool:
        return self.deliberate >= 2 and self.together >= 3 and self.together * 4 >= self.commits


class Partner(NamedTuple):
    path: str
    confidence: float
    """The chance that a commit of the file and of anything else includes this partner."""
    warn: bool
    record: Record


class Coupling:
    """`read` gives a file's text; `exists` drops files that were deleted since the last commit."""

    def __init__(self, history: History, read: Callable[[str], str], exists: Callable[[str], bool]) -> None:
        self.repository = Repository(history)
        self._read = read
        self._exists = exists
        self._imports = lru_cache(maxsize=1024)(self._read_imports)

    def signals(self, path: str) -> Signals:
        return Signals(self.repository, path, self._imports(path))

    def partners(self, path: str) -> list[Partner]:
        """Best first. Past the third, only files with a shared commit or a like name are listed."""
        signals = self.signals(path)
        values = {file: signals.of(file) for file in signals.candidates()}
        scores = {file: _probability(value, 0) for file, value in values.items()}
        own = set(signals.commits)
        found: list[Partner] = []
        for file in sorted(scores, key=lambda file: (-scores[file], self.repository.paths[file])):
            if len(found) == MAX_PARTNERS:
                break
            shared = sorted(own.intersection(self.repository.changes[file]))
            name = self.repository.paths[file]
            listed = shared or len(found) < 3 or named_alike(name_of(path), name_of(name))
            if listed and self._exists(name):
                strength = _probability(values[file], 1) if scores[file] >= LIKELY else 0
                record = self._record(shared, signals.commits)
                warn = (
                    _warns(record, strength, first=not found) and sum(one.warn for one in found) < MAX_WARNED
                )
                found.append(Partner(name, scores[file], warn, record))
        return found

    def advantage(self, path: str, higher: str, lower: str) -> dict[str, float]:
        """How much each signal does to rank one partner above another."""
        signals = self.signals(path)
        one, other = (signals.of(self.repository.ids[name]) for name in (higher, lower))
        return {name: WEIGHTS[name][0] * (one[name] - other[name]) for name in one}

    def linked(self, path: str, other: str) -> bool:
        """Whether names or imports show that the two belong together."""
        if named_alike(name_of(path), name_of(other)):
            return True
        return self._reaches(path, other) or self._reaches(other, path)

    def strongest_pairs(self, *, linked: bool) -> list[tuple[str, Partner]]:
        """Either those that the code shows or those that it does not. No one file may fill the list."""
        pairs: dict[frozenset[str], tuple[str, Partner]] = {}
        for path, partner in sorted(self._habits(), key=lambda pair: -pair[1].record.share):
            pair = frozenset((path, partner.path))
            crowded = any(sum(name in taken for taken in pairs) >= _PAIRS_PER_FILE for name in pair)
            if not (pair in pairs or crowded or self.linked(path, partner.path) != linked):
                pairs[pair] = path, partner
            if len(pairs) == MAX_PAIRS:
                break
        return list(pairs.values())

    def _habits(self) -> Iterator[tuple[str, Partner]]:
        changes = self.repository.changes
        files = [file for file in self.repository.alive if len(changes[file]) >= 3]
        files.sort(key=lambda file: (-changes[file][-3], file))
        for path in filter(self._exists, (self.repository.paths[file] for file in files[:MAX_PAIRED_FILES])):
            for partner in self.partners(path):
                if partner.record.is_habit and (partner.warn or partner.confidence >= _PAIR_CONFIDENCE):
                    yield path, partner

    def _record(self, shared: list[int], own: list[int]) -> Record:
        repository = self.repository
        together, commits = len(shared), len(own)
        latest = own[-_LATEST_COMMITS:]
        lately = len(set(latest).intersection(shared))
        if together * 2 < commits and lately * commits > together * len(latest):
            together, commits = lately, len(latest)
        deliberate = sum(
            not repository.by_bot(at) and len(repository.commits[at].files) <= _DELIBERATE_FILES
            for at in shared
        )
        return Record(together, commits, commits < len(own), deliberate)

    def _reaches(self, path: str, other: str) -> bool:
        """A test reaches a package's modules through the package, whose front it imports."""
        imports, target = self._imports(path), name_of(other)
        through_package = name_of(path).test and not target.test and target.extension == ".py"
        return imports.include(other) or (through_package and imports.include(f"{target.folder}/__init__.py"))

    def _read_imports(self, path: str) -> Imports:
        return imports_of(path, self._read(path)) if can_import(path) else Imports()


def _warns(record: Record, strength: float, first: bool) -> bool:
    if record.deliberate < _MIN_DELIBERATE or record.together * 2 < record.commits:
        return False
    if record.together == record.commits:
        return strength >= _STRONG_CONSTANT
    steady = record.deliberate >= 8 and min(record.together, record.deliberate) >= 0.8 * record.commits
    return strength >= (_STRONG_FURTHER if not first else _STRONG_STEADY if steady else _STRONG_FIRST)


def _probability(values: dict[str, float], model: int) -> float:
    return 1 / (1 + exp(-sum(WEIGHTS[name][model] * value for name, value in values.items())))
