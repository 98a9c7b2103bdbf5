"""The folder for what we store about sessions, whose files only their owner can read."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from swarmhooks.system.files import is_own
from swarmhooks.system.folders import project_state_dir

_IGNORE_FILE = ".gitignore"
_OTHERS = 0o077
_OTHERS_WRITE = 0o022


def prepare_local(root: Path) -> Path:
    """.swarm/local where it is this user's alone, else a folder among the user's own."""
    inside, own = root / ".swarm" / "local", project_state_dir(os.environ, root)
    with suppress(OSError):
        _withdraw(own, own.stat(), _OTHERS)
    if not (inside.parent.is_symlink() or inside.is_symlink()):
        with suppress(OSError, RecursionError):
            # Other users' git has to list it and read its .gitignore, or it warns at every status.
            inside.mkdir(mode=0o755, exist_ok=True)
            if _make_private(inside) and os.access(inside, os.W_OK):
                return _ignored(inside)
    own.mkdir(mode=0o700, parents=True, exist_ok=True)
    (own / "local").mkdir(mode=0o700, exist_ok=True)
    _make_private(own / "local")
    return _ignored(own / "local")


def _make_private(folder: Path) -> bool:
    """Closes our files to other users. False where it holds a link or anything of theirs."""
    entries = list(_entries(folder))
    if any(stat.S_ISLNK(status.st_mode) for _, status in entries):
        return False
    for path, status in entries:
        if os.path.basename(path) != _IGNORE_FILE:
            _withdraw(path, status, _OTHERS)
    _withdraw(folder, folder.stat(), _OTHERS_WRITE)
    return is_own(folder.stat()) and all(is_own(status) for _, status in entries)


def _entries(folder: str | Path) -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as listing:
        for entry in listing:
            with suppress(FileNotFoundError):
                yield entry.path, entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    yield from _entries(entry.path)


def _withdraw(path: str | Path, status: os.stat_result, rights: int) -> None:
    if os.name == "posix" and status.st_mode & rights and is_own(status):
        with suppress(OSError):  # It has just gone, or the file system has no modes.
            os.chmod(path, stat.S_IMODE(status.st_mode) & ~rights)


def _ignored(folder: Path) -> Path:
    marker = folder / _IGNORE_FILE
    if not (marker.exists() and marker.stat().st_size):
        marker.write_text("*\n", encoding="utf-8")
    return folder
