"""The plan formats. A reader is imported only once one of its files is there."""

import os
from dataclasses import replace
from enum import IntEnum
from fnmatch import fnmatchcase
from importlib import import_module
from typing import NamedTuple, cast

from swarmhooks.plan.folder import Folder
from swarmhooks.plan.model import Plan
from swarmhooks.plan.reader import Reader, unknown_format


class Tier(IntEnum):
    """How surely a file in such a place is the project's plan."""

    TOOL = 0
    NAMED = 1
    OTHER = 2
    LIST = 3


class Format(NamedTuple):
    module: str
    """In this package. Its READER implements `Reader`."""
    tool: str = ""
    places: tuple[str, ...] = ()
    """Where the tool keeps its plans."""
    reads: tuple[str, ...] = ()
    """Paths besides those that the reader is offered. Here `*` spans folders."""
    variables: tuple[str, ...] = ()
    tier: Tier = Tier.TOOL
    names: tuple[str, ...] = ()
    """Keeps only files of these names, in any case. Each of them stands for itself."""

    @property
    def reader(self) -> Reader:
        return cast(Reader, import_module(f"{__name__}.{self.module}").READER)

    def is_home_of(self, path: str) -> bool:
        """Whether the path is in one of the tool's places, here or in a subproject."""
        parts = path.split("/")
        tails = ((place.split("/"), parts[-place.count("/") - 1 :]) for place in self.places)
        return any(len(place) == len(tail) and all(map(fnmatchcase, tail, place)) for place, tail in tails)

    def is_offered(self, path: str) -> bool:
        return any(fnmatchcase(path, name) for name in self.reads) or bool(
            self.tool and self.is_home_of(path)
        )


def _each(folders: str, *files: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{file}".removeprefix("./") for folder in folders.split() for file in files)


_USUAL = _each(". docs tasks .planning .claude", "*.[mM][dD]")
_PLAN_NAMES = ("plan.md", "tasks.md", "task_plan.md", "implementation_plan.md", "implementation-plan.md")
_EXEC_PLANS = (
    *_each(".agent .agents", "*.md", "*plans/*.md", "*plans/*/*.md"),
    *_each("docs/exec*plans docs/plans/*", "*.md"),
    *("docs/exec*plans/*/*.md", "PLANS.md"),
)
_SPRINTS = "_bmad-output/implementation-artifacts docs/sprint-artifacts docs/implementation-artifacts docs"
_RALPH = ("prd.json", "*/prd.json", "scripts/ralph/prd.json", ".ralph/*fix_plan.md", "*fix_plan.md")
_DATABASES = (".db", ".sqlite", ".sqlite3", ".xlsx", ".docx", ".pdf")
_SPECIFY = ("SPECIFY_FEATURE_DIRECTORY", "SPECIFY_FEATURE")

FORMATS = (
    Format("kiro", "Kiro", (".kiro/specs/*/tasks.md",), reads=("*.kiro/*.md",)),
    Format("spec_kit", "spec-kit", _each("specs .specify/specs", "*/tasks.md"), variables=_SPECIFY),
    Format("openspec", "OpenSpec", _each("openspec/changes", "*/tasks.md", "*/*/tasks.md", "*/*/*/tasks.md")),
    Format("gsd", "GSD", (".planning/ROADMAP.md",), reads=("*.planning/STATE.md",)),
    Format(
        "task_plan", "planning-with-files", _each(".planning/* .", "task_plan.md"), variables=("PLAN_ID",)
    ),
    Format("taskmaster", "Task Master", (".taskmaster/tasks/tasks.json", "tasks/tasks.json"), ("*.json",)),
    Format("beads", "beads", _each(".beads", "issues.jsonl", "beads.jsonl", "config.yaml"), ("*.jsonl",)),
    Format("backlog", "Backlog.md", _each("backlog .backlog", "tasks/*.md"), reads=("*backlog/tasks",)),
    Format("bmad", "BMAD", _each(_SPRINTS, "sprint-status.yaml"), reads=("*.yaml", "*.yml")),
    Format("ralph", "Ralph", _RALPH, reads=("*.json",)),
    Format("cursor", "Cursor", (".cursor/plans/*.md",), reads=("*.plan.md",)),
    Format("conductor", "Conductor", ("conductor/tracks/*/plan.md",)),
    Format("execplan", "ExecPlans", _EXEC_PLANS, reads=("*.md",)),
    Format("superpowers", "superpowers", _each("docs/superpowers docs", "plans/*.md"), reads=("*.md",)),
    Format("swarm", "opencode-swarm", reads=("*",)),
    Format("checklist", places=_USUAL, tier=Tier.NAMED, names=_PLAN_NAMES),
    Format("checklist", places=("plans/*.md",), tier=Tier.OTHER),
    Format("spec_kit", places=("*/specs/*/tasks.md",), tier=Tier.OTHER),
    Format("kiro", places=("*/.kiro/specs/*/tasks.md",), tier=Tier.OTHER),
    Format("checklist", places=("*/task_plan.md",), tier=Tier.OTHER),
    Format(
        "checklist", places=_USUAL, reads=("*",), tier=Tier.LIST, names=("todo.md", "todos.md", "roadmap.md")
    ),
)
VARIABLES = tuple(name for known in FORMATS for name in known.variables)


def read_plan(folder: Folder, path: str) -> Plan | None:
    """What the first reader that takes the file makes of it."""
    stem, suffix = os.path.splitext(path)
    twins = [stem + {".md": ".json", ".json": ".md"}[suffix]] if path.endswith(("plan.md", ".json")) else []
    if not any(map(folder.exists, [path, *twins])):
        return None
    if suffix.lower() in _DATABASES:
        raise unknown_format(path)
    for known in FORMATS:
        # .swarm/plan.md is ours whatever it looks like, and is spared the other readers' imports.
        is_ours = path.startswith(".swarm/plan.") and known.module != "swarm"
        if known.is_offered(path) and not is_ours and (plan := known.reader.read(path, folder)):
            return replace(plan, tool=known.tool)
    return None


def format_of(paths: list[str]) -> Format:
    """The format whose rule chooses among these files."""
    homes = (known for known in FORMATS if known.tool and all(map(known.is_home_of, paths)))
    return next(homes, FORMATS[-1])
