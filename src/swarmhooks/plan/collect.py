"""Finding the tasks in a plan's sections: checkboxes first, and other shapes where a plan has none."""

import re
from collections.abc import Callable
from enum import Enum, auto

from swarmhooks.plan.headings import add_heading_tasks, add_phase_tasks, fold_steps, heading_task
from swarmhooks.plan.marks import Box, find_remark, only_status, read_box, read_symbol, symbol_status
from swarmhooks.plan.model import Status
from swarmhooks.plan.sections import Section, is_aside
from swarmhooks.plan.tables import table_task
from swarmhooks.plan.task_text import Draft, read_task, split_id
from swarmhooks.text.markdown import Block, label, plain, unwrap

_LEGEND = re.compile(r"=\s|(?:tasks? )?(?:means|indicates|denotes)\b", re.IGNORECASE)
_NUMBERED_HEADING = re.compile(r"[A-Z]{1,2}\d{1,2}[:：.] ")

BoxReader = Callable[[Block], Box | None]


class Dialect(Enum):
    PLAIN = auto()
    SWARM = auto()
    """Numbered items under a phase are tasks, and lists outside the phases are not."""
    TASK_HEADINGS = auto()
    """Where there are "Task N" headings, they are the tasks and nothing else is."""
    WORK_ONLY = auto()
    """The file holds nothing but the work, so without boxes its numbered headings are the tasks."""


def collect_tasks(sections: list[Section], dialect: Dialect) -> None:
    """Fill in each section's tasks."""
    swarm = dialect is Dialect.SWARM
    asides = {section for section in sections if section.is_aside}
    work = [section for section in sections if section not in asides]
    for section in work:
        section.tasks = _list_tasks(section, _box_or_number(section) if swarm else _box, skip_asides=True)
    if fold_steps(work, only=dialect is Dialect.TASK_HEADINGS):
        return
    add_heading_tasks(work)
    phased = any(section.name and section.status for section in work)
    symbols = _has_open_symbol(work)
    is_bare = dialect is Dialect.WORK_ONLY and not phased
    numbered = {section for section in work if is_bare and _NUMBERED_HEADING.match(section.title)}
    fallbacks: list[Callable[[Section], list[Draft]]] = [
        lambda section: [] if phased or section in asides else _table_tasks(section),
        lambda section: [] if section in asides else _marked_tasks(section, symbols=symbols),
        lambda section: [heading_task(section)] if section in numbered else [],
        lambda section: [] if phased else _list_tasks(section, _box, skip_asides=False),
    ]
    for fallback in fallbacks:
        if any(section.tasks for section in sections):
            break
        for section in sections:
            section.tasks = fallback(section)
    _drop_side_lists(sections, swarm=swarm)
    add_phase_tasks(work, swarm=swarm)


def _box(item: Block) -> Box | None:
    box = read_box(item.text)
    if not box:
        # The id may come first: "T004 [x] text".
        task_id, rest = split_id(item.text)
        box = read_box(rest) if task_id else None
        return box and box._replace(rest=f"{task_id}: {box.rest}")
    is_legend = _LEGEND.match(box.rest) or (len(box.rest) < 24 and only_status(box.rest) is box.status)
    return None if is_legend or not box.rest else box


def _box_or_number(section: Section) -> BoxReader:
    """opencode-swarm also takes the "1. text" items that stand directly under a phase's heading."""
    prose = next((block.line for block in section.body if _introduces_list(block)), None)

    def read(item: Block) -> Box | None:
        box = _box(item)
        if box or not _is_step(item) or (prose and prose < item.line):
            return box
        done = Status.DONE in (_noted_status(item), section.status)
        return Box("", Status.DONE if done else Status.PENDING, False, item.text)

    return read if section.name else _box


def _introduces_list(block: Block) -> bool:
    words = label(block.text.rpartition("\n")[2]) if block.kind == "paragraph" else ""
    return bool(words) and words.lower() not in ("tasks", "steps")


def _list_tasks(section: Section, read: BoxReader, *, skip_asides: bool) -> list[Draft]:
    tasks: list[Draft] = []
    around: list[tuple[int, Draft]] = []
    # Boxes nested this deep or deeper follow a label such as "Acceptance criteria:".
    criteria_level: int | None = None
    for block in section.body:
        while around and around[-1][0] >= block.level:
            around.pop()
        if criteria_level is not None and block.level < criteria_level + (block.kind != "item"):
            criteria_level = None
        box = read(block) if block.kind == "item" else None
        if box and (criteria_level is None or split_id(box.rest)[0]):
            task = read_task(box, block.line)
            _inherit(task, around[-1][1] if around else None)
            around.append((block.level, task))
            tasks.append(task)
            continue
        if around:
            around[-1][1].add_detail(unwrap(box.rest if box else block.text))
        is_label = skip_asides and block.text.endswith((":", "*", "："))
        if is_label and is_aside(label(block.text.rpartition("\n")[2])):
            criteria_level = block.level + (block.kind == "item")
    return tasks


def _inherit(task: Draft, parent: Draft | None) -> None:
    if parent:
        task.depth, task.parent = parent.depth + 1, parent
        task.optional = task.optional or parent.optional
        if task.status is Status.PENDING and parent.status in (Status.BLOCKED, Status.SKIPPED):
            task.status, task.blocked_reason = parent.status, parent.blocked_reason


def _table_tasks(section: Section) -> list[Draft]:
    return [task for block in section.body if block.kind == "row" and (task := table_task(block))]


def _marked_tasks(section: Section, *, symbols: bool) -> list[Draft]:
    """Bullets such as "⬜ Storage", or numbered steps of which some read like "2. Search (in progress)"."""
    if section.status:
        # The phase is the task, and its ticks only report what was done.
        return []
    steps = any(_is_step(block) and _noted_status(block) for block in section.body)

    def read(item: Block) -> Box | None:
        box = read_symbol(item.text)
        if steps and _is_step(item):
            return box or Box("", _noted_status(item) or Status.PENDING, False, item.text)
        return box if symbols else None

    return _list_tasks(section, read, skip_asides=True)


def _has_open_symbol(sections: list[Section]) -> bool:
    """Ticks alone decorate prose. Taking them for tasks would call such a plan finished."""
    items = (block for section in sections for block in section.body if block.kind == "item")
    boxes = (read_symbol(item.text) for item in items)
    return any(box and box.status is not Status.DONE for box in boxes)


def _is_step(item: Block) -> bool:
    return not item.level and item.marker[:1].isdigit()


def _noted_status(item: Block) -> Status | None:
    remark = find_remark(item.text)
    return remark.status if remark else symbol_status(item.text)


def _drop_side_lists(sections: list[Section], *, swarm: bool) -> None:
    """Drop review and release checklists: lists without ids, outside the phases of a numbered plan."""
    ids = [task.id or "" for section in sections for task in section.tasks]
    spec_kit = 2 * sum(task_id.startswith("T") for task_id in ids) > len(ids)
    if not (spec_kit or (swarm and any(section.tasks and section.phase for section in sections))):
        return
    for section in sections:
        is_checklist = spec_kit and "checklist" in plain(section.title).lower()
        if (is_checklist or not section.phase) and not any(task.id for task in section.tasks):
            section.tasks = []
