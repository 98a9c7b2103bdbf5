"""The diffs that `swarmhooks check` can judge."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from swarmhooks.errors import SwarmError
from swarmhooks.features.slop.findings import Edit
from swarmhooks.system.checkout import Checkout, differing, empty_tree, require_checkout, uncommitted
from swarmhooks.system.file_kinds import MAX_FILE_BYTES, is_generated
from swarmhooks.system.git import GitError, NoRepository, ObjectsMissing, git
from swarmhooks.system.revisions import CheckedOut, Revision, WorkTree, paths_in
from swarmhooks.text.languages import language_of

TIMEOUT_SECONDS = 120.0
MAX_CHANGED_FILES = 20_000


@dataclass(frozen=True)
class Diff:
    edits: list[Edit]
    after: WorkTree
    unreadable: list[str]
    """A line for each source file that was left out."""
    prefix: str
    """The project's folder below the repository's root."""
    whole_files: bool = False
    """The files are taken as new, so the size of the change means nothing."""


class _Unrelated(SwarmError):
    """Two commits have no ancestor in common."""


def read_diff(root: Path, commits: str | None = None, *, staged: bool = False) -> Diff:
    """By default the work tree, new files too, against HEAD."""
    checkout = _checkout(root)
    if commits is not None:
        return _between(root, checkout, *_ends_of(root, commits))
    if staged:
        return _diff(checkout, checkout.head, *_staged(root, checkout))
    changed = uncommitted(root, checkout, TIMEOUT_SECONDS)
    return _diff(checkout, checkout.head, WorkTree(root, TIMEOUT_SECONDS), changed)


def read_for_pre_commit(root: Path, files: Sequence[str] | None, env: Mapping[str, str]) -> Diff:
    """What pre-commit was asked to check. It names a range in `env`; `--all-files` shows only in `files`."""
    if (old := env.get("PRE_COMMIT_FROM_REF")) and (new := env.get("PRE_COMMIT_TO_REF")):
        try:
            return read_diff(root, f"{old}...{new}")
        except _Unrelated:
            return read_diff(root, f"{old}..{new}")  # As pre-commit does.
    checkout = _checkout(root)
    after, changed = _staged(root, checkout)
    is_committing = "GIT_INDEX_FILE" in env
    if is_committing or (changed and set(files or ()) <= set(changed)):
        return _diff(checkout, checkout.head, after, changed)
    if files is None:
        files = paths_in(git(root, "ls-files", "-z", timeout=TIMEOUT_SECONDS))
    whole = _diff(checkout, empty_tree(root), WorkTree(root, TIMEOUT_SECONDS), files)
    return replace(whole, whole_files=True)


@contextmanager
def advising_a_fetch(after: WorkTree, old: str | None = None) -> Iterator[None]:
    """`git diff` makes a partial clone fetch both of its sides. Without `old`, all of `after` is needed."""
    try:
        yield
    except ObjectsMissing:
        new = after.name if isinstance(after, Revision) else ""
        command = f"git diff --shortstat {old or empty_tree(after.root)} {new}".strip()
        raise SwarmError(
            f"this partial clone lacks files that the check reads; `{command}` fetches them, then check again"
        ) from None


def _checkout(root: Path) -> Checkout:
    try:
        return require_checkout(root)
    except NoRepository:
        raise SwarmError(f"{root} is not in a git repository, so there is no diff to check") from None


def _staged(root: Path, checkout: Checkout) -> tuple[Revision, list[str]]:
    if tree := _tree_being_committed(root, checkout.git_dir):
        return Revision(root, tree, TIMEOUT_SECONDS), differing(root, checkout.head, tree, TIMEOUT_SECONDS)
    options = "--cached", "-z", "--name-only", "--relative"
    listing = git(root, "diff-index", *options, checkout.head, timeout=TIMEOUT_SECONDS)
    return Revision(root, "", TIMEOUT_SECONDS), paths_in(listing)


def _between(root: Path, checkout: Checkout, old: str, new: str) -> Diff:
    after = Revision(root, new, TIMEOUT_SECONDS)
    with advising_a_fetch(after, old):
        return _diff(checkout, old, after, differing(root, old, new, TIMEOUT_SECONDS))


def _diff(checkout: Checkout, old: str, after: WorkTree, changed: Sequence[str]) -> Diff:
    paths = sorted({path for path in changed if not is_generated(path) or path.endswith(".md")})
    if len(paths) > MAX_CHANGED_FILES:
        raise SwarmError(
            f"the diff has {len(paths):,} files, over the limit of {MAX_CHANGED_FILES:,}; check fewer"
        )
    stored = Revision if isinstance(after, Revision) else CheckedOut
    with advising_a_fetch(after, old):
        olds, news = stored(after.root, old, TIMEOUT_SECONDS).read_all(paths), after.read_all(paths)
    edits = list(_readable(olds, news))
    left_out = set(paths) - {edit.path for edit in edits}
    why = (
        f"it is not a UTF-8 file of at most {MAX_FILE_BYTES // 1024:,} KiB in the project, named on one line"
        " and stored without a git filter"
    )
    unreadable = [f"{path} was not checked: {why}" for path in sorted(left_out) if language_of(path)]
    return Diff(edits, after, unreadable, checkout.prefix)


def _readable(olds: dict[str, str | None], news: dict[str, str | None]) -> Iterator[Edit]:
    for path, before in olds.items():
        if before is not None and (after := news[path]) is not None:
            yield Edit(path, before, after)


def _ends_of(root: Path, commits: str) -> tuple[str, str]:
    """A..B and A...B mean what they do to `git diff`; a single commit is compared with its parent."""
    if "..." in commits:
        left, right = (_commit(root, name or "HEAD") for name in commits.split("...", 1))
        try:
            return git(root, "merge-base", left, right, timeout=TIMEOUT_SECONDS).decode().strip(), right
        except GitError:
            raise _Unrelated(
                f"{commits} has no common ancestor; in a shallow clone, run `git fetch --unshallow`"
            ) from None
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
