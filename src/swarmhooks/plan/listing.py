"""Building a Plan from a tool's records, which come with an order of their own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from swarmhooks.plan.data import words
from swarmhooks.plan.marks import only_status
from swarmhooks.plan.model import Phase, Plan, Status, Task, check_count, fingerprint
from swarmhooks.plan.task_text import paths_in

_MAX_DETAIL = 600


class Listing:
    def __init__(self, path: str, series: str = "") -> None:
        """`series` tells apart the lists that one file holds in turn, since they reuse their ids."""
        self._path, self._prefix = path, fingerprint(path + series)[:6]
        self._tasks: list[Task] = []
        self._ranks: dict[str, tuple[Any, ...]] = {}
        self._uses: Counter[str] = Counter()

    def key(self, task_id: str) -> str:
        return f"{self._prefix}:{task_id}"

    def add(self, task: Task, rank: tuple[Any, ...] | None = (), waits_on: Iterable[str] = ()) -> None:
        """Open tasks are taken by `rank`, then as they were added; with None, never. `waits_on` holds ids."""
        check_count(self._path, len(self._tasks) + 1)
        name = task.id or f"~{fingerprint(task.text.casefold())}"
        self._uses[name] += 1
        key = self.key(name if self._uses[name] == 1 else f"{name}~{self._uses[name]}")
        mentioned = paths_in(" ".join([task.text, *task.details])) if task.is_open else []
        files = tuple(dict.fromkeys([*task.files, *mentioned]))
        self._tasks.append(replace(task, key=key, files=files, waits_on=tuple(map(self.key, waits_on))))
        if task.is_open and rank is not None:
            self._ranks[key] = rank

    def plan(self, title: str = "", *, is_markdown: bool = False, problem: str | None = None) -> Plan:
        offered = (task for task in self._tasks if task.key in self._ranks)
        ranked = sorted(offered, key=lambda task: self._ranks[task.key])
        phases: dict[str, list[Task]] = {}
        for task in self._tasks:
            if task.phase:
                phases.setdefault(task.phase, []).append(task)
        return Plan(
            self._path,
            title,
            tuple(self._tasks),
            tuple(Phase(name, None, tuple(tasks)) for name, tasks in phases.items()),
            current=next((task for task in ranked if not task.waits_on), None),
            problem=problem,
            ranked=tuple(ranked),
            is_markdown=is_markdown,
        )


def status_of(word: object, own: dict[str, Status], unknown: Status = Status.PENDING) -> Status:
    """By the tool's `own` words first, then by those that plans use everywhere."""
    name = words(word).lower()
    return own.get(name) or only_status(name) or (unknown if name else Status.PENDING)


def details(*values: object) -> tuple[str, ...]:
    """The start of each text. The agent can look up the rest."""
    starts = (words(value[: 2 * _MAX_DETAIL]) for value in values if isinstance(value, str))
    return tuple(text if len(text) <= _MAX_DETAIL else f"{text[:_MAX_DETAIL]}…" for text in starts if text)
