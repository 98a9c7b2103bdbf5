"""Which commit is checked out, and which files differ from it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from swarmhooks.system.files import signature
from swarmhooks.system.git import TIMEOUT_SECONDS, GitError, GitUnavailable, git
from swarmhooks.system.revisions import paths_in

MAX_OWN_COMMITS = 100


class Checkout(NamedTuple):
    git_dir: str
    prefix: str
    """The project's folder below the repository's root."""
    head: str
    """The empty tree, before the first commit."""

    @property
    def stamp(self) -> str:
        """Changes when HEAD moves, and costs no process."""
        return str([signature(os.path.join(self.git_dir, name)) for name in ("HEAD", "logs/HEAD")])


def find_checkout(root: Path) -> Checkout | None:
    """None where git has no repository to offer, for whatever reason."""
    try:
        return require_checkout(root)
    except GitUnavailable:
        raise
    except GitError:
        return None


def require_checkout(root: Path) -> Checkout:
    answer = git(root, "rev-parse", "--absolute-git-dir", "--show-prefix", "--revs-only", "HEAD")
    git_dir, prefix, head = os.fsdecode(answer).split("\n")[:3]
    return Checkout(git_dir, prefix, head or empty_tree(root))


def empty_tree(root: Path) -> str:
    return git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()


def uncommitted(root: Path, checkout: Checkout, timeout: float = TIMEOUT_SECONDS) -> list[str]:
    """Changed, deleted and new files that git does not ignore."""
    options = "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules"
    entries = paths_in(git(root, "status", *options, ".", timeout=timeout))
    return list(dict.fromkeys(entry[3:].removeprefix(checkout.prefix) for entry in entries))


def differing(root: Path, old: str, new: str, timeout: float = TIMEOUT_SECONDS) -> list[str]:
    """Between two commits."""
    if old == new:
        return []
    return paths_in(
        git(root, "diff-tree", "-r", "-z", "--name-only", "--relative", old, new, timeout=timeout)
    )


def before_own_commits(root: Path, known: str, head: str) -> str:
    """Where HEAD stood before the plain commits made since `known`: after any switch, merge or reset."""
    if known == head:
        return head
    moves = git(root, "log", "--walk-reflogs", f"-{MAX_OWN_COMMITS}", "--format=%H %gs").decode(
        errors="replace"
    )
    for commit, _, how in (line.partition(" ") for line in moves.splitlines()):
        if commit == known or not how.startswith(("commit:", "commit (amend):", "commit (initial):")):
            return commit
    return known if "commit (initial):" in moves else head
