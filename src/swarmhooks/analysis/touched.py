"""The files that a call touches, whether through a file tool or the shell."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from swarmhooks.analysis.action_tools import verb_of
from swarmhooks.analysis.paths import absolute
from swarmhooks.analysis.shell.script import Access, Script, joined
from swarmhooks.events import ToolCall

MAX_GLOB_MATCHES = 200
MAX_GLOB_LEVELS = 3
_WILDCARD = re.compile(r"[*?\[]")
_EVERYTHING = re.compile(r"(/\*\*?)+/?$")
_CLIMBS = re.compile(r"[^\n]{1,4096}?[/\\]\.\.[/\\]")
_TAKES_FOLDERS = re.compile(r"move|rename|delete|purge|trash|rmdir")
_SOURCE = re.compile(r"source|src|from", re.I)
_LISTERS = re.compile(r"(?:^|_)(?:ls|glob|list)", re.I)


def touched(call: ToolCall, script: Script) -> Iterator[Access]:
    yield from script.files
    # A tool's paths come with `..` folded away, but after a link the system takes it somewhere else.
    given = (value for value in call.arguments.values() if isinstance(value, str) and _CLIMBS.match(value))
    unfolded = {absolute(path, call.cwd): joined(call.cwd, path) for path in given}
    for access in _by_tool(call):
        yield access
        if access.spelled in unfolded:
            yield access._replace(spelled=unfolded[access.spelled])


def _by_tool(call: ToolCall) -> Iterator[Access]:
    yield from (Access(path, "read", tree=not _LISTERS.search(call.name)) for path in call.reads)
    for write in call.writes:
        yield Access(write.path, "delete" if write.deleted else "write", tree=write.deleted)
        if write.moved_from:
            yield Access(write.moved_from, "read", tree=True)
            yield Access(write.moved_from, "delete", tree=True)
    if call.mentions:
        yield from _by_unknown_tool(call)


def _by_unknown_tool(call: ToolCall) -> Iterator[Access]:
    """It may read or write each path, unless its name says otherwise."""
    name = call.name.lower()
    only_looks = verb_of(call.name) in ("read", "search")
    sources = (value for key, value in call.arguments.items() if "copy" in name and _SOURCE.match(str(key)))
    copied = [absolute(source, call.cwd) for source in sources if isinstance(source, str)]
    for path in call.mentions:
        yield Access(path, "read")
        if not only_looks and path not in copied:
            yield Access(path, "write", tree=bool(_TAKES_FOLDERS.search(name)))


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
