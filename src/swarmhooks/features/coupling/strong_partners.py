"""Each file's `warn` partners, kept in state.db so that a hook never waits for a large history to load."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key, Store
from swarmhooks.features.coupling.mining import index_path
from swarmhooks.system import jobs
from swarmhooks.system.files import signature

MAX_QUICK_HISTORY_BYTES = 400_000
"""About 10,000 commits or files. A larger index is loaded only by a process of its own."""
RETRY_SECONDS = 60

Strong = tuple[str, int, int, bool]
"""The partner, and the first three fields of its `Record`."""


class _Ranked(NamedTuple):
    version: list[int] | None = None
    partners: Sequence[Strong] = ()


_RANKED = Key("file:", _Ranked, PROJECT, __name__)
_ASKED = Key("asked:", float, PROJECT, __name__)


def strong_partners(project: Project, paths: list[str]) -> dict[str, Sequence[Strong]]:
    """With a large history the answer may be one mining behind, or lack a file that was just edited."""
    rank_ahead(project, paths, has_replied=True)
    store = _store(project)
    return {path: ranked.partners for path in paths if (ranked := store.find(_RANKED.of(path)))}


def rank_ahead(project: Project, paths: list[str], *, has_replied: bool) -> None:
    """Before the reply only a large history is seen to: a small one can wait until it is asked for."""
    index, store = index_path(project), _store(project)
    version = signature(index) if paths else None
    stale = [path for path in paths if version and store[_RANKED.of(path)].version != list(version)]
    if not stale:
        return
    if index.stat().st_size > MAX_QUICK_HISTORY_BYTES:
        _rank_in_background(project, stale)
    elif has_replied:
        _rank(project, stale)


def _store(project: Project) -> Store:
    return Store(project.database, f"partners:{project.worktree}")


def _rank_in_background(project: Project, paths: list[str]) -> None:
    store, now = _store(project), time.time()
    with project.database.transaction():
        wanted = [path for path in paths if abs(now - store[_ASKED.of(path)]) > RETRY_SECONDS]
        for path in wanted:
            store[_ASKED.of(path)] = now
    if wanted:
        jobs.start(f"{__name__}:rank_job", [project.root, project.worktree, wanted], nice=5)


def _rank(project: Project, paths: list[str]) -> None:
    from swarmhooks.features.coupling.partners import stored_partners

    index, store = index_path(project), _store(project)
    version = signature(index)
    partners = stored_partners(project.worktree, index, version) if version else None
    for path in paths if project.swarm.is_dir() else ():
        strong = [(one.path, *one.record[:3]) for one in (partners.of(path) if partners else ()) if one.warn]
        store[_RANKED.of(path)] = _Ranked(version and list(version), strong)
        del store[_ASKED.of(path)]


def rank_job(root: str, worktree: str, paths: list[str]) -> None:
    _rank(Project(Path(root), Path(worktree)), paths)
