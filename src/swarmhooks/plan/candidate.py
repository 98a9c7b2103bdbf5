"""As much of a plan as choosing among several needs."""

import re
from typing import Any, NamedTuple

from swarmhooks.errors import SwarmError
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Status
from swarmhooks.plan.readers import read_plan

_PLACEHOLDER = re.compile(r"[\[<{][\w ,-]{0,40}\b(?:name|description|title)[\]>}]", re.IGNORECASE)


class Candidate(NamedTuple):
    path: str
    """What `load_candidate` takes."""
    tool: str = ""
    total: int = 0
    done: int = 0
    begun: bool = False
    unfinished: bool = False
    shows_progress: bool = False
    is_blank: bool = False
    """It is empty, or a template that nobody has filled in."""
    problem: str | None = None
    """Why it cannot be read. It then counts as under way, so that no other plan takes its place."""

    @property
    def has_tasks(self) -> bool:
        return self.total > 0 or self.unfinished

    @property
    def is_finished(self) -> bool:
        return self.total > 0 and not self.unfinished


def candidate(folder: Folder, path: str) -> Candidate:
    return Candidate(*folder.ask(_summary, path, lasting=True))


def _summary(folder: Folder, path: str) -> list[Any]:
    try:
        plan = folder.ask(read_plan, path)
    except SwarmError as error:
        return list(Candidate(path, begun=True, unfinished=True, shows_progress=True, problem=str(error)))
    if plan is None or (not plan.done and _PLACEHOLDER.search(plan.title)):
        return list(Candidate(path, is_blank=True))
    begun = bool(plan.done) or any(task.status is Status.IN_PROGRESS for task in plan.tasks)
    is_blank = not (plan.tasks or plan.outline or plan.problem)
    facts = (plan.total, plan.done, begun, plan.is_unfinished, plan.shows_progress, is_blank)
    return list(Candidate(path, plan.tool, *facts))
