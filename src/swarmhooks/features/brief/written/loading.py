"""All the notes of a project. A file is read once for each change, whichever process asks."""

import json
import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from swarmhooks import __version__
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.brief.written.places import Source
from swarmhooks.system.files import decode, is_settled, signature, write_atomically

MAX_FILE_BYTES = 256 * 1024
MAX_NOTES = 2000
_MAX_CACHE_BYTES = 16 * 1024 * 1024


class Note(NamedTuple):
    text: str
    source: Source


class _Reading(NamedTuple):
    mark: str
    """Holds the file's inode and times, so readings that came with a clone are never believed."""
    notes: list[str]
    supersedes: list[int]


def load_written(project: Project, sources: list[Source], seconds: float) -> list[Note]:
    """Newest first in each file. Files that there is no time for are read at a later call."""
    cache = project.local / "written.json"
    known = _cached(cache, signature(cache))
    deadline = time.monotonic() + seconds
    readings: dict[Source, _Reading] = {}
    changed = False
    for source in sources:
        found = signature(os.path.join(project.worktree, source.path))
        mark = f"{__version__} {source.form} {found}"
        if (reading := known.get(source.path)) and reading.mark == mark:
            readings[source] = reading
        elif found and time.monotonic() < deadline:
            changed = True
            readings[source] = _Reading(mark if is_settled(found) else "", *_read(project, source))
    if changed:
        # Sessions on other plans read other files.
        others = {path: one for path, one in known.items() if (project.worktree / path).is_file()}
        with suppress(OSError):
            write_atomically(cache, json.dumps(others | {one.path: it for one, it in readings.items()}))
    superseded = _superseded(readings)
    standing = (source for source in readings if source not in superseded)
    return [Note(text, one) for one in standing for text in reversed(readings[one].notes)][:MAX_NOTES]


def _read(project: Project, source: Source) -> tuple[list[str], list[int]]:
    """Nobody asked us to read these files, so one that cannot be read is passed over."""
    from swarmhooks.features.brief.written.reading import read_notes
    from swarmhooks.text.screening import objection

    with suppress(SwarmError, OSError):
        path = project.files.confine(project.worktree / source.path)
        plainly_named = source.path.isprintable() and not objection(source.path)
        if plainly_named and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            content = path.read_bytes()
            if content.startswith((b"\xff\xfe", b"\xfe\xff")):
                content = content.decode("utf-16", "replace").encode()
            return read_notes(source, decode(content, source.path))
    return [], []


def _superseded(readings: dict[Source, _Reading]) -> set[Source]:
    """The older record's own status is often left as it was."""
    ended = {(os.path.dirname(one.path), number) for one, it in readings.items() for number in it.supersedes}
    if not ended:
        return set()
    from swarmhooks.features.brief.written.records import number_of

    return {one for one in readings if (os.path.dirname(one.path), number_of(one.path)) in ended}


@lru_cache(maxsize=8)
def _cached(path: Path, mark: Any) -> dict[str, _Reading]:
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        if mark and mark[1] <= _MAX_CACHE_BYTES:
            return {name: _Reading(*fields) for name, fields in json.loads(path.read_bytes()).items()}
    return {}
