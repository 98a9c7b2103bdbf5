"""spec-kit: a numbered folder for each feature, named by a variable, feature.json or the branch."""

import re
from collections.abc import Mapping
from contextlib import suppress

from swarmhooks.errors import SwarmError
from swarmhooks.plan.data import read_json, record, words
from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.names import plan_name
from swarmhooks.plan.parse import Document
from swarmhooks.plan.reader import Pointer, Reader, Rule, Why

_PINNED = ".specify/feature.json"
_PREFIX = re.compile(r"\d{8}-\d{6}(?=-)|\d{3,}(?=-)")


class SpecKit(Reader):
    rule = Rule.NEWEST_OR_SAVED_LAST

    def read(self, path: str, folder: Folder) -> Plan | None:
        return Document(path, folder.text(path) or "").plan()

    def pointer(self, plans: list[str], folder: Folder, env: Mapping[str, str]) -> Pointer | None:
        if plan := _tasks_in(env.get("SPECIFY_FEATURE_DIRECTORY", ""), folder):
            return Pointer(plan, "SPECIFY_FEATURE_DIRECTORY", Why.VARIABLE)
        with suppress(SwarmError):
            pinned = record(read_json(folder.text(_PINNED) or "{}", _PINNED)).get("feature_directory")
            if plan := _tasks_in(words(pinned), folder):
                return Pointer(plan, _PINNED)
        named = self.on_branch(plans, env.get("SPECIFY_FEATURE", ""), folder)
        return Pointer(named[0], "SPECIFY_FEATURE", Why.VARIABLE) if len(named) == 1 else None

    def on_branch(self, plans: list[str], branch: str, folder: Folder) -> list[str]:
        prefix = _PREFIX.match(branch.rpartition("/")[2])
        if (exact := super().on_branch(plans, branch, folder)) or not prefix:
            return exact
        numbered = [plan for plan in plans if plan_name(plan).startswith(f"{prefix[0]}-")]
        # A feature has its branch and its spec before it has tasks.
        begun = (
            spec.removesuffix("spec.md") + "tasks.md" for spec in folder.glob(f"specs/{prefix[0]}-*/spec.md")
        )
        return numbered or list(begun)


def _tasks_in(directory: str, folder: Folder) -> str | None:
    """The folder may be given by an absolute path, even one on another machine."""
    parts = [part for part in directory.replace("\\", "/").split("/") if part not in ("", ".")][-20:]
    if not directory.isprintable():
        return None
    tails = (
        "/".join(parts[start:])
        for start in range(len(parts))
        if ".." not in parts and ":" not in parts[start]
    )
    return next((f"{tail}/tasks.md" for tail in tails if folder.exists(tail)), None)


READER = SpecKit()
