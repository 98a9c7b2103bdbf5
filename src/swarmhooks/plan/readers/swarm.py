"""opencode-swarm: plan.md, and a plan.json that adds facts to it or stands alone."""

import re
from collections import Counter
from dataclasses import replace

from swarmhooks.errors import SwarmError
from swarmhooks.plan.collect import Dialect
from swarmhooks.plan.data import Record, read_json, record, records, texts, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.marks import only_status
from swarmhooks.plan.model import Plan, Status
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Reader, unknown_format
from swarmhooks.plan.sections import Section
from swarmhooks.plan.task_text import Draft
from swarmhooks.text.markdown import Block

_SWARM_HEADER = re.compile(r"^(?:<!-- PLAN_HASH:|Swarm: \S|Phase: \d+.*\| *Updated:)", re.MULTILINE)


class Swarm(Reader):
    def read(self, path: str, folder: Folder) -> Plan | None:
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
            return _from_json(stored, stored_path)
        swarm = bool(_SWARM_HEADER.search(text or "", 0, 4000)) or path.endswith(".swarm/plan.md")
        if text is None or not (swarm or stored or problem):
            return None
        document = Document(path, text, Dialect.SWARM if swarm else Dialect.PLAIN)
        if swarm:
            _number_tasks(document.sections)
        if stored:
            _enrich(document.tasks, stored)
        return replace(document.plan(), problem=problem)


READER = Swarm()


def _from_json(stored: Record, path: str) -> Plan:
    document = Document(path, "")
    header = Section(body=[Block("paragraph", f"Phase: {words(stored.get('current_phase'))}", 1)])
    document.sections = [header, *_sections(stored)]
    return replace(document.plan(words(stored.get("title"))), is_markdown=False, shows_progress=True)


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


def _sections(stored: Record) -> list[Section]:
    sections = []
    for phase in records(stored.get("phases")):
        number, name = words(phase.get("id")), words(phase.get("name"))
        title = name if name.startswith(f"Phase {number}") else f"Phase {number}: {name}".rstrip(": ")
        status = only_status(words(phase.get("status")))
        tasks = [_task(task) for task in records(phase.get("tasks"))]
        sections.append(Section(title, level=2, name=number or None, status=status, tasks=tasks))
    return sections


def _read_stored(text: str, name: str) -> Record:
    data = record(read_json(text, name))
    if not isinstance(data.get("phases"), list):
        raise unknown_format(name)
    return data


def _enrich(tasks: list[Draft], stored: Record) -> None:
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


def _task(entry: Record) -> Draft:
    return Draft(
        text=words(entry.get("description")),
        line=1,
        id=words(entry.get("id")) or None,
        status=only_status(words(entry.get("status"))) or Status.PENDING,
        blocked_reason=words(entry.get("blocked_reason")) or None,
        depends=texts(entry.get("depends")),
        files=texts(entry.get("files_touched")),
        acceptance=texts(entry.get("acceptance")),
    )
