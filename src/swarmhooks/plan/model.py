"""A plan as the rest of the package sees it, whichever tool wrote it."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple


class Status(StrEnum):
    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    DONE = "done"
    BLOCKED = "blocked"
    SKIPPED = "skipped"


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

    @property
    def name(self) -> str:
        return f"{self.id} {self.text}" if self.id else self.text

    @property
    def is_open(self) -> bool:
        """Whether this is required work that can be done now."""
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
    """Why part of the plan (its plan.json) was left out, for the user."""

    @property
    def total(self) -> int:
        return len(self.tasks)

    @cached_property
    def done(self) -> int:
        return sum(task.status is Status.DONE for task in self.tasks)

    @cached_property
    def blocked(self) -> tuple[Task, ...]:
        return tuple(task for task in self.tasks if task.status is Status.BLOCKED)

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


def fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()
