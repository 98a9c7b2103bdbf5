"""A plan as the rest of the package sees it, whichever tool wrote it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from swarmhooks.errors import SwarmError

MAX_TASKS = 25_000
MAX_NESTING = 32


class Status(StrEnum):
    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    DONE = "done"
    BLOCKED = "blocked"
    SKIPPED = "skipped"


class BoxPlace(NamedTuple):
    """What stands between a box's brackets. Writing "x" over `line[start:end]` ticks it.

    Lines count from 1 and end in LF, CRLF or CR. Columns count characters, and a BOM is none.
    """

    path: str
    line: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Task:
    id: str | None
    text: str
    line: int
    status: Status = Status.PENDING
    optional: bool = False
    phase: str | None = None
    details: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    acceptance: str | None = None
    depends: tuple[str, ...] = ()
    blocked_reason: str | None = None
    key: str = ""
    """Unique among all plans, and unchanged when the task is ticked or other lines are edited."""
    depth: int = 0
    """How many tasks this one is nested in."""
    parent: str | None = None
    """The key of the task that this one is part of."""
    waits_on: tuple[str, ...] = ()
    """The keys of the unfinished tasks that it needs. `depends` has all of them, as they were written."""
    priority: str | None = None
    """In the tool's own words. `Plan.order` has taken it into account."""
    parallel: bool = False
    stage: int = 0
    """Tasks of one stage can be done side by side. It follows the phases, waves and parallel marks."""
    path: str | None = None
    """The file that `line` is in, where that is not the plan's."""
    boxes: tuple[BoxPlace, ...] = ()
    """The Markdown boxes to tick to finish it: its own, or its open steps. None in JSON or YAML."""

    @property
    def name(self) -> str:
        return f"{self.id} {self.text}" if self.id else self.text

    @property
    def is_open(self) -> bool:
        """Whether this is required work that is left, and not blocked."""
        return self.status is Status.IN_PROGRESS or (self.status is Status.PENDING and not self.optional)


class Phase(NamedTuple):
    title: str
    number: int | None
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class Plan:
    path: str
    title: str = ""
    tasks: tuple[Task, ...] = ()
    phases: tuple[Phase, ...] = ()
    outline: tuple[str, ...] = ()
    current: Task | None = None
    problem: str | None = None
    """Why part of the plan was left out, for the user."""
    tool: str = ""
    """The planning tool whose format this is, if any."""
    ranked: tuple[Task, ...] | None = None
    """The open tasks, where the tool takes them in another order than the file's."""
    shows_progress: bool = True
    """False where finishing a task would leave no mark, as with bare headings."""
    is_markdown: bool = True
    """Whether `path` is a Markdown file."""
    ledger: str | None = None
    """The file beside the plan in which its progress is logged."""
    rivals: tuple[str, ...] = ()
    """The plans that could be meant, when this one only stands for them."""

    @property
    def total(self) -> int:
        return len(self.tasks)

    @cached_property
    def done(self) -> int:
        return sum(task.status is Status.DONE for task in self.tasks)

    @cached_property
    def blocked(self) -> tuple[Task, ...]:
        return tuple(task for task in self.tasks if task.status is Status.BLOCKED)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.order or self.blocked)

    @cached_property
    def order(self) -> tuple[Task, ...]:
        """The open tasks in the order that the tool takes them, from the current one. Some may be waiting."""
        if self.ranked is not None:
            return self.ranked
        start = self._open_up_to[self.current.key] - 1 if self.current else 0
        return self._open[start:] + self._open[:start]

    def ready(self, done: Collection[str] = ()) -> tuple[Task, ...]:
        """The tasks that can be worked on now, side by side, best first. Keys in `done` count as ticked.

        A task is ready once all that it waits on is done. One that names no dependency also waits for the
        stages before its own. A task and its subtasks are never both listed.
        """
        finished = frozenset(done)
        free = [
            task for task in self.order if task.key not in finished and finished.issuperset(task.waits_on)
        ]
        listed: dict[str, Task] = {}
        begun_within: set[str] = set()
        for task in free:
            is_due = task.stage <= free[0].stage or task.depends or task.status is Status.IN_PROGRESS
            around = self._around(task)
            if is_due and task.key not in begun_within and listed.keys().isdisjoint(around):
                listed[task.key] = task
                begun_within.update(around)
        return tuple(listed.values())

    def with_done(self, done: Collection[str]) -> "Plan":
        """This plan as if the tasks with these keys were ticked: for formats that we do not write."""
        finished = frozenset(done)
        new = {
            task.key: replace(
                task,
                status=Status.DONE if task.key in finished else task.status,
                waits_on=tuple(key for key in task.waits_on if key not in finished),
            )
            for task in self.tasks
        }
        order = tuple(new[task.key] for task in self.order if task.key not in finished)
        phases = (phase._replace(tasks=tuple(new[task.key] for task in phase.tasks)) for phase in self.phases)
        current = next((task for task in order if not task.waits_on), None)
        return replace(self, tasks=tuple(new.values()), phases=tuple(phases), current=current, ranked=order)

    def _around(self, task: Task) -> list[str]:
        keys: list[str] = []
        inner: Task | None = task
        while inner and inner.parent and inner.parent not in keys and len(keys) < MAX_NESTING:
            keys.append(inner.parent)
            inner = self.find(inner.parent)
        return keys

    @cached_property
    def digest(self) -> str:
        """Changes with the tasks, their states or the position, but not when lines merely move."""
        facts = [self.path, self.current.key if self.current else "", *(() if self.tasks else self.outline)]
        for task in self.tasks:
            facts += (task.key, task.status, task.text, task.phase or "", task.blocked_reason or "")
            facts += (str(task.optional), task.acceptance or "", *task.details, *task.files, *task.depends)
        return fingerprint("\n".join(facts))

    def find(self, id: str) -> Task | None:
        """The task with this id (in any case) or key. Of several with one id, the first that is open."""
        return self._by_name.get(id.strip().casefold())

    def upcoming(self, after: Task | None, n: int) -> tuple[Task, ...]:
        """The next `n` open tasks following `after`, and then any that were left open before it."""
        if self.ranked is not None:
            others = (task for task in self.ranked if not after or task.key != after.key)
            return tuple(islice(others, max(n, 0)))
        start = self._open_up_to.get(after.key, 0) if after else 0
        count = len(self._open)
        ordered = (self._open[(start + step) % count] for step in range(count))
        return tuple(islice((task for task in ordered if not after or task.key != after.key), max(n, 0)))

    @cached_property
    def _open(self) -> tuple[Task, ...]:
        return tuple(task for task in self.tasks if task.is_open)

    @cached_property
    def _open_up_to(self) -> dict[str, int]:
        counts, seen = {}, 0
        for task in self.tasks:
            seen += task.is_open
            counts[task.key] = seen
        return counts

    @cached_property
    def _by_name(self) -> dict[str, Task]:
        by_id = {task.id.casefold(): task for task in reversed(self._open + self.tasks) if task.id}
        return by_id | {task.key.casefold(): task for task in self.tasks}


def check_count(path: str, tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise SwarmError(f"{path} has more than {MAX_TASKS:,} tasks. Archive finished ones.")


def fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()
