"""Finds the files that hold lesson bullets, and tells cheaply whether one has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import NOTES_PATH
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.system.files import is_settled, signature

if TYPE_CHECKING:
    from swarmhooks.features.lessons.store.sources import Sighting
    from swarmhooks.plan import Plan

MAX_RETROSPECTIVES = 5000
EVIDENCE = ".swarm/evidence"
_PLANS_FOLLOWED = 2

_PLANS = Key("bullets:plans:", list[str], PROJECT, __name__)


def documents(project: Project, plan: Plan | None, *, remember: bool = False) -> list[str]:
    """A plan that gave way to another when it was finished is where its lessons get written."""
    key = _PLANS.of(project.worktree)
    before = project.shared[key]
    paths = dict.fromkeys([*([plan.path] if plan and plan.is_markdown else []), *before])
    plans = [path for path in paths if not path.endswith(".json")][:_PLANS_FOLLOWED]
    if remember and plans != before:
        project.shared[key] = plans
    return [*plans, NOTES_PATH]


def retrospectives(project: Project) -> dict[str, str | None]:
    """With the stamp of each."""
    return dict(islice(_retrospectives(project), MAX_RETROSPECTIVES))


def stamp(path: str | os.PathLike[str]) -> str | None:
    """None while a further write could go unnoticed."""
    found = signature(os.fspath(path))
    return str(found) if found is None or is_settled(found) else None


def read(
    project: Project, plan: Plan | None, paths: Iterable[str], report: Callable[[str], None]
) -> list[Sighting]:
    from swarmhooks.features.lessons.store import sources

    found: list[Sighting] = []
    for path in sorted(set(paths)):
        try:
            written = project.files.load(project.find(path), sources.parser_for(path)) or ()
        except SwarmError as error:
            # Whoever reads the plan or the notes for the brief reports these in their own words.
            if path.endswith(".json"):
                report(str(error))
            continue
        found += sources.sightings(written, path, sources.current_phase(plan)) if written else ()
    return found


def _retrospectives(project: Project) -> Iterator[tuple[str, str | None]]:
    top = project.root / EVIDENCE
    below_root = len(os.fspath(project.root)) + 1
    for folder, _, names in () if top.is_symlink() else os.walk(top):
        for path in (os.path.join(folder, name) for name in names if name.endswith(".json")):
            yield path[below_root:].replace(os.sep, "/"), stamp(path)
