"""What git knows of the plans: the branch, and which was worked on last."""

import os

from swarmhooks.plan.folder import Folder
from swarmhooks.system.git import GitError, git
from swarmhooks.system.git_head import git_dir

UNCOMMITTED = 1
_MAX_COMMITS = 200
_MAX_NAMED = 50
_SECONDS = 1.0


def branch(folder: Folder) -> str:
    private = git_dir(folder.worktree)
    if private is None:
        folder.watch(os.fspath(folder.worktree))
        return ""
    folder.watch(head := os.path.join(private, "HEAD"))
    try:
        with open(head, "rb") as file:
            name = os.fsdecode(file.readline(1024)).strip().partition("ref: refs/heads/")[2]
        if name != ".invalid":
            return name
        folder.watch(os.path.join(private, "reftable", "tables.list"))
        return _git(folder, "branch", "--show-current").strip()
    except (OSError, GitError):
        return ""


def recency(folder: Folder, paths: list[str]) -> dict[str, int]:
    """Greater for later work: UNCOMMITTED, then 0 for the last commit that touched any, -1 and so on."""
    return folder.ask(_recency, tuple(sorted(set(paths))), lasting=True)


def _recency(folder: Folder, paths: tuple[str, ...]) -> dict[str, int]:
    private = git_dir(folder.root)
    for path in paths:
        folder.watch(folder.full(path))
    if private is None:
        return dict.fromkeys(paths, UNCOMMITTED)
    for name in ("HEAD", "logs/HEAD", "reftable/tables.list"):
        folder.watch(os.path.join(private, name))
    named = paths if len(paths) <= _MAX_NAMED else {"/".join(path.split("/")[:2]) for path in paths}
    where = ["--", *(f":(literal){path}" for path in named)]
    try:
        options = (f"-{_MAX_COMMITS}", "--format=%x01", "--name-only", "--no-renames", "--relative", "-z")
        commits = _git(folder, "log", *options, *where).split("\x01")[1:]
        prefix = _git(folder, "rev-parse", "--show-prefix").rstrip("\n")
        changed = _git(folder, "status", "--porcelain", "-z", "--no-renames", "-uall", *where)
    except GitError:
        return dict.fromkeys(paths, UNCOMMITTED)
    touched = [(UNCOMMITTED, entry[3:].removeprefix(prefix)) for entry in changed.split("\0")]
    touched += [(-age, name.lstrip("\n")) for age, names in enumerate(commits) for name in names.split("\0")]
    ranks: dict[str, int] = {}
    for rank, name in touched:
        ranks.setdefault(name, rank)
        ranks.setdefault(name.rpartition("/")[0], rank)  # Some plans are a folder of files.
    unseen = UNCOMMITTED if len(commits) < _MAX_COMMITS else -_MAX_COMMITS
    return {path: ranks.get(path, unseen) for path in paths}


def _git(folder: Folder, *arguments: str) -> str:
    cwd = folder.worktree if arguments[0] == "branch" else folder.root
    return os.fsdecode(git(cwd, *arguments, timeout=_SECONDS))
