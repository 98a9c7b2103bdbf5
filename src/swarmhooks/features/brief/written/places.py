"""Where projects and their planning tools keep what they have learned and decided."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.system.files import is_settled, signature

Form = Literal["lessons", "record", "sections", "research"]

MAX_FILES = 300
_MAX_NAMES = 5000
_PLAN_FOLDER = "<plan>"
_NO_NOTES = ("readme.*", "index.*", "*template.*", "template*", "*-example.*", "_*", ".*")


class Place(NamedTuple):
    folders: tuple[str, ...]
    names: tuple[str, ...]
    """Globs. Like the folders they are in lower case, and match any case."""
    form: Form
    of_plan: bool = False
    """Its notes concern planned work, not the whole project."""


class Source(NamedTuple):
    path: str
    form: Form
    of_plan: bool


def _under(parents: str, folders: str) -> tuple[str, ...]:
    return tuple(f"{one}/{other}".removeprefix("./") for one in parents.split() for other in folders.split())


_GENERAL = ("", "tasks", "docs", "doc", ".claude", ".codex", ".cursor", ".agent", ".agents", ".ai", ".github")
_LESSON_FILES = ("lessons.md", "lessons[-_ ]learn*.md", "learnings.md", "gotchas.md", "napkin.md")
_RECORDS = "adr adrs decisions decision-records architecture-decisions"

PLACES = (
    Place((*_GENERAL, ".planning", "memory-bank"), _LESSON_FILES, "lessons"),
    Place((*_GENERAL, "memory-bank"), ("decisions.md", "decision[-_]log.md", "decisionlog.md"), "sections"),
    # Ralph
    Place(("", "ralph", "scripts/ralph", ".ralph"), ("progress.txt",), "sections", of_plan=True),
    # GSD
    Place((".planning",), ("state.md", "project.md"), "sections", of_plan=True),
    # planning-with-files; OpenSpec and Kiro; GSD
    Place((_PLAN_FOLDER,), ("findings.md", "design.md", "*-context.md"), "sections", of_plan=True),
    # spec-kit
    Place((_PLAN_FOLDER,), ("research.md",), "research", of_plan=True),
    # Conductor
    Place((_PLAN_FOLDER,), ("learnings.md",), "lessons", of_plan=True),
    Place((_PLAN_FOLDER,), ("decisions.md",), "sections", of_plan=True),
    # adr-tools, MADR, log4brains and Backlog.md
    Place(
        _under(
            ". docs doc architecture docs/architecture doc/architecture .planning backlog .backlog", _RECORDS
        ),
        ("*.md",),
        "record",
    ),
    Place((f"{_PLAN_FOLDER}/adr",), ("*.md",), "record", of_plan=True),
    Place((".learnings", "docs/learnings", "docs/lessons", "tasks/lessons"), ("*.md",), "lessons"),
)


def find_sources(project: Project, plan_path: str) -> list[Source]:
    """In the table's order, and within a folder the last by name first, as that is the newest."""
    found = {plan_path: Source(plan_path, "sections", True)} if plan_path.lower().endswith(".md") else {}
    folders = _Folders(project, plan_path)
    for place in PLACES:
        for folder in filter(None, map(folders.find, place.folders)):
            for name in _matching(folders.names(folder), place.names):
                path = f"{folder}{name}".removeprefix("./")
                found.setdefault(path, Source(path, place.form, place.of_plan))
    return list(found.values())[:MAX_FILES]


class _Folders:
    """Finds folders in the listings of their parents, so that one which is absent costs no system call."""

    def __init__(self, project: Project, plan_path: str) -> None:
        self._root = os.fspath(project.worktree)
        plan_folder = plan_path if os.path.isdir(f"{self._root}/{plan_path}") else os.path.dirname(plan_path)
        self._found = {"": "./", _PLAN_FOLDER: f"{plan_folder or '.'}/" if plan_path else ""}
        self._listings: dict[str, _Listing] = {}

    def find(self, folder: str) -> str:
        """As it is spelled on disk, with a closing slash. Empty where there is none."""
        if folder not in self._found:
            above, _, name = folder.rpartition("/")
            spelled = (parent := self.find(above)) and self.names(parent).by_lower_case.get(name)
            self._found[folder] = f"{parent}{spelled}/" if spelled else ""
        return self._found[folder]

    def names(self, folder: str) -> "_Listing":
        if folder not in self._listings:
            path = os.path.join(self._root, folder)
            mark = signature(path)
            self._listings[folder] = _listing(path, mark) if mark and is_settled(mark) else _Listing(path)
        return self._listings[folder]


class _Listing:
    def __init__(self, path: str) -> None:
        self.by_lower_case = {name.lower(): name for name in _names_in(path)}


def _names_in(path: str) -> Iterator[str]:
    try:
        with os.scandir(path) as entries:
            yield from (entry.name for entry, _ in zip(entries, range(_MAX_NAMES), strict=False))
    except OSError:
        return


@lru_cache(maxsize=256)
def _listing(path: str, mark: object) -> _Listing:
    return _Listing(path)


@lru_cache(maxsize=512)
def _matching(listing: _Listing, globs: tuple[str, ...]) -> list[str]:
    return [
        spelled
        for name, spelled in sorted(listing.by_lower_case.items(), reverse=True)
        if any(fnmatchcase(name, glob) for glob in globs)
        and not any(fnmatchcase(name, glob) for glob in _NO_NOTES)
    ]
