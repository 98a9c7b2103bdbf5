"""Headings that are tasks themselves."""

import re

from swarmhooks.plan.marks import Box
from swarmhooks.plan.model import Status
from swarmhooks.plan.sections import TASK_TITLE, Section
from swarmhooks.plan.task_text import Draft, paths_in, read_task, status_field
from swarmhooks.text.markdown import Block, unwrap

_TASK_HEADING = re.compile(r"(?:Task|Step|任务)\s*[A-Z]?\d|T-?\d|\d+\.\d")


def fold_steps(sections: list[Section], *, only: bool) -> bool:
    """The boxes under a "Task N" heading are its steps. True if `only` such tasks were kept."""
    headings = {section for section in sections if TASK_TITLE.match(section.title)}
    # "Task 2.1" under "Task 2" makes the latter a group.
    headings -= {outer for section in headings for outer in section.lineage() if outer is not section}
    parts: dict[Section, list[Section]] = {}
    for section in sections:
        if owner := next((outer for outer in section.lineage() if outer in headings), None):
            parts.setdefault(owner, []).append(section)
        elif only and headings:
            section.tasks = []
    for heading, inside in parts.items():
        steps = [task for section in inside for task in section.tasks]
        if only or (steps and all(step.is_step or not step.id for step in steps)):
            for section in inside:
                section.tasks, section.is_folded = [], True
            heading.tasks = [_task_with_steps(heading, inside, steps)]
    return only and bool(headings)


def _task_with_steps(heading: Section, inside: list[Section], steps: list[Draft]) -> Draft:
    task = read_task(Box("", heading.status or Status.PENDING, False, heading.title), heading.line)
    if not task.id and (named := TASK_TITLE.match(task.text)):
        task.id, task.text = named[1], task.text[named.end() :].lstrip(":：.-—– ") or task.text
    first_step = steps[0].line if steps else float("inf")
    _add_body(task, [block for section in inside for block in section.body if block.line < first_step])
    task.details += [f"[{step.sign or ' '}] {step.text}" for step in steps]
    task.files += [path for step in steps for path in paths_in(" ".join(step.details))]
    left = [step for step in steps if step.is_left]
    task.box_lines = [heading.line, heading.status_line, *(step.line for step in left)]
    states = {step.status for step in left}
    if task.status not in (Status.PENDING, Status.IN_PROGRESS):
        return task
    if steps and not left:
        task.status = Status.DONE if any(step.status is Status.DONE for step in steps) else Status.SKIPPED
    elif Status.IN_PROGRESS in states:
        task.status = Status.IN_PROGRESS
    elif states == {Status.BLOCKED}:
        task.status, task.blocked_reason = Status.BLOCKED, left[0].blocked_reason
    return task


def add_heading_tasks(sections: list[Section]) -> None:
    """A heading with an id is a task if it holds none, or if it has a Status line and its boxes no ids."""
    headings = [section for section in sections if not section.name and _TASK_HEADING.match(section.title)]
    boxless = not any(section.tasks for section in sections)
    # "2.1 Background" in a document that tracks nothing is only a numbered heading.
    tracked = any(section.status or section.phase or section.title.startswith("T") for section in headings)
    holders = _holders(sections)
    for section in headings:
        if section.is_folded:
            continue
        has_steps = section.status_is_field and not any(task.id for task in section.tasks)
        stands_alone = section not in holders and (section.status or (boxless and tracked))
        if has_steps or stands_alone:
            section.tasks = [heading_task(section)]


def add_phase_tasks(sections: list[Section], *, swarm: bool) -> None:
    """A phase that has a state and no tasks is itself the unit of work, as in planning-with-files."""
    holders = _holders(sections)
    bare = (section for section in sections if section not in holders and not section.is_aside)
    bare = (section for section in bare if not section.is_folded)
    stated = [section for section in bare if section.status and section.level > 1]
    phases = [section for section in stated if section.name or (section.status_is_field and not holders)]
    if holders:
        phases = [phase for phase in phases if phase.status_is_field and not swarm]
    elif any(phase.name for phase in phases):
        phases = [phase for phase in sections if phase.name and phase.level > 1]
    outer = {around for phase in phases for around in phase.lineage() if around is not phase}
    for phase in phases:
        if phase not in outer:
            phase.tasks = [heading_task(phase)]


def _holders(sections: list[Section]) -> set[Section]:
    return {around for section in sections if section.tasks for around in section.lineage()}


def heading_task(section: Section) -> Draft:
    finished = section.phase is not None and section.phase.status is Status.DONE
    status = section.status or (Status.DONE if finished else Status.PENDING)
    task = read_task(Box("", status, False, section.title), section.line)
    task.box_lines.append(section.status_line)
    _add_body(task, section.body)
    return task


def _add_body(task: Draft, blocks: list[Block]) -> None:
    for block in blocks:
        for line in block.text.split("\n") if block.kind == "paragraph" else [unwrap(block.text)]:
            if status_field(line) in (None, Status.BLOCKED):
                task.add_detail(line)
