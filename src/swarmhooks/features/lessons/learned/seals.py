"""Which rules were typed on this machine. The marks lie in git's own folder, or without one in the user's
state folder: no clone or teammate fills those, and the guard keeps agents out. Only a marked rule asks."""

from __future__ import annotations

import hashlib
import os
import zlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.locate import place_in_repository, repository_of
from swarmhooks.system.files import is_own
from swarmhooks.system.folders import project_state_dir

_FORBIDDING, _OTHER = "forbidding-rules", "rules"


def seal(project: Project, env: Mapping[str, str], text: str, *, forbids: bool) -> None:
    mark = Path(_folder(project, env), _FORBIDDING if forbids else _OTHER, _digest(text))
    try:
        mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark.touch()
    except OSError as error:
        raise SwarmError(f"your rule was not saved in {mark.parent}: {error.strerror}") from None


def is_sealed(project: Project, env: Mapping[str, str], text: str) -> bool:
    folder, name = _folder(project, env), _digest(text)
    return any(os.path.exists(os.path.join(folder, kind, name)) for kind in (_FORBIDDING, _OTHER))


def any_forbids(project: Project, env: Mapping[str, str]) -> bool:
    return os.path.isdir(os.path.join(_folder(project, env), _FORBIDDING))


def _folder(project: Project, env: Mapping[str, str]) -> Path:
    return _in_git(project) or project_state_dir(env, Path(place_in_repository(os.fspath(project.root))))


@lru_cache(maxsize=64)
def _in_git(project: Project) -> Path | None:
    """Named after the inode, so that a repository that is moved keeps its marks, and a copy has none."""
    found = repository_of(os.fspath(project.root))
    if not found or not is_own(status := os.stat(found[0])) or not os.access(found[0], os.W_OK):
        return None
    return Path(found[0], "swarmhooks", f"typed-{status.st_ino}-{zlib.crc32(os.fsencode(found[1])):08x}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
