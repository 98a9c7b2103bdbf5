"""Kiro keeps `[-]` for a started task, and puts `[~]` on those that wait to run."""

from swarmhooks.plan.model import Plan, Status
from swarmhooks.plan.parse import assemble, read_markdown
from swarmhooks.plan.readers import Folder


def read(path: str, folder: Folder) -> Plan | None:
    if (text := folder.text(path)) is None:
        return None
    sections = read_markdown(text, path)
    for task in (task for section in sections for task in section.tasks):
        if task.sign == "~" and task.status is Status.IN_PROGRESS:
            task.status = Status.PENDING
    return assemble(path, sections)
