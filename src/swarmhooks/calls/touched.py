"""Every name by which the guard must know a path that a call touches."""

from __future__ import annotations

import os
import re
from itertools import islice

from swarmhooks.calls.paths import absolute
from swarmhooks.calls.shell.script import Access

MAX_GLOB_MATCHES = 200
MAX_GLOB_LEVELS = 3
_WILDCARD = re.compile(r"[*?\[]")
_EVERYTHING = re.compile(r"(/\*\*?)+/?$")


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
