"""Where a runtime contract lies. Most projects have none, and so import nothing that checks one."""

import os
from functools import lru_cache
from pathlib import Path

DOCUMENTS = ("AgentHook.md", "AGENTHOOK.md")
LOCK_FILE = "agenthook.lock.json"
SIGNATURE_FILE = "agenthook.signature"


def find_contract(worktree: Path, cwd: str) -> Path | None:
    """The nearest folder with a lock, else with a contract, from `cwd` up to the top of the repository.

    Locks come first so that a stray AgentHook.md in a subfolder cannot hide the one in force.
    """
    return next((folder for folder, path in _places(worktree, cwd) if os.access(path, os.F_OK)), None)


def repository_top(folder: Path) -> Path:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


@lru_cache(maxsize=256)
def _places(worktree: Path, cwd: str) -> list[tuple[Path, str]]:
    start, top = Path(os.path.realpath(cwd or worktree)), repository_top(worktree)
    start = start if start.is_relative_to(worktree) else worktree
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(top)]
    locks = [(folder, os.fspath(folder / LOCK_FILE)) for folder in folders]
    return locks + [(folder, os.fspath(folder / name)) for folder in folders for name in DOCUMENTS]
