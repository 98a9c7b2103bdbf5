"""Keeps a project's stored history up to date: here and now, or in a process of its own."""

import hashlib
import json
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.locate import is_project
from swarmhooks.system import jobs
from swarmhooks.system.files import signature, write_atomically
from swarmhooks.system.folders import cache_dir
from swarmhooks.system.git_head import head_stamp
from swarmhooks.system.locks import locked

if TYPE_CHECKING:
    from swarmhooks.features.coupling.history import Index, Progress

RETRY_SECONDS = 30
LOCK_WAIT_SECONDS = 120
UNUSED_INDEX_SECONDS = 30 * 24 * 3600

_TRIED = Key("mining:", tuple[str, float], PROJECT, __name__)


def index_path(project: Project) -> Path:
    """One for each work tree, since each is on its own branch."""
    folder = project.local if is_project(project.root) else cache_dir(os.environ)
    return folder / "history" / f"{hashlib.sha256(os.fsencode(project.worktree)).hexdigest()[:16]}.json"


def refresh(
    project: Project, progress: "Progress | None" = None, *, wait: float = LOCK_WAIT_SECONDS
) -> "Index":
    """Mines what is new. Where the result cannot be stored, it is still returned."""
    from swarmhooks.features.coupling.history import find_tip, load_index, mine, save_index

    stamp = head_stamp(project.worktree)
    tip = find_tip(project.worktree)
    path = index_path(project)
    with ExitStack() as held:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(path.with_suffix(".lock"), wait=wait))
        except TimeoutError:
            raise AlreadyMining(
                "another process is mining this repository's history; try again shortly"
            ) from None
        except OSError:
            return mine(project.worktree, tip, None, progress)
        known = load_index(path)
        index = mine(project.worktree, tip, known, progress)
        # The project may have been deleted meanwhile, and must not come back.
        if path.parent.is_dir():
            with suppress(OSError):
                if index is not known:
                    save_index(path, index)
                _write_status(path, stamp)
                _forget_unused(path)
        return index


class AlreadyMining(SwarmError):
    """Another process holds the lock."""


def refresh_in_background(project: Project) -> str | None:
    """Starts the miner if HEAD has moved, without running git here. Returns why the last run failed."""
    stamp = head_stamp(project.worktree)
    if stamp is None:
        return None
    path = index_path(project)
    wanted = _state(path, stamp)
    state, problem = _read_status(path)
    if state == wanted and not problem:
        return None
    key = _TRIED.of(path.stem)
    with project.database.transaction():
        tried, when = project.shared[key] or ("", 0)
        due = tried != wanted or abs(time.time() - when) > RETRY_SECONDS
        if due:
            project.shared[key] = (wanted, time.time())
    if due:
        jobs.start(f"{__name__}:mine_job", [project.root, project.worktree], nice=5)
    return problem if state == wanted else None


def _state(path: Path, stamp: str | None) -> str:
    return f"{stamp} {signature(path)}"


def _write_status(path: Path, stamp: str | None, problem: str = "") -> None:
    write_atomically(path.with_suffix(".status"), json.dumps([_state(path, stamp), problem]))


def _read_status(path: Path) -> tuple[str, str]:
    try:
        with path.with_suffix(".status").open("rb") as file:
            state, problem = json.loads(file.read(4096))
    except (OSError, ValueError, TypeError, RecursionError):
        return "", ""
    return str(state), str(problem)


def _forget_unused(current: Path) -> None:
    """Work trees come and go, and a killed miner can leave a temporary file."""
    for path in current.parent.iterdir():
        if path.stem != current.stem and time.time() - path.stat().st_mtime > UNUSED_INDEX_SECONDS:
            path.unlink()


def mine_job(root: str, worktree: str) -> None:
    from swarmhooks.features.coupling.history import NoHistory

    project = Project(Path(root), Path(worktree))
    if not is_project(project.root):
        return
    stamp, path = head_stamp(project.worktree), index_path(project)
    try:
        refresh(project, wait=0)
    except AlreadyMining:
        return
    except (SwarmError, OSError) as error:
        if is_project(project.root):
            problem = "" if isinstance(error, NoHistory) else f"git history was not mined: {error}"
            _write_status(path, stamp, problem)
