"""Mines a work tree's git history, and keeps the result so that the next run reads only new commits."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from swarmhooks.features.coupling.commits import Commit, History
from swarmhooks.features.coupling.git_log import MAX_COMMITS, log_arguments, read_log, selection
from swarmhooks.system.files import write_atomically
from swarmhooks.system.git import GitError, GitUnavailable, git

Progress = Callable[[int, int], None]
"""Called with the commits read and the commits to read."""

MAX_INDEX_BYTES = 64 * 1024 * 1024
_FORMAT = 1
_SLOW_GIT_SECONDS = 30.0


class NoHistory(GitError):
    """Not a repository, or one without commits."""


class Tip(NamedTuple):
    commit: str
    prefix: str
    """The project's folder within the repository: empty, or ending in a slash."""
    shallow: bool


@dataclass
class Index:
    """Paths start at the repository's top, so a project that was moved into a folder keeps its past."""

    tip: Tip
    history: History


def find_tip(worktree: Path, revision: str = "HEAD") -> Tip:
    try:
        answer = git(
            worktree, "rev-parse", "--is-shallow-repository", "--show-prefix", "--verify", "-q", revision
        )
    except GitUnavailable:
        raise
    except GitError as error:
        if "not a git repository" in str(error):
            raise NoHistory(f"{worktree} is not in a git repository") from None
        if str(error).endswith("exit 1"):
            raise NoHistory("the repository has no commits yet") from None
        raise
    shallow, *prefix, commit = answer.decode(errors="surrogateescape").rstrip("\n").split("\n")
    return Tip(commit, "\n".join(prefix), shallow == "true")


def mine(worktree: Path, tip: Tip, known: Index | None = None, progress: Progress | None = None) -> Index:
    """The history up to `tip`. It extends `known` in place where that is a part of it."""
    if known and known.tip == tip and not tip.shallow:
        return known
    history, revisions = History(), tip.commit
    if known and _leads_to(worktree, known.tip, tip):
        history, revisions = known.history, f"{known.tip.commit}..{tip.commit}"
    try:
        _read(worktree, tip, history, revisions, progress, exact_renames=False)
    except GitUnavailable:
        raise
    except GitError:
        # A partial clone lacks the old contents that finding edited renames needs.
        history = History()
        _read(worktree, tip, history, tip.commit, progress, exact_renames=True)
    del history.commits[:-MAX_COMMITS]
    listing = git(
        worktree, "ls-tree", "-rz", "--name-only", "--full-name", tip.commit, timeout=_SLOW_GIT_SECONDS
    )
    history.track(listing.decode(errors="surrogateescape").split("\0")[:-1])
    return Index(tip, history)


def _leads_to(worktree: Path, old: Tip, new: Tip) -> bool:
    """False after a rebase or a switch of branch, and for a shallow clone, which may have been deepened."""
    if old.shallow or not old.commit.isalnum():
        return False
    try:
        git(worktree, "merge-base", "--is-ancestor", old.commit, new.commit)
    except GitError:
        return False
    return True


def _read(
    worktree: Path, tip: Tip, history: History, revisions: str, progress: Progress | None, exact_renames: bool
) -> None:
    total = 0
    if progress:
        total = int(git(worktree, "rev-list", "--count", *selection(revisions), timeout=_SLOW_GIT_SECONDS))
    for done, entry in enumerate(
        read_log(worktree, log_arguments(revisions, exact_renames=exact_renames)), 1
    ):
        # Where a shallow clone is cut off, every file looks newly added.
        if entry.has_parent or not tip.shallow:
            history.record(entry.time, entry.author, entry.changes)
        if progress and (done % 100 == 0 or done == total):
            progress(done, total)


def save_index(path: Path, index: Index) -> None:
    history = index.history
    stored = {
        "format": _FORMAT,
        "tip": index.tip,
        "paths": history.paths,
        "former_names": {name: file for name, file in history.ids.items() if history.paths[file] != name},
        "current": [history.ids[name] for name in history.tracked],
        "authors": list(history.authors),
        "commit_times": [commit.time for commit in history.commits],
        "commit_authors": [commit.author for commit in history.commits],
        "commit_sizes": [len(commit.files) for commit in history.commits],
        "commit_files": list(chain.from_iterable(commit.files for commit in history.commits)),
        "replaced": [file for file, name in enumerate(history.paths) if history.ids[name] != file],
    }
    write_atomically(path, json.dumps(stored, separators=(",", ":")))


def load_index(path: Path) -> Index | None:
    """None for a missing, damaged or foreign file: mining replaces it."""
    try:
        if not 0 < path.stat().st_size <= MAX_INDEX_BYTES:
            return None
        return _decode(path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _decode(content: bytes) -> Index | None:
    stored = json.loads(content)
    if stored["format"] != _FORMAT:
        return None
    paths = [str(name) for name in stored["paths"]]
    if not set(range(len(paths))).issuperset(chain(stored["commit_files"], stored["former_names"].values())):
        return None
    replaced = set(stored["replaced"])
    files = iter(stored["commit_files"])
    columns = zip(stored["commit_times"], stored["commit_authors"], stored["commit_sizes"], strict=True)
    history = History(
        paths=paths,
        ids={name: file for file, name in enumerate(paths) if file not in replaced} | stored["former_names"],
        authors={str(name): number for number, name in enumerate(stored["authors"])},
        commits=[Commit(int(time), author, tuple(islice(files, size))) for time, author, size in columns],
        tracked=[paths[file] for file in stored["current"]],
    )
    commit, prefix, shallow = stored["tip"]
    return Index(Tip(str(commit), str(prefix), bool(shallow)), history)
