"""The signs that one file will change with another, as numbers for the model to weigh."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import nlargest
from math import log, log1p, sqrt

from swarmhooks.features.coupling.repository import MAX_FILE_COMMITS, Repository, Shares, Weighted
from swarmhooks.text.file_names import locks, name_of
from swarmhooks.text.imports import Imports


class Signals:
    """What is known about the partners of one file, which need not have a history."""

    def __init__(self, repository: Repository, path: str, imports: Imports) -> None:
        self._repository = repository
        self._name = name_of(path)
        self._imports = imports
        self._file = repository.ids.get(path)
        self.commits = [] if self._file is None else repository.changes[self._file][-MAX_FILE_COMMITS:]
        """The file's own commits, oldest first."""
        self._joint = repository.joint(self.commits)
        turns = list(repository.by_turn(self._joint, 25))
        self._usually = Shares(turns, doubt=1)
        self._focused = Shares(((weight / (len(files) - 1), files) for weight, files in turns), doubt=0.5)
        self._lately = Shares(repository.by_turn(self._joint[:30], 4), doubt=0.5)
        self._recently = Shares(repository.by_age(self._joint, 200), doubt=0.5)
        self._sittings = Shares(self._own_sittings(), doubt=1)
        self._indirectly = Shares(self._commits_of_partners(), doubt=0.5)
        self._authors = self._authors_by_partner()
        self._kin = repository.kin(self._name)
        self._thin = 1 / (1 + self._recently.total)

    def candidates(self) -> list[int]:
        repository = self._repository
        namesakes = repository.subjects.get(self._name.subject, ()) if self._name.subject else ()
        found = (
            *repository.best(self._usually, 20),
            *repository.best(self._recently, 10),
            *repository.best(self._sittings, 5),
            *repository.best(self._indirectly, 5),
            *repository.best(self._kin, 10),
            *repository.hubs,
            *nlargest(8, namesakes, key=self._nearness),
        )
        return [file for file in dict.fromkeys(found) if file != self._file]

    def of(self, file: int) -> dict[str, float]:
        return {"base": 1.0, **self._from_history(file), **self._from_habits(file), **self._from_code(file)}

    def _from_history(self, file: int) -> dict[str, float]:
        """The commits of this file."""
        together = self._usually.sums.get(file, 0.0)
        changes = min(len(self._repository.changes[file]), MAX_FILE_COMMITS)
        return {
            "usually": _odds(self._usually.of(file)),
            "nearly_always": self._usually.of(file) ** 4,
            "recently": _odds(self._recently.of(file)),
            "lately": self._lately.of(file),
            "in_small_commits": sqrt(self._focused.of(file)),
            "same_sitting": sqrt(self._sittings.of(file)),
            "partner_of_partner": sqrt(self._indirectly.of(file)),
            "mutual": sqrt(together / (changes + 2)),
            "together": log1p(together),
            "authors": log1p(len(self._authors.get(file, ()))),
            "experience": log1p(self._usually.total),
            "thin": self._thin,
            "idle": log(10 + self._repository.age(self._joint[0] if self._joint else 0)),
            "seldom_alone": len(self._joint) / (len(self.commits) + 1),
        }

    def _from_habits(self, file: int) -> dict[str, float]:
        """The commits of the whole repository, which matter most where the file has few."""
        repository = self._repository
        changes = repository.changes[file]
        return {
            "kin": log(self._kin.of(file) + 0.01),
            "kin_when_thin": sqrt(self._kin.of(file)) * self._thin,
            "active": log(repository.active.of(file) + 0.003),
            "busy": sqrt(repository.busy.of(file)),
            "age": log(10 + repository.age(changes[0] if changes else 0)),
            "changes": log1p(len(changes)),
        }

    def _from_code(self, file: int) -> dict[str, float]:
        path = self._repository.paths[file]
        own, other = self._name, name_of(path)
        namesakes = len(self._repository.subjects[other.subject])
        same_subject = (own.subject == other.subject != "") / sqrt(max(1, namesakes - 1))
        return {
            "same_subject_when_thin": same_subject * self._thin,
            "shared_words": len(own.words & other.words) / (len(own.words | other.words) or 1),
            "same_folder": own.folder == other.folder,
            "same_type": own.extension == other.extension,
            "changelog": other.changelog,
            "lock_file": locks(own, other),
            "imported_when_thin": self._imports.include(path) * self._thin,
        }

    def _authors_by_partner(self) -> dict[int, set[int]]:
        """A habit that several people share outlasts one person's stretch of work."""
        authors: dict[int, set[int]] = {}
        for position in self._joint[:20]:
            commit = self._repository.commits[position]
            if self._repository.weight(position) == 1:
                for file in commit.files:
                    authors.setdefault(file, set()).add(commit.author)
        return authors

    def _own_sittings(self) -> Iterator[Weighted]:
        latest = self.commits[-40:][::-1]
        for position, (weight, _) in zip(latest, self._repository.by_turn(latest, 14), strict=True):
            yield weight, self._repository.sitting(position)

    def _commits_of_partners(self) -> Iterator[Weighted]:
        repository = self._repository
        for partner in repository.best(self._usually, 6):
            if partner != self._file:
                for weight, files in repository.by_turn(
                    repository.joint(repository.changes[partner][-30:]), 7
                ):
                    yield weight * self._usually.of(partner), [file for file in files if file != partner]

    def _nearness(self, file: int) -> float:
        own = set(self._name.folder.split("/"))
        other = set(name_of(self._repository.paths[file]).folder.split("/"))
        return len(own & other) / len(own | other)


def _odds(share: float) -> float:
    return log((share + 0.05) / (1.05 - share))
