"""opencode-swarm's plan.json: more facts for plan.md's tasks, or the whole plan when it stands alone."""

import json
from dataclasses import dataclass
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.project.plan.marks import only_status
from swarmhooks.project.plan.model import Status
from swarmhooks.project.plan.sections import Section
from swarmhooks.project.plan.task_text import Draft


@dataclass(frozen=True)
class StoredPlan:
    data: dict[str, Any]

    @property
    def title(self) -> str:
        return _text(self.data.get("title"))

    @property
    def current_phase(self) -> str:
        return _text(self.data.get("current_phase"))

    def sections(self) -> list[Section]:
        sections = []
        for phase in _records(self.data.get("phases")):
            number, name = _text(phase.get("id")), _text(phase.get("name"))
            title = name if name.startswith(f"Phase {number}") else f"Phase {number}: {name}".rstrip(": ")
            section = Section(
                title, level=2, name=number or None, status=only_status(_text(phase.get("status")))
            )
            section.tasks = [_task(task) for task in _records(phase.get("tasks"))]
            sections.append(section)
        return sections


def read_stored_plan(text: str, name: str) -> StoredPlan:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"{name} is not valid JSON ({error}). Repair it or remove it.") from error
    if not isinstance(data, dict) or not isinstance(data.get("phases"), list):
        raise SwarmError(f'{name} has no "phases" list, so it is not a plan. Repair it or remove it.')
    return StoredPlan(data)


def enrich(tasks: list[Draft], stored: StoredPlan) -> None:
    """Add what Markdown cannot say. Where the two files disagree, the Markdown stands."""
    by_id = {task.id: task for section in stored.sections() for task in section.tasks if task.id}
    marked = any(task.status is Status.IN_PROGRESS for task in tasks)
    for task in tasks:
        twin = by_id.get(task.id or "")
        if not twin or not _same_work(task.text, twin.text):
            continue
        # plan.md shows closed and started tasks with the same empty box as pending ones.
        adds_state = twin.status is Status.SKIPPED or (twin.status is Status.IN_PROGRESS and not marked)
        if task.status is Status.PENDING and adds_state:
            task.status = twin.status
        task.files += twin.files
        task.acceptance = task.acceptance or twin.acceptance
        task.depends = task.depends or twin.depends
        if task.status is Status.BLOCKED and twin.blocked_reason:
            _take_reason(task, twin)


def _take_reason(task: Draft, twin: Draft) -> None:
    """Dashes in the text or the reason make plan.md ambiguous about where the reason starts."""
    if not task.blocked_reason:
        task.blocked_reason = twin.blocked_reason
    elif f"{task.text} - {task.blocked_reason}" in (twin.text, f"{twin.text} - {twin.blocked_reason}"):
        task.text, task.blocked_reason = twin.text, twin.blocked_reason


def _same_work(written: str, stored: str) -> bool:
    """A plan.json left over from an earlier plan reuses the ids for other work."""
    ours, theirs = set(written.casefold().split()), set(stored.casefold().split())
    return (
        not theirs
        or stored in written
        or written in stored
        or 3 * len(ours & theirs) >= min(len(ours), len(theirs))
    )


def _task(record: dict[str, Any]) -> Draft:
    acceptance = record.get("acceptance")
    return Draft(
        text=_text(record.get("description")),
        line=1,
        id=_text(record.get("id")) or None,
        status=only_status(_text(record.get("status"))) or Status.PENDING,
        blocked_reason=_text(record.get("blocked_reason")) or None,
        depends=_texts(record.get("depends")),
        files=_texts(record.get("files_touched")),
        acceptance=_texts(acceptance if isinstance(acceptance, list) else [acceptance]),
    )


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_text, value))) if isinstance(value, list) else []


def _text(value: object) -> str:
    # JSON can spell half a surrogate pair, which nothing downstream could encode.
    return (
        " ".join(str(value).encode(errors="replace").decode().split())
        if isinstance(value, str | int | float)
        else ""
    )
