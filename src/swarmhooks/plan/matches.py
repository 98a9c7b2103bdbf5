"""The files that a glob matches."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase

from swarmhooks.errors import SwarmError

MAX_FOLDERS = 5_000

_RETIRED = frozenset({"archive", "archived", "archives", "completed"})
_NOT_OURS = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})


def is_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


class Matches:
    """Wildcards never enter linked folders, archives of finished plans or installed dependencies."""

    def __init__(self, root: str, pattern: str, watch: Callable[[str], object]) -> None:
        """`watch` is told of each folder before it is looked in."""
        self._pattern, self._watch = pattern, watch
        self._folders: set[str] = set()
        self._files: set[str] = set()
        self._visited: set[tuple[str, int]] = set()
        self._visit(root, [part for part in pattern.split("/") if part not in ("", ".")])
        start = len(os.path.join(root, ""))
        self.files = sorted(path[start:].replace(os.sep, "/") for path in self._files)

    def _visit(self, folder: str, parts: list[str]) -> None:
        if (folder, len(parts)) in self._visited:
            return
        self._visited.add((folder, len(parts)))
        self._folders.add(folder)
        self._watch(folder)
        if len(self._folders) > MAX_FOLDERS:
            raise SwarmError(f"plan.path {self._pattern} spans more than {MAX_FOLDERS:,} folders; narrow it")
        part, *rest = parts
        if part == "**":
            self._visit(folder, rest or ["*.md"])
            rest = parts
        for path in _children(folder, part, folders=bool(rest)):
            if rest:
                self._visit(path, rest)
            else:
                self._files.add(path)


def _children(folder: str, part: str, *, folders: bool) -> list[str]:
    if not is_glob(part):
        path = os.path.join(folder, part)
        return [path] if (os.path.isdir if folders else os.path.isfile)(path) else []
    try:
        with os.scandir(folder) as entries:
            named = [entry for entry in entries if fnmatchcase(entry.name, part)]
            return [entry.path for entry in named if (_is_searched(entry) if folders else entry.is_file())]
    except OSError:
        return []


def _is_searched(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    return entry.is_dir(follow_symlinks=False) and name not in _NOT_OURS and name.strip("._") not in _RETIRED
