"""Walks folders as a search would, opening no file but those that say what to ignore."""

from __future__ import annotations

import glob
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from swarmhooks.calls.shell.script import UNKNOWN, joined
from swarmhooks.calls.shell.syntax import TooComplex
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.searches.model import Enters
from swarmhooks.system.folders import home_dir

MAX_SECONDS = 5
MAX_PLACES = 5000
_MAX_IGNORE_CHARS = 1 << 20


class Entry(NamedTuple):
    path: str
    spelled: str
    """As the program would print it."""
    is_folder: bool
    depth: int

    @property
    def name(self) -> str:
        return self.spelled.rstrip("/").rpartition("/")[2]


def walk(
    operands: Sequence[str],
    cwd: str,
    admits: Callable[[Entry], bool],
    enters: Enters,
    matters: Callable[[str], bool],
    *,
    follows: bool = False,
) -> Iterator[tuple[str, str]]:
    deadline = time.monotonic() + MAX_SECONDS
    for start in _starts(operands, cwd):
        pending, seen = [start], set()
        while pending:
            entry = pending.pop()
            if time.monotonic() > deadline:
                raise TooComplex(f"a search of more folders than can be listed in {MAX_SECONDS} s")
            if not entry.is_folder:
                if matters(entry.path) and admits(entry):
                    yield start.path, entry.path
            elif (follows or enters(entry.path)) and entry.path not in seen and admits(entry):
                seen.add(entry.path)
                pending += _inside(entry, follows)


def _starts(operands: Sequence[str], cwd: str) -> Iterator[Entry]:
    """A place that is wholly unknown is not guessed at."""
    for operand in operands:
        if joined(cwd, operand).startswith(UNKNOWN):
            continue
        pattern = operand.replace("\\", "/").replace(UNKNOWN, "*")
        is_plain = os.path.lexists(joined(cwd, pattern))
        for spelled in [pattern] if is_plain else islice(glob.iglob(pattern, root_dir=cwd), MAX_PLACES):
            path = real(joined(cwd, spelled))
            yield Entry(path, spelled, os.path.isdir(path), 0)


def _inside(folder: Entry, follows: bool) -> Iterator[Entry]:
    above, spelled = folder.path.rstrip("/"), folder.spelled.rstrip("/")
    with suppress(OSError), os.scandir(folder.path) as found:
        for child in found:
            if child.name != ".git" and (follows or not child.is_symlink()):
                path = real(child.path) if child.is_symlink() else f"{above}/{child.name}"
                yield Entry(path, f"{spelled}/{child.name}", child.is_dir(), folder.depth + 1)


def real(path: str) -> str:
    return os.path.realpath(path).replace("\\", "/")


class Ignored:
    """What the files called `names` say, in a path's folder and those above it."""

    def __init__(self, names: Sequence[str], site: Site) -> None:
        self._names, self._site = names, site
        self._lists: dict[tuple[str, str], list[tuple[str, GitIgnoreSpec]]] = {}

    def __contains__(self, entry: Entry) -> bool:
        for name in reversed(self._names):
            for folder, spec in self._in_force(os.path.dirname(entry.path), name):
                relative = entry.path[len(folder) :].lstrip("/")
                # A folder that a search was sent into is not ignored, so only the last name can decide.
                if "/" in relative and spec.match_file(os.path.dirname(relative) + "/"):
                    relative = entry.name
                verdict = spec.check_file(relative + "/" * entry.is_folder).include
                if verdict is not None:
                    return verdict
        return False

    def _in_force(self, folder: str, name: str) -> list[tuple[str, GitIgnoreSpec]]:
        """The nearest first. Git's own count only within a repository."""
        if (folder, name) not in self._lists:
            files, parent = [f"{folder}/{name}"], os.path.dirname(folder)
            if name == ".gitignore" and os.path.exists(f"{folder}/.git"):
                files, above = [*files, f"{folder}/.git/info/exclude", self._users_own], []
            else:
                above = self._in_force(parent, name) if parent != folder else []
                files = files if above or name != ".gitignore" else []
            own = [(folder, _read(file)) for file in files if file is files[-1] or os.path.isfile(file)]
            self._lists[folder, name] = [pair for pair in own if pair[1].patterns or not above] + above
        return self._lists[folder, name]

    @cached_property
    def _users_own(self) -> str:
        env = self._site.env
        usual = f"{env.get('XDG_CONFIG_HOME') or home_dir(env) / '.config'}/git/ignore"
        return self._site.git(self._site.roots[0], "config", "--path", "core.excludesFile") or usual


def _read(path: str) -> GitIgnoreSpec:
    spec = GitIgnoreSpec([])
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            for line in file.read(_MAX_IGNORE_CHARS).splitlines():
                with suppress(ValueError, re.error):
                    spec += GitIgnoreSpec.from_lines([line])
    return spec
