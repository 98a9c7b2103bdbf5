"""Choosing the current task."""

import re
from collections.abc import Iterator

from swarmhooks.plan.model import Status, Task
from swarmhooks.plan.sections import PHASE_NAME, Section
from swarmhooks.plan.task_text import read_field
from swarmhooks.text.markdown import plain

_CURRENT_PHASE = re.compile(
    r"\W*(?:(?:current|active) (?:phase|stage|wave|sprint|milestone)|当前阶段|fase actual)\b", re.IGNORECASE
)
_BARE_NUMBER = re.compile(r"\d+(?:\.\d+)*[a-z]?\b")

Placed = tuple[Section, Task]


def choose_current(placed: list[Placed], sections: list[Section]) -> Task | None:
    """The task in progress, else the first open one in the phase called current, else the first open one."""
    candidates = [(section, task) for section, task in placed if task.is_open and not task.waits_on]
    named = _named_phases(sections)
    started = [(section, task) for section, task in candidates if task.status is Status.IN_PROGRESS]
    if started:
        return _innermost(_within(started, named) or started)
    # A header that names a phase marked complete was not kept up, so a phase marked in progress beats it.
    live = {phase for phase in named if phase.status is not Status.DONE}
    headed = (section for section in sections if section.level > 1)
    marked = {section for section in headed if Status.IN_PROGRESS in (section.status, section.column)}
    for phases in (live & marked, live, marked, named):
        if found := _within(candidates, phases):
            return found[0][1]
    return candidates[0][1] if candidates else None


def _within(placed: list[Placed], phases: set[Section]) -> list[Placed]:
    if not phases:
        return []
    return [(section, task) for section, task in placed if not phases.isdisjoint(section.lineage())]


def _innermost(started: list[Placed]) -> Task:
    """Kiro marks a parent as started along with its subtask, and the subtask is where the work is."""
    section, task = started[0]
    for later_section, later in started[1:]:
        if later_section is not section or later.depth <= task.depth:
            break
        task = later
    return task


def _named_phases(sections: list[Section]) -> set[Section]:
    for statement in _statements(sections):
        number = _BARE_NUMBER.match(statement)
        phase = PHASE_NAME.search(statement)
        name = number[0] if number else phase and (phase[1] or phase[2])
        if name:
            return {section for section in sections if section.name == name.lower()}
    return set()


def _statements(sections: list[Section]) -> Iterator[str]:
    """What the plan says its current phase is: a "Phase: 2" header, or a "Current Phase" field or section."""
    in_header = True
    for section in sections:
        in_header = in_header and not section.tasks and not section.name
        if heading := _CURRENT_PHASE.match(section.title):
            yield section.title[heading.end() :].lstrip(":： ")
            yield from (plain(block.text.partition("\n")[0]) for block in section.body[:1])
        for block in section.body if in_header or not section.tasks else ():
            for name, value in map(read_field, block.text.split("\n")):
                if (name == "phase" and in_header) or _CURRENT_PHASE.fullmatch(name):
                    yield plain(value)
