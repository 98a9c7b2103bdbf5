"""When each host last called us, for `doctor`."""

import time

from swarmhooks.project.workspace import Project

PROBE_VARIABLE = "SWARMHOOKS_PROBE"
"""Set on `doctor`'s own test calls, which say nothing about the host."""
_RESOLUTION_SECONDS = 5


def last_called(project: Project, host: str) -> float | None:
    when: float | None = project.shared.get(f"called:{host}")
    return when


def note_call(project: Project, host: str) -> None:
    now = time.time()
    if abs(now - (last_called(project, host) or 0)) > _RESOLUTION_SECONDS:
        project.shared.set(f"called:{host}", now)
