"""The files that a call touches, whether through a file tool or the shell."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from swarmhooks.analysis.action_tools import verb_of
from swarmhooks.analysis.paths import absolute
from swarmhooks.analysis.shell.script import Access, Script
from swarmhooks.events import ToolCall

MAX_GLOB_MATCHES = 200
MAX_GLOB_LEVELS = 3
_WILDCARD = re.compile(r"[*?\[]")
_EVERYTHING = re.compile(r"(/\*\*?)+/?$")
_LISTERS = re.compile(r"(?:^|_)(?:ls|glob|list)", re.I)


def touched(call: ToolCall, script: Script) -> Iterator[Access]:
    yield from script.files
    yield from (Access(path, "read", tree=not _LISTERS.search(call.name)) for path in call.reads)
    for write in call.writes:
        yield Access(write.path, "delete" if write.deleted else "write", tree=write.deleted)
        if write.moved_from:
            yield Access(write.moved_from, "read", tree=True)
            yield Access(write.moved_from, "delete", tree=True)
    # An unknown tool may do either, unless its name says that it only looks.
    only_looks = call.mentions and verb_of(call.name) in ("read", "search")
    for path in call.mentions:
        yield Access(path, "read")
        if not only_looks:
            yield Access(path, "write")


def spellings(access: Access) -> list[str]:
    """The path as given, what its wildcards match now, and where links lead from each."""
    # To a recursive command `folder/*` is the folder.
    spelled = (_EVERYTHING.sub("", access.spelled) or "/") if access.tree else access.spelled
    paths = [spelled]
    if 0 < sum(bool(_WILDCARD.search(name)) for name in spelled.split("/")) <= MAX_GLOB_LEVELS:
        import glob

        paths += islice(glob.iglob(spelled), MAX_GLOB_MATCHES)
    if access.mode == "mention":
        paths = [path for path in paths if os.path.lexists(path)]
    real = [_resolved(path, access) for path in paths if os.path.isabs(path)]
    return list(dict.fromkeys(absolute(path, "").replace("\\", "/") for path in paths + real))


def _resolved(path: str, access: Access) -> str:
    path = path.encode(errors="replace").decode()
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if access.mode == "delete" else os.path.realpath(path)
