"""The diffs that `swarmhooks check` can judge."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from swarmhooks.analysis.slop.findings import Edit
from swarmhooks.analysis.slop.languages import language_of
from swarmhooks.analysis.slop.paths import MAX_FILE_BYTES, is_generated
from swarmhooks.errors import SwarmError
from swarmhooks.project.checkout import differing, empty_tree, find_checkout, uncommitted
from swarmhooks.project.git import GitError, git
from swarmhooks.project.revisions import Revision, WorkTree, paths_in

TIMEOUT_SECONDS = 120.0
MAX_CHANGED_FILES = 20_000


@dataclass(frozen=True)
class Diff:
    edits: list[Edit]
    after: WorkTree
    unreadable: list[str]
    """A line for each source file that was left out."""


def read_diff(root: Path, commits: str | None = None, *, staged: bool = False) -> Diff:
    """By default the work tree, new files too, against HEAD."""
    checkout = find_checkout(root)
    if checkout is None:
        raise SwarmError(f"{root} is not in a git repository, so there is no diff to check")
    if commits is not None:
        return _between(root, *_ends_of(root, commits))
    if not staged:
        return _diff(
            root, checkout.head, WorkTree(root, TIMEOUT_SECONDS), uncommitted(root, checkout, TIMEOUT_SECONDS)
        )
    if tree := _tree_being_committed(root, checkout.git_dir):
        return _between(root, checkout.head, tree)
    listing = git(
        root,
        "diff-index",
        "--cached",
        "-z",
        "--name-only",
        "--relative",
        checkout.head,
        timeout=TIMEOUT_SECONDS,
    )
    return _diff(root, checkout.head, Revision(root, "", TIMEOUT_SECONDS), paths_in(listing))


def _between(root: Path, old: str, new: str) -> Diff:
    return _diff(root, old, Revision(root, new, TIMEOUT_SECONDS), differing(root, old, new, TIMEOUT_SECONDS))


def _diff(root: Path, old: str, after: WorkTree, changed: list[str]) -> Diff:
    paths = sorted({path for path in changed if not is_generated(path) or path.endswith(".md")})
    if len(paths) > MAX_CHANGED_FILES:
        raise SwarmError(
            f"the diff has {len(paths):,} files, over the limit of {MAX_CHANGED_FILES:,}; check fewer"
        )
    olds, news = Revision(root, old, TIMEOUT_SECONDS).read_all(paths), after.read_all(paths)
    edits = list(_readable(olds, news))
    left_out = set(paths) - {edit.path for edit in edits}
    why = (
        f"it is not a UTF-8 file of at most {MAX_FILE_BYTES // 1024:,} KiB in the project, named on one line"
    )
    return Diff(
        edits, after, [f"{path} was not checked: {why}" for path in sorted(left_out) if language_of(path)]
    )


def _readable(olds: dict[str, str | None], news: dict[str, str | None]) -> Iterator[Edit]:
    for path, before in olds.items():
        if before is not None and (after := news[path]) is not None:
            yield Edit(path, before, after)


def _ends_of(root: Path, commits: str) -> tuple[str, str]:
    """A..B and A...B mean what they do to `git diff`; a single commit is compared with its parent."""
    if "..." in commits:
        left, right = (_commit(root, name or "HEAD") for name in commits.split("...", 1))
        return git(root, "merge-base", left, right).decode().strip(), right
    if ".." in commits:
        left, right = (_commit(root, name or "HEAD") for name in commits.split("..", 1))
        return left, right
    commit, *parents = git(root, "rev-list", "--parents", "-1", _commit(root, commits)).decode().split()
    if not parents and b"\nparent " in git(root, "cat-file", "commit", commit).partition(b"\n\n")[0]:
        raise SwarmError(f"this shallow clone lacks the parent of {commits}; run `git fetch --deepen 1`")
    return parents[0] if parents else empty_tree(root), commit


def _commit(root: Path, name: str) -> str:
    try:
        return git(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
    except GitError:
        raise SwarmError(f"{name} is not a commit of this clone; give a range such as main..HEAD") from None


def _tree_being_committed(root: Path, git_dir: str) -> str | None:
    """`git commit -a` and `git commit FILE` stage into an index of their own, and name it to their hooks."""
    index = Path(os.environ.get("GIT_INDEX_FILE", "index")).absolute()
    if index.name == "index" or index.parent.resolve() != Path(git_dir).resolve():
        return None
    return git(root, "write-tree", index=index, timeout=TIMEOUT_SECONDS).decode().strip()
