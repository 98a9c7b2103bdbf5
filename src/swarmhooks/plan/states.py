"""What a task's surroundings say of its state: its parent, its headings and its file."""

import re

from swarmhooks.plan.marks import only_status
from swarmhooks.plan.model import Status
from swarmhooks.plan.sections import Section
from swarmhooks.plan.task_text import Draft, read_field, split_id

_GIVEN_UP = (
    r"(?:reverted|dropped|deferred|postponed|skipped|descoped|abandoned|cancell?ed|superseded|obsolete|n/a"
    r"|out of scope|won'?t (?:do|fix)|not (?:needed|applicable|required|doing|delivered)|no longer needed)"
)
# The words must make a clause of their own: "[~] Show cancelled orders" is under way.
_SAYS_GIVEN_UP = re.compile(
    rf"(?:^|[.;:,(—–*]|\s-)\s*(?:(?:\w+ly|also|now|was|decided|tried and) ){{0,2}}{_GIVEN_UP}"
    r"(?:\s*(?:$|[.,;:()—–*]|-\s)| (?:to|for|by|until|per|as|because)\b)",
    re.IGNORECASE,
)
_LEGEND = re.compile(rf"\[~\]`? ?(?:=|:|—|means) ?{_GIVEN_UP}", re.IGNORECASE)
_FILE_STATUS = re.compile(r"\A---\n(?:(?!---\n).*\n){0,200}?status: *(.{1,60})\n", re.IGNORECASE)
_AFTER_STATE = re.compile(r"\s*(?:\(.*|[-—–,]?\s*(?:on )?\d[\d./: -]*)$")
_OVER = (Status.DONE, Status.SKIPPED)


def read_tildes(tasks: list[Draft], text: str) -> None:
    """`[~]` is on a task under way, unless its words or the file's legend say that it was given up."""
    marked = [task for task in tasks if task.sign == "~" and task.status is Status.IN_PROGRESS]
    by_legend = bool(marked and _LEGEND.search(text))
    for task in marked:
        if by_legend or _SAYS_GIVEN_UP.search(task.text[:1000]):
            task.status = Status.SKIPPED


def close(tasks: list[Draft]) -> None:
    """The work around these tasks is over, so what is left of them is not open."""
    for task in tasks:
        if task.status is not Status.DONE:
            task.status = Status.SKIPPED


def is_over(text: str, sections: list[Section]) -> bool:
    """Whether the front matter, or a Status line under the title, calls the whole file done."""
    stated = [found[1]] if (found := _FILE_STATUS.match(text)) else []
    titles = [section for section in sections[1:] if section.level == 1]
    for section in [sections[0], *(titles if len(titles) == 1 and not titles[0].name else [])]:
        end = section.tasks[0].line if section.tasks else len(text)
        lines = (line for block in section.body if block.line < end for line in block.text.split("\n"))
        stated += [value for name, value in map(read_field, lines) if name == "status"]
    # "Complete, ready to implement" speaks of the document and not of the work.
    return any(only_status(_AFTER_STATE.sub("", value[:200])) in _OVER for value in stated)


def apply_surroundings(section: Section) -> None:
    """A heading such as "Future work", "Blocked" or "Phase 4 [CLOSED]" speaks for the open tasks below it."""
    optional = section.is_optional
    over = any(map(_is_over, section.lineage()))
    columns = (outer.column for outer in section.lineage())
    held = next((state for state in columns if state in (Status.BLOCKED, Status.SKIPPED)), None)
    state = Status.SKIPPED if over else held
    for task in section.tasks:
        task.optional = task.optional or optional
        if task.parent and task.parent.status in _OVER and task.status is Status.PENDING:
            task.status = Status.SKIPPED
        elif state and task.status is Status.PENDING:
            task.status = state


def _is_over(section: Section) -> bool:
    if section.status is Status.DONE:
        # A tick decorates many a heading that is no unit of work, such as "✅ Tasks".
        is_work = section.name or split_id(section.title)[0]
        return bool(is_work or (section.status_is_field and section.level > 1))
    return section.status is Status.SKIPPED and section.level > 1
