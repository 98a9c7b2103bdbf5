"""The files in .swarm/hooks/ that trust covers: all but what editors, tools and file managers leave there."""

import hashlib
import os
import re
import stat
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from swarmhooks.errors import SwarmError
from swarmhooks.system.files import Signature, is_settled, signature

T = TypeVar("T")

FOLDER = ".swarm/hooks/"
MAX_HOOK_FILES = 500
MAX_HOOK_FILE_BYTES = 16 * 1024 * 1024

# Nothing here may match what `declared.loading` picks up by itself. It skips names that start with a dot.
_STRAY_FILE = r"""(?ix)
    \.ds_store | \._.* | \.directory | thumbs\.db | desktop\.ini | .*:zone\.identifier
    | .*~ | \..*\.sw[a-p] | \#.*\# | \.\#.* | .*\.(?:orig|rej|bak|log)
    | \.git(?:keep|ignore) | \.keep | (?:readme|licen[cs]e|changelog)(?:\.(?:md|rst|txt))?
"""
_STRAY_FOLDERS = (".mypy_cache", ".pytest_cache", ".ruff_cache", ".idea", ".vscode")
_HASH_BASED_BYTECODE = (b"\1\0\0\0", b"\3\0\0\0")


def digests(root: Path, settings: str) -> dict[str, str]:
    """By path below the folder. A stray file counts once `settings` or a file that counts names it."""
    top = os.path.join(root, FOLDER)
    strays: list[str] = []
    found = {path: _of_file(_digest, path) for path in _walk(top, strays)}
    unread = list(found)
    while named := _named(strays, settings, unread):
        strays = [path for path in strays if path not in named]
        unread = [file for path in named for file in (_walk(path) if os.path.isdir(path) else [path])]
        found |= {path: _of_file(_digest, path) for path in unread}
    return _relative(top, found)


def digests_with_strays(root: Path) -> dict[str, str]:
    top = os.path.join(root, FOLDER)
    return _relative(top, {path: _of_file(_digest, path) for path in _walk(top)})


def _relative(top: str, found: dict[str, str | None]) -> dict[str, str]:
    return {path[len(top) :].replace(os.sep, "/"): digest or "missing" for path, digest in found.items()}


def _walk(top: str, strays: list[str] | None = None) -> Iterator[str]:
    """With `strays`, those are put there instead."""
    pending = [top] if os.path.isdir(top) else []
    entries = 0
    while pending:
        with os.scandir(pending.pop()) as listing:
            for entry in listing:
                if strays is not None and len(strays) < MAX_HOOK_FILES and _is_stray(entry):
                    strays.append(entry.path)
                # A loop of links ends here too.
                elif (entries := entries + 1) > MAX_HOOK_FILES:
                    raise SwarmError(f"{FOLDER} holds more than {MAX_HOOK_FILES} files; move some out")
                elif entry.is_dir():
                    pending.append(entry.path)
                else:
                    yield entry.path


def _is_stray(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir():
        return entry.name in _STRAY_FOLDERS
    if entry.name.endswith(".pyc") and os.path.basename(os.path.dirname(entry.path)) == "__pycache__":
        return entry.is_file() and bool(_of_file(_is_tied_to_its_source, entry.path))
    return bool(re.fullmatch(_STRAY_FILE, entry.name))


def _named(strays: list[str], settings: str, files: list[str]) -> set[str]:
    if not strays:
        return set()
    names = frozenset(os.path.basename(path).lower() for path in strays)
    used = {name for name in names if name in settings.lower()}
    for file in files:
        used.update(_of_file(_names_in, file, names) or ())
    return {path for path in strays if os.path.basename(path).lower() in used}


def _of_file(read: Callable[..., T], path: str, *more: object) -> T | None:
    """`read(path, *more)`, once for each version of the file. None where there is no such file."""
    if (found := signature(path)) is None:
        return None
    return cast(T, _of_version(read, path, found, *more)) if is_settled(found) else read(path, *more)


@lru_cache(maxsize=8 * MAX_HOOK_FILES)
def _of_version(read: Callable[..., Any], path: str, version: Signature, *more: object) -> Any:
    return read(path, *more)


def _digest(path: str) -> str:
    return hashlib.sha256(_content(path)).hexdigest()


def _names_in(path: str, names: frozenset[str]) -> list[str]:
    text = _content(path).decode(errors="replace").lower()
    return [name for name in names if name in text]


def _is_tied_to_its_source(path: str) -> bool:
    """Python's usual bytecode runs only beside a source of the same size and time, which git cannot bring."""
    return _content(path)[4:8] not in _HASH_BASED_BYTECODE


def _content(path: str) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_HOOK_FILE_BYTES:
        raise SwarmError(
            f"{path} is not a regular file of at most {MAX_HOOK_FILE_BYTES >> 20} MiB; move it out"
        )
    return Path(path).read_bytes()
