"""What `init` puts into .swarm/: the plan's path, and how git merges the lesson files."""

import glob
from collections.abc import Mapping
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.setup.changes import Change, read_exactly

_LESSON_FILES = "knowledge*.jsonl"


def merge_lessons_by_union(project: Project) -> Change:
    """Branches that both add lessons then merge without a conflict. A rule of the user's own stays."""
    path, before = _read(project, ".gitattributes")
    text = before or ""
    if any(line.split()[:1] == [_LESSON_FILES] for line in text.lstrip("\ufeff").splitlines()):
        return Change(path, before, before)
    newline = "\r\n" if "\r\n" in text else "\n"
    separator = newline if text and not text.endswith("\n") else ""
    return Change(path, before, f"{text}{separator}{_LESSON_FILES} merge=union{newline}")


def plan_setting(project: Project, given: str | None, env: Mapping[str, str]) -> str:
    """The path or glob given, else the one in force. The default finds the plan anew whenever it is read."""
    return (
        _inside(project, given)
        if given is not None
        else project.config({**env, "SWARMHOOKS_PLAN": ""}).plan.path
    )


def record_plan(project: Project, pattern: str, env: Mapping[str, str]) -> Change:
    path, before = _read(project, "config.toml")
    if pattern == project.config({**env, "SWARMHOOKS_PLAN": ""}).plan.path:
        return Change(path, before, before)
    text = before or ""
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    try:
        document = tomlkit.parse(text.removeprefix(bom).replace("\r\n", "\n"))
        document.setdefault("plan", tomlkit.table())["path"] = pattern
    except (TOMLKitError, TypeError) as error:
        raise SwarmError(f".swarm/config.toml was left alone, so no plan was recorded: {error}") from None
    return Change(
        path, before, bom + tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
    )


def _read(project: Project, name: str) -> tuple[Path, str | None]:
    path = project.swarm / name
    return path, read_exactly(project.files.confine(path), f".swarm/{name}")


def _inside(project: Project, given: str) -> str:
    """`given` is relative to the current folder where it names something there, else to the root."""
    here = project.relative(Path.cwd() / given)
    pattern = here if here and (Path(given).exists() or glob.glob(given)) else project.relative(given)
    if pattern is None:
        raise SwarmError(f"--plan {given} must be a file inside the project, {project.root}")
    if not (glob.has_magic(pattern) or project.files.confine(project.worktree / pattern).is_file()):
        raise SwarmError(f'--plan {given} is not a file; name one, or a glob such as "specs/*/tasks.md"')
    return pattern
