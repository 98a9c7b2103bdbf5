"""What the commands share: finding the project, and printing safely."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmhooks.core.project import Project, open_project
from swarmhooks.core.settings.schema import Config
from swarmhooks.errors import SwarmError
from swarmhooks.locate import is_project
from swarmhooks.text.display import printable

RootOption = Annotated[
    Path | None,
    typer.Option(
        "--root", metavar="DIR", help="The project. Default: the nearest .swarm/, else the git root."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def any_project(root: Path | None) -> Project:
    """The project, which need not have a .swarm/."""
    start = (root or Path.cwd()).resolve()
    if not start.is_dir():
        raise SwarmError(f"{root} is not a folder")
    found = open_project(start)
    if root is not None:
        return found if found and found.worktree == start else Project(start)
    git_roots = (folder for folder in (start, *start.parents) if (folder / ".git").exists())
    return found or Project(next(git_roots, start))


def find_root(root: Path | None) -> Path:
    return any_project(root).root


def require_project(root: Path | None) -> Project:
    project = any_project(root)
    if not is_project(project.root):
        raise SwarmError(f"no .swarm/ in {project.root} that is ours; run `swarmhooks init` there first")
    return project


def require_config(project: Project) -> Config:
    """A person at a terminal wants a wrong setting named, not worked around."""
    settings = project.settings(os.environ)
    if settings.problems:
        raise SwarmError("; ".join(settings.problems))
    return settings.config


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def show(text: str = "", *, error: bool = False) -> None:
    """Prints text that may come from a file. For rich, wrap `printable(text)` in `rich.text.Text`."""
    typer.echo(printable(text), err=error)
