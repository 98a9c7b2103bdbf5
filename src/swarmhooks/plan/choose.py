"""Choosing among one tool's plans, by that tool's rule."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from swarmhooks.plan.candidate import Candidate, candidate
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.reader import Pointer, Reader, Rule, Why
from swarmhooks.plan.recency import UNCOMMITTED, branch, recency


class Pick(NamedTuple):
    paths: tuple[str, ...]
    """One plan, or all that are left when it is undecided."""
    why: Why
    source: str = ""


def pick(plans: list[Candidate], why: Why) -> Pick:
    return Pick(tuple(plan.path for plan in plans), why if len(plans) == 1 else Why.UNDECIDED)


def last_worked_on(folder: Folder, plans: list[Candidate]) -> list[Candidate]:
    if len(plans) < 2:
        return plans
    ranks = recency(folder, [plan.path for plan in plans])
    latest = max(ranks.values())
    return [plan for plan in plans if ranks[plan.path] == latest]


class Chooser:
    def __init__(self, reader: Reader, paths: list[str], folder: Folder) -> None:
        self._reader, self._paths, self._folder = reader, paths, folder
        self._dates: dict[str, str] = {}
        self._ranks: dict[str, int] = {}

    def choose(self, env: Mapping[str, str]) -> Pick | None:
        pointer = self._reader.pointer(self._paths, self._folder, env)
        if pointer and not self._was_left_behind(pointer):
            return Pick((pointer.plan,), pointer.why, pointer.source)
        name = self._folder.ask(branch)
        named = self._reader.on_branch(self._paths, name, self._folder)
        if len(named) == 1:
            return Pick(tuple(named), Why.BRANCH, name)
        self._paths = named or self._paths
        by_date = self._reader.rule in (Rule.NEWEST, Rule.NEWEST_OR_SAVED_LAST)
        plans = self._latest_and_undated() if by_date else self._plans(self._paths)
        plans = plans or [plan for plan in self._read(self._paths) if not plan.is_blank]
        if not plans:
            return None
        if len(self._paths) == 1:
            return pick(plans, Why.HISTORY if pointer else Why.ONLY)
        if self._reader.rule is Rule.COPIES:
            latest = last_worked_on(self._folder, plans)
            return pick(latest[:1], Why.HISTORY if len(latest) < len(plans) else Why.USUAL)
        return self._newest(plans) if by_date else self._as_if_asked(plans)

    def _was_left_behind(self, pointer: Pointer) -> bool:
        """It names a finished plan, and the history shows that work has gone on in another since."""
        if pointer.why is not Why.POINTER or len(self._paths) < 2:
            return False
        if not candidate(self._folder, pointer.plan).is_finished:
            return False
        ranks = recency(self._folder, [*self._paths, pointer.plan, pointer.source])
        later = [
            path for path in self._paths if ranks[path] > max(ranks[pointer.plan], ranks[pointer.source])
        ]
        if going := [plan.path for plan in self._read(later) if plan.begun and plan.unfinished]:
            self._paths = going
        return bool(going)

    def _newest(self, plans: list[Candidate]) -> Pick:
        front, why = self._front(plans)
        if len(front) == 1:
            return pick(front, why)
        live = [plan for plan in front if plan.unfinished]
        if not live:
            return pick([self._saved_last(front)], Why.FINISHED)
        if found := self._plainly_under_way(live):
            return found
        # Once files are committed, their times tell only of the checkout.
        is_local = UNCOMMITTED in recency(self._folder, [plan.path for plan in plans]).values()
        if self._reader.rule is Rule.NEWEST_OR_SAVED_LAST and is_local:
            shown = [plan for plan in live if plan.shows_progress]
            return pick([self._saved_last(shown or live)], Why.FILE_TIME)
        return Pick(tuple(plan.path for plan in live), Why.UNDECIDED)

    def _as_if_asked(self, plans: list[Candidate]) -> Pick:
        if len(plans) == 1:
            return pick(plans, Why.ONLY)
        unfinished = [plan for plan in plans if plan.unfinished]
        begun = [plan for plan in unfinished if plan.begun]
        if len(begun) == 1 and self._reader.rule is Rule.ASKS_AND_ARCHIVES:
            return pick(begun, Why.BEGUN)
        finished, _ = self._front([plan for plan in plans if plan.is_finished])
        newest = self._saved_last(finished or plans)
        live = [plan for plan in unfinished if not (finished and self._is_newer(newest, plan, plans))]
        if found := self._plainly_under_way(live):
            return found
        if not live and not (unfinished and self._reader.rule is Rule.ASKS_AND_ARCHIVES):
            return pick([newest], Why.FINISHED)
        front, why = self._front(plans)
        ranks = recency(self._folder, [plan.path for plan in plans])
        edited = [plan for plan in live if plan.begun and ranks[plan.path] == UNCOMMITTED]
        if len(edited) == 1:
            return pick(edited, Why.HISTORY)
        if len(live) == 1 and front == live:
            return pick(live, why)
        return Pick(tuple(plan.path for plan in live or unfinished), Why.UNDECIDED)

    @staticmethod
    def _plainly_under_way(live: list[Candidate]) -> Pick | None:
        begun = [plan for plan in live if plan.begun]
        shown = [plan for plan in live if plan.shows_progress]
        if len(begun) == 1:
            return pick(begun, Why.BEGUN)
        return pick(shown, Why.UNFINISHED) if len(shown) == 1 else None

    def _front(self, plans: list[Candidate]) -> tuple[list[Candidate], Why]:
        """The plans that no other is plainly newer than."""
        latest = max((self._date(plan.path) for plan in plans), default="")
        rivals = [plan for plan in plans if self._date(plan.path) in (latest, "")]
        front = last_worked_on(self._folder, rivals)
        why = Why.HISTORY if len(front) < len(rivals) else Why.DATE if latest else Why.ONLY
        return [plan for plan in front if self._date(plan.path)] or front, why

    def _is_newer(self, one: Candidate, other: Candidate, plans: list[Candidate]) -> bool:
        dates = self._date(one.path), self._date(other.path)
        if all(dates) and dates[0] != dates[1]:
            return dates[0] > dates[1]
        ranks = self._ranks = self._ranks or recency(self._folder, [plan.path for plan in plans])
        return ranks[one.path] > ranks[other.path]

    def _latest_and_undated(self) -> list[Candidate]:
        """Plans of earlier dates need not be read."""
        dated = sorted(filter(self._date, self._paths), key=self._date, reverse=True)
        groups = (self._plans(list(paths)) for _, paths in groupby(dated, self._date))
        return next(filter(None, groups), []) + self._plans(
            [path for path in self._paths if not self._date(path)]
        )

    def _plans(self, paths: list[str]) -> list[Candidate]:
        prose = self._reader.counts_prose
        return [plan for plan in self._read(paths) if plan.has_tasks or (prose and not plan.is_blank)]

    def _read(self, paths: list[str]) -> list[Candidate]:
        return [candidate(self._folder, path) for path in paths]

    def _date(self, path: str) -> str:
        if path not in self._dates:
            self._dates[path] = self._reader.date(path, self._folder)
        return self._dates[path]

    def _saved_last(self, plans: list[Candidate]) -> Candidate:
        # A checkout writes files in name order, so the later name settles a tie as well.
        return max(plans, key=lambda plan: (self._folder.saved_at(plan.path), plan.path))
