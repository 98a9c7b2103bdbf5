"""What git's own files show, such as that HEAD may have moved: starting git is too slow for a hook."""

import os
from pathlib import Path

from swarmhooks.system.files import signature

VAST_INDEX_BYTES = 1_000_000
"""About 10,000 files."""


def head_stamp(worktree: Path) -> str | None:
    """Text that changes with every commit, reset or switch. None without a repository or a commit."""
    private = git_dir(worktree)
    if private is None:
        return None
    common = os.path.join(private, _line(private, "commondir"))
    head = _line(private, "HEAD")
    commit = _line(common, head.removeprefix("ref:").strip()) if head.startswith("ref:") else head
    tables = [(common, "packed-refs"), (common, "reftable/tables.list"), (private, "reftable/tables.list")]
    stored = [] if commit else [signature(os.path.join(*table)) for table in tables]
    if not (commit or any(stored)):
        return None
    return f"{commit or head} {stored} {signature(os.path.join(common, 'shallow'))}"


def branch_of(worktree: Path) -> str:
    """Empty where none is checked out."""
    private = git_dir(worktree)
    return _line(private, "HEAD").partition("ref: refs/heads/")[2] if private else ""


def index_bytes(worktree: Path) -> int:
    """A measure of how many files git tracks."""
    private = git_dir(worktree)
    try:
        return os.path.getsize(os.path.join(private, "index")) if private else 0
    except OSError:
        return 0


def is_mid_merge(worktree: Path) -> bool:
    """Whether a merge, rebase, pick or revert has stopped half-way."""
    private = git_dir(worktree)
    marks = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
    return private is not None and any(os.path.exists(os.path.join(private, mark)) for mark in marks)


def git_dir(worktree: Path) -> str | None:
    markers = (os.path.join(folder, ".git") for folder in (worktree, *worktree.parents))
    marker = next(filter(os.path.exists, markers), None)
    if marker is None:
        return None
    # In a linked work tree or a submodule, .git is a file that names the real folder.
    link = _line(marker).removeprefix("gitdir:").strip()
    return os.path.join(os.path.dirname(marker), link) if link else marker


def _line(*parts: str) -> str:
    path = os.path.join(*parts)
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(1024)).strip()
    except OSError:
        return ""
