"""planning-with-files: a task_plan.md at the root, or one for each folder of .planning/."""

from collections.abc import Mapping
from contextlib import suppress

from swarmhooks.errors import SwarmError
from swarmhooks.plan.collect import Dialect
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Pointer, Reader, Why

_ACTIVE = ".planning/.active_plan"


class PlanningWithFiles(Reader):
    counts_prose = True

    def read(self, path: str, folder: Folder) -> Plan | None:
        return Document(path, folder.text(path) or "", Dialect.WORK_ONLY).plan()

    def pointer(self, plans: list[str], folder: Folder, env: Mapping[str, str]) -> Pointer | None:
        if (plan := _plan_called(env.get("PLAN_ID", ""))) in plans:
            return Pointer(plan, "PLAN_ID", Why.VARIABLE)
        with suppress(SwarmError):
            if (plan := _plan_called(folder.loose_text(_ACTIVE))) in plans:
                return Pointer(plan, _ACTIVE)
        return None


def _plan_called(name: str) -> str:
    return f".planning/{name.strip().removeprefix('.planning/').removesuffix('/')}/task_plan.md"


READER = PlanningWithFiles()
