"""opencode-swarm: plan.md, and a plan.json that adds facts to it or stands alone."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.plan.marks import only_status
from swarmhooks.plan.model import Plan, Status
from swarmhooks.plan.parse import assemble, read_markdown
from swarmhooks.plan.readers import Folder
from swarmhooks.plan.sections import Section
from swarmhooks.plan.task_text import Draft
from swarmhooks.text.markdown import Block

_SWARM_HEADER = re.compile(r"^(?:<!-- PLAN_HASH:|Swarm: \S|Phase: \d+.*\| *Updated:)", re.MULTILINE)


def read(path: str, folder: Folder) -> Plan | None:
    stem = path.rpartition(".")[0]
    paired = path.endswith(".json") or stem.rpartition("/")[2] == "plan"
    path, stored_path = f"{stem}.md" if path.endswith(".json") else path, f"{stem}.json"
    text, stored, problem = folder.text(path), None, None
    try:
        stored_text = folder.text(stored_path) if paired else None
        if stored_text or (stored_text is not None and text is None):
            stored = _read_stored(stored_text, stored_path)
    except SwarmError as error:
        if text is None:
            raise
        problem = str(error)  # A bad plan.json costs only what it would have added.
    if stored and not (text or "").strip():
        header = Section(body=[Block("paragraph", f"Phase: {_text(stored.get('current_phase'))}", 1)])
        return assemble(stored_path, [header, *_sections(stored)], _text(stored.get("title")))
    swarm = bool(_SWARM_HEADER.search(text or "", 0, 4000)) or path.endswith(".swarm/plan.md")
    if text is None or not (swarm or paired):
        return None
    sections = read_markdown(text, path, swarm=swarm)
    if swarm:
        _number_tasks(sections)
    if stored:
        _enrich([task for section in sections for task in section.tasks], stored)
    return replace(assemble(path, sections), problem=problem)


def _number_tasks(sections: list[Section]) -> None:
    """opencode-swarm calls a task without an id <phase>.<position>."""
    taken = {task.id for section in sections for task in section.tasks}
    positions: Counter[int] = Counter()
    for section in sections:
        phase = section.phase
        if not phase or (number := phase.number) is None:
            continue
        for task in section.tasks:
            if task.depth or task.line == phase.line:
                continue
            positions[number] += 1
            if not task.id and (name := f"{number}.{positions[number]}") not in taken:
                task.id, task.numbered_by_us = name, True


def _sections(stored: dict[str, Any]) -> list[Section]:
    sections = []
    for phase in _records(stored.get("phases")):
        number, name = _text(phase.get("id")), _text(phase.get("name"))
        title = name if name.startswith(f"Phase {number}") else f"Phase {number}: {name}".rstrip(": ")
        status = only_status(_text(phase.get("status")))
        tasks = [_task(task) for task in _records(phase.get("tasks"))]
        sections.append(Section(title, level=2, name=number or None, status=status, tasks=tasks))
    return sections


def _read_stored(text: str, name: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"{name} is not valid JSON ({error}). Repair it or remove it.") from error
    if not isinstance(data, dict) or not isinstance(data.get("phases"), list):
        raise SwarmError(f'{name} has no "phases" list, so it is not a plan. Repair it or remove it.')
    return data


def _enrich(tasks: list[Draft], stored: dict[str, Any]) -> None:
    """Add what Markdown cannot say. Where the two files disagree, the Markdown stands."""
    by_id = {task.id: task for section in _sections(stored) for task in section.tasks if task.id}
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
    is_part = not theirs or stored in written or written in stored
    return is_part or 3 * len(ours & theirs) >= min(len(ours), len(theirs))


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
    text = str(value) if isinstance(value, str | int | float) else ""
    return " ".join(text.encode(errors="replace").decode().split())
