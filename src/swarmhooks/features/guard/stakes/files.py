"""Files that a removal would take, and that neither git nor a build brings back."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from swarmhooks.calls.destructive.files import DATABASE_ENDINGS, REBUILT_ENDINGS, SOURCE_ENDINGS
from swarmhooks.calls.destructive.forms import Match
from swarmhooks.calls.destructive.removal import is_disposable, is_generated, removed_trees
from swarmhooks.calls.shell.script import is_known
from swarmhooks.calls.touched import MAX_GLOB_LEVELS, MAX_GLOB_MATCHES
from swarmhooks.features.guard.finding import Loss
from swarmhooks.features.guard.stakes.look import Look, within

MAX_COUNTED = 1000
_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore")
_TEMPORARY_NAME = re.compile(r"[._]?te?mp([-_].*)?")
_WILDCARD = re.compile(r"[*?\[]")


def trees(match: Match, look: Look) -> Loss | None:
    at_stake: list[str] = []
    for spelled, disposable in removed_trees(match.command, look.site).items():
        paths = _expanded(spelled)
        if disposable:
            paths = [spelled[:-2]] if paths and spelled.endswith("/*") else paths
            if loss := next(filter(None, (holds_source(path, look) for path in paths or ())), None):
                return loss
        # A path that is not there may only show that the shell is in another folder than the host says.
        elif not look.is_own_work(_fixed_part(spelled), match) or not is_known(spelled) or _climbs(spelled):
            if not paths:
                return Loss()
            at_stake += (path for path in paths if not look.is_own_work(path, match))
    if not at_stake:
        return None
    count = sum(1 for _ in islice(files_in(at_stake), MAX_COUNTED))
    kind = "files" if count < MAX_COUNTED else "many files"
    return Loss(kind, count, tuple(_name(path, look) for path in at_stake)) if count else Loss()


def holds_source(path: str, look: Look) -> Loss | None:
    """For a path whose name says that it is build output, or that lies in a temporary folder."""
    folder, name = os.path.split(os.path.normpath(path))
    real = os.path.join(os.path.realpath(folder), name)
    inside = look.site.below_root(real)
    if not os.path.exists(real) or os.path.islink(real) or is_generated(inside or name):
        return None
    if inside is None:
        from swarmhooks.features.guard.stakes.changes import in_worktree

        return in_worktree(real, look) if os.path.isfile(f"{real}/.git") and look.is_ours(real) else None
    tracked = (look.git(folder, "--literal-pathspecs", "ls-files", "--", name) or "").splitlines()
    names = [one for one in tracked if os.path.basename(one) not in _PLACEHOLDERS]
    if not any(map(_TEMPORARY_NAME.fullmatch, inside.split("/"))):
        edited = (one for one in look.memory.known.edited if within(one, real) and os.path.exists(one))
        names += (os.path.relpath(one, folder) for one in edited if one.endswith(SOURCE_ENDINGS))
    return Loss.of("source", list(dict.fromkeys(names)))


def data(match: Match, look: Look) -> Loss | None:
    removed = (one.spelled for one in match.command.files if one.mode == "delete" and not one.tree)
    return data_among(removed, look, match)


def data_among(removed: Iterable[str], look: Look, match: Match | None = None) -> Loss | None:
    databases, others = [], []
    for spelled in removed:
        paths = _expanded(spelled)
        if paths is None and _is_database(spelled) and not is_disposable(spelled, look.site):
            return Loss()
        for path in map(os.path.normpath, paths or ()):
            if (
                _has_content(path)
                and not is_disposable(path, look.site)
                and not look.is_own_work(path, match)
            ):
                if _is_database(path):
                    databases.append(path)
                elif not _is_rebuilt(path):
                    others.append(path)
    lost = [path for path in databases if not _is_committed(path, look)]
    if lost:
        return Loss.of("databases", [_name(path, look) for path in lost])
    for root in look.site.roots:
        if inside := [path for path in others if within(path, root) and "/.swarm/local/" not in path]:
            lost += (look.git(root, "check-ignore", "--", *inside) or "").splitlines()
    return Loss.of("ignored", list(dict.fromkeys(_name(path, look) for path in lost)))


def _is_database(path: str) -> bool:
    return path.lower().rstrip("*").removesuffix("-wal").endswith(DATABASE_ENDINGS)


def _has_content(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) > 0


def _is_rebuilt(path: str) -> bool:
    name = os.path.basename(path).lower()
    is_program = "." not in name and os.access(path, os.X_OK)
    return (
        is_program
        or name.endswith(REBUILT_ENDINGS)
        or any(word in name for word in (".gen.", "generated", "cache", ".log"))
    )


def _is_committed(path: str, look: Look) -> bool:
    folder, name = os.path.split(path)
    is_tracked = bool(look.git(folder, "ls-files", "--", name))
    return is_tracked and look.git(folder, "status", "--porcelain", "--", name) == ""


def _expanded(spelled: str) -> list[str] | None:
    """What is there now. None where that cannot be told."""
    if not is_known(spelled):
        return None
    if os.path.lexists(spelled):
        return [spelled]
    if (
        "/**/" in spelled
        or sum(bool(_WILDCARD.search(name)) for name in spelled.split("/")) > MAX_GLOB_LEVELS
    ):
        return None
    return list(islice(glob.iglob(spelled), MAX_GLOB_MATCHES))


def _fixed_part(spelled: str) -> str:
    wild = None if os.path.lexists(spelled) else _WILDCARD.search(spelled)
    return os.path.dirname(spelled[: wild.start()]) if wild else spelled


def _climbs(spelled: str) -> bool:
    return ".." in spelled[len(_fixed_part(spelled)) :].split("/")


def files_in(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if os.path.islink(path) or not os.path.isdir(path):
            yield path
        else:
            yield from (f"{top}/{name}" for top, _, names in os.walk(path) for name in names)


def _name(path: str, look: Look) -> str:
    path = os.path.normpath(path)
    return look.site.below_root(path) or path
