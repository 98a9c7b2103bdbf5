"""From a plan's text to a Plan."""

import re
from collections import Counter
from dataclasses import replace

from swarmhooks.errors import SwarmError
from swarmhooks.project.markdown import Block, read_blocks
from swarmhooks.project.plan.collect import collect_tasks
from swarmhooks.project.plan.model import Phase, Plan, Status, Task, fingerprint
from swarmhooks.project.plan.plan_json import StoredPlan, enrich, read_stored_plan
from swarmhooks.project.plan.position import Placed, choose_current
from swarmhooks.project.plan.sections import Section, read_sections
from swarmhooks.project.plan.task_text import Draft, paths_in

MAX_TASKS = 25_000

_SWARM_HEADER = re.compile(r"^(?:<!-- PLAN_HASH:|Swarm: \S|Phase: \d+.*\| *Updated:)", re.MULTILINE)
_GENERIC_TITLE = re.compile(
    r"(?:implementation )?(?:tasks?|task list|phases|steps|plan|todo|checklist)", re.IGNORECASE
)


def parse_files(path: str, text: str | None, stored_text: str | None, problem: str | None) -> Plan | None:
    """The plan in a Markdown file and its plan.json. A bad plan.json costs only what it would have added."""
    stored_path = f"{path.rpartition('.')[0]}.json"
    if text is None:
        return (
            None
            if stored_text is None
            else _from_json(read_stored_plan(stored_text, stored_path), stored_path)
        )
    try:
        stored = read_stored_plan(stored_text, stored_path) if stored_text else None
    except SwarmError as error:
        stored, problem = None, str(error)
    if stored and not text.strip():
        return _from_json(stored, stored_path)
    return replace(parse_plan(text, path, stored), problem=problem)


def parse_plan(text: str, path: str, stored: StoredPlan | None = None) -> Plan:
    """Read a Markdown plan. `stored` is the plan.json beside it."""
    sections = read_sections(read_blocks(text, path))
    swarm = bool(_SWARM_HEADER.search(text, 0, 4000)) or path.endswith(".swarm/plan.md")
    collect_tasks(sections, swarm=swarm)
    if swarm:
        _number_tasks(sections)
    if ".kiro/" in path:
        _unmark_queued(sections)
    if stored:
        enrich([task for section in sections for task in section.tasks], stored)
    title = next((section.title for section in sections[1:2] if section.level == 1 and not section.name), "")
    return _assemble(path, title, sections)


def _from_json(stored: StoredPlan, path: str) -> Plan:
    header = Section(body=[Block("paragraph", f"Phase: {stored.current_phase}", 1)])
    return _assemble(path, stored.title, [header, *stored.sections()])


def _unmark_queued(sections: list[Section]) -> None:
    """Elsewhere `[~]` means started. Kiro keeps `[-]` for that, and puts `[~]` on tasks that wait to run."""
    for section in sections:
        for task in section.tasks:
            if task.sign == "~" and task.status is Status.IN_PROGRESS:
                task.status = Status.PENDING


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


def _assemble(path: str, title: str, sections: list[Section]) -> Plan:
    if sum(len(section.tasks) for section in sections) > MAX_TASKS:
        raise SwarmError(f"{path} has more than {MAX_TASKS:,} tasks. Move finished ones to another file.")
    placed: list[Placed] = []
    groups: dict[Section, list[Task]] = {}
    keys = _Keys(path)
    for section in sections:
        if not section.tasks:
            continue
        group = _group(section, title)
        _apply_section_state(section)
        tasks = [_freeze(draft, group, keys.new(draft)) for draft in section.tasks]
        placed += ((section, task) for task in tasks)
        if group:
            groups.setdefault(group, []).extend(tasks)
    return Plan(
        path=path,
        title=title,
        tasks=tuple(task for _, task in placed),
        phases=tuple(Phase(group.title, group.number, tuple(tasks)) for group, tasks in groups.items()),
        outline=_outline(sections, title),
        current=choose_current(placed, sections),
    )


def _group(section: Section, title: str) -> Section | None:
    """The phase of a section's tasks, or else the nearest heading that says something."""
    is_own_task = section.tasks[0].line == section.line
    headings = (outer for outer in section.lineage() if not (is_own_task and outer is section))
    telling = (
        outer
        for outer in headings
        if outer.title not in ("", title) and not _GENERIC_TITLE.fullmatch(outer.title)
    )
    return section.phase or next(telling, None)


def _apply_section_state(section: Section) -> None:
    """A heading such as "Future work", "Blocked" or "Phase 4 [CLOSED]" speaks for the open tasks below it."""
    optional = section.is_optional
    skipped = any(outer.status is Status.SKIPPED and outer.level > 1 for outer in section.lineage())
    columns = (outer.column for outer in section.lineage())
    held = next((state for state in columns if state in (Status.BLOCKED, Status.SKIPPED)), None)
    state = Status.SKIPPED if skipped else held
    for task in section.tasks:
        task.optional = task.optional or optional
        if state and task.status is Status.PENDING:
            task.status = state


def _freeze(draft: Draft, group: Section | None, key: str) -> Task:
    mentioned = paths_in(" ".join([draft.text, *draft.details]))
    return Task(
        id=draft.id,
        text=draft.text,
        line=draft.line,
        status=draft.status,
        optional=draft.optional,
        phase=group.title if group else None,
        details=tuple(draft.details),
        files=tuple(dict.fromkeys(draft.files + mentioned)),
        acceptance="; ".join(filter(None, draft.acceptance)) or None,
        depends=tuple(draft.depends),
        blocked_reason=draft.blocked_reason if draft.status is Status.BLOCKED else None,
        key=key,
        depth=draft.depth,
    )


def _outline(sections: list[Section], title: str) -> tuple[str, ...]:
    """The two highest levels of headings, or the first lines of a plan that has none."""
    headings = [section for section in sections if section.title not in ("", title)]
    if not headings:
        return tuple(
            block.text.partition("\n")[0] for section in sections for block in section.body[:20] if block.text
        )
    top = min(section.level for section in headings)
    return tuple(section.title for section in headings if section.level <= top + 1)


class _Keys:
    """A task is known by its id, and by its words where the id is missing, made up or repeated."""

    def __init__(self, path: str) -> None:
        self._prefix = fingerprint(path)[:6]
        self._uses: Counter[str] = Counter()

    def new(self, task: Draft) -> str:
        name = "" if task.numbered_by_us else task.id or ""
        if not name or self._uses[name]:
            name = f"{name}~{fingerprint(task.text.casefold())}"
        self._uses[name] += 1
        repeat = f"~{self._uses[name]}" if self._uses[name] > 1 else ""
        return f"{self._prefix}:{name}{repeat}"
