"""From a plan's text to a Plan."""

import re
from collections import Counter

from swarmhooks.errors import SwarmError
from swarmhooks.plan.collect import collect_tasks
from swarmhooks.plan.model import Phase, Plan, Status, Task, fingerprint
from swarmhooks.plan.position import Placed, choose_current
from swarmhooks.plan.sections import Section, read_sections
from swarmhooks.plan.task_text import Draft, paths_in
from swarmhooks.text.markdown import read_blocks

MAX_TASKS = 25_000

_GENERIC_TITLE = re.compile(
    r"(?:implementation )?(?:tasks?|task list|phases|steps|plan|todo|checklist)", re.IGNORECASE
)


def read_markdown(text: str, path: str, *, swarm: bool = False) -> list[Section]:
    sections = read_sections(read_blocks(text, path))
    collect_tasks(sections, swarm=swarm)
    return sections


def assemble(path: str, sections: list[Section], title: str = "") -> Plan:
    title = title or next((first.title for first in sections[1:2] if first.level == 1 and not first.name), "")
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
    titled = (outer for outer in section.lineage() if outer.title not in ("", title))
    headings = (outer for outer in titled if not (is_own_task and outer is section))
    telling = (outer for outer in headings if not _GENERIC_TITLE.fullmatch(outer.title))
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
        blocks = (block for section in sections for block in section.body[:20] if block.text)
        return tuple(block.text.partition("\n")[0] for block in blocks)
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
