"""From a plan's text to a Plan."""

import re
from collections import Counter
from itertools import islice

from swarmhooks.plan.collect import Dialect, collect_tasks
from swarmhooks.plan.links import link
from swarmhooks.plan.marks import read_box
from swarmhooks.plan.model import BoxPlace, Phase, Plan, Status, Task, check_count, fingerprint
from swarmhooks.plan.position import Placed, choose_current
from swarmhooks.plan.sections import Section, read_sections
from swarmhooks.plan.states import apply_surroundings, close, is_over, read_tildes
from swarmhooks.plan.task_text import Draft, paths_in
from swarmhooks.text.markdown import read_blocks

_BRACKETS = re.compile(r"[\[【]([^\[\]【】]{0,24})[\]】]")
# Marks and numbers, then perhaps an id or "Status:". A box further on is part of the words.
_BEFORE_BOX = re.compile(r"[\W\d_]*+(?:\w++(?: \d++)?[\W\d_]*+)?|#.*")
_GENERIC_TITLE = re.compile(
    r"(?:implementation )?(?:tasks?|task list|phases|steps|plan|todo|checklist)", re.IGNORECASE
)


class Document:
    """A Markdown plan, which a reader may amend before it asks for the `plan`."""

    def __init__(self, path: str, text: str, dialect: Dialect = Dialect.PLAIN) -> None:
        self.path, self._text = path, text
        self.sections = read_sections(read_blocks(text, path)) if text else [Section()]
        collect_tasks(self.sections, dialect)
        check_count(path, len(self.tasks))
        read_tildes(self.tasks, text)
        if is_over(text, self.sections):
            close(self.tasks)

    @property
    def tasks(self) -> list[Draft]:
        return [task for section in self.sections for task in section.tasks]

    @property
    def title(self) -> str:
        return next((first.title for first in self.sections[1:2] if first.level == 1 and not first.name), "")

    def plan(self, title: str = "") -> Plan:
        title, keys, lines = title or self.title, _Keys(self.path), self._text.split("\n")
        check_count(self.path, len(self.tasks))
        filled = [section for section in self.sections if section.tasks]
        for section in filled:
            apply_surroundings(section)
            for draft in section.tasks:
                draft.key = keys.new(draft)
        link(self.sections)
        placed: list[Placed] = []
        groups: dict[Section, list[Task]] = {}
        for section in filled:
            group = _group(section, title)
            tasks = [
                _freeze(draft, group, box_on(self.path, lines, *draft.box_lines)) for draft in section.tasks
            ]
            placed += ((section, task) for task in tasks)
            if group:
                groups.setdefault(group, []).extend(tasks)
        is_marked = any(section.status for section in self.sections if section.level > 1)
        return Plan(
            path=self.path,
            title=title,
            tasks=tuple(task for _, task in placed),
            phases=tuple(Phase(group.title, group.number, tuple(tasks)) for group, tasks in groups.items()),
            outline=_outline(self.sections, title),
            current=choose_current(placed, self.sections),
            shows_progress=is_marked
            or any(task.boxes or task.status is not Status.PENDING for _, task in placed),
        )


def box_on(path: str, lines: list[str], *numbers: int) -> tuple[BoxPlace, ...]:
    """The box on each of these lines that has one."""
    places = []
    for number in numbers:
        line = lines[number - 1] if 0 < number <= len(lines) else ""
        for found in islice(_BRACKETS.finditer(line), 3):
            if read_box(line[found.start() :]) and _BEFORE_BOX.fullmatch(line, 0, found.start()):
                places.append(BoxPlace(path, number, *found.span(1)))
                break
    return tuple(places)


def _group(section: Section, title: str) -> Section | None:
    """The phase of a section's tasks, or else the nearest heading that says something."""
    is_own_task = section.tasks[0].line == section.line
    titled = (outer for outer in section.lineage() if outer.title not in ("", title))
    headings = (outer for outer in titled if not (is_own_task and outer is section))
    telling = (outer for outer in headings if not _GENERIC_TITLE.fullmatch(outer.title))
    return section.phase or next(telling, None)


def _freeze(draft: Draft, group: Section | None, boxes: tuple[BoxPlace, ...]) -> Task:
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
        key=draft.key,
        depth=draft.depth,
        parent=draft.parent.key if draft.parent else None,
        waits_on=tuple(draft.waits_on),
        parallel=draft.parallel,
        stage=draft.stage,
        boxes=boxes,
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
