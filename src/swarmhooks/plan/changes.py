"""What changed in a plan since an earlier reading of it, and which phases are finished."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from swarmhooks.plan.model import Plan, Task

Reading = Mapping[str, str]
"""Where each task stood, by key: waiting, active, or one of `ENDS`."""

ENDS = {"done": "completed", "blocked": "blocked", "skipped": "cancelled"}


class Changes(NamedTuple):
    before: Reading
    plan: Plan

    @property
    def ended(self) -> list[Task]:
        """A task that arrives finished was not finished here. One that arrives blocked is news."""
        return [
            task
            for task in self.plan.tasks
            if (end := ENDS.get(task.status))
            and end != self.before.get(task.key, "waiting" if end == "blocked" else end)
        ]

    @property
    def ticked(self) -> tuple[Task, ...]:
        return tuple(task for task in self.ended if task.status == "done")

    @property
    def phases_ended(self) -> list[str]:
        """Those that the ticks finished. A plan without phases is one phase, named by its path."""
        plan, titles = self.plan, {task.phase for task in self.ticked}
        if titles and not plan.phases:
            return [plan.path] if _are_finished(plan.tasks) else []
        return [title for title in finished_phases(plan) if title in titles]


def reading_of(plan: Plan) -> Reading:
    current = plan.current and plan.current.key
    return {
        task.key: ENDS.get(task.status)
        or ("active" if task.key == current or task.status == "in_progress" else "waiting")
        for task in plan.tasks
    }


def finished_phases(plan: Plan) -> list[str]:
    return [phase.title for phase in plan.phases if _are_finished(phase.tasks)]


def _are_finished(tasks: Sequence[Task]) -> bool:
    """An optional task keeps no phase open, but a phase of nothing else has not been worked on."""
    required = any(task.is_open or task.status == "blocked" for task in tasks)
    return not required and any(task.status in ENDS for task in tasks)
