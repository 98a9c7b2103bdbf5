"""When each host last called us, for `doctor`."""

import time

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key

PROBE_VARIABLE = "SWARMHOOKS_PROBE"
"""Set on `doctor`'s own test calls, which say nothing about the host."""
_RESOLUTION_SECONDS = 5

_CALLED = Key("called:", float, PROJECT, __name__)


def last_called(project: Project, host: str) -> float | None:
    return project.shared.find(_CALLED.of(host))


def note_call(project: Project, host: str) -> None:
    now = time.time()
    if abs(now - (last_called(project, host) or 0)) > _RESOLUTION_SECONDS:
        project.shared[_CALLED.of(host)] = now
