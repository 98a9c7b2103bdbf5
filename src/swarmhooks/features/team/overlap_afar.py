"""`overlap` between clones, which tell each other line numbers and digests, and no text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.team.names import clone_of
from swarmhooks.core.team.presence import Teammate
from swarmhooks.core.team.store import TeamStore, storable
from swarmhooks.features.team.overlap_branches import Side
from swarmhooks.features.team.overlap_lines import Change, changed_lines, collisions, digest
from swarmhooks.system.git import GitError, git
from swarmhooks.system.git_head import is_mid_merge
from swarmhooks.system.revisions import Revision
from swarmhooks.text.keys import key_of

LINES = "lines"
_MAX_CHANGES = 500
_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "@{upstream}")


class Lines(NamedTuple):
    """How a checkout's file differs from the last commit that it shares with the remote's trunk."""

    commit: str
    base: str
    """The digest of the file in that commit."""
    exists: bool
    changes: list[Change]


def post_lines(team: TeamStore, worktree: str, path: str) -> None:
    """The courier calls this, so that no hook waits for git."""
    side = Side(Path(worktree))
    if is_mid_merge(side.root) or git(worktree, "check-ignore", "--", f"./{path}", counts=True):
        return
    commit, base = _base_of(side, path)
    text = side.read(path)
    changes = [] if base is None or text is None else changed_lines(base, text)[:_MAX_CHANGES]
    lines = Lines(commit, digest([base or ""]), side.has(path), changes)
    team.post(LINES, _key(team.clone, storable(worktree), path), lines._asdict())


def lines_of(team: TeamStore, mates: Sequence[Teammate], path: str) -> Iterator[tuple[Teammate, Lines]]:
    """Of each checkout in another clone where a live agent has changed the file."""
    among = (mate for mate in reversed(mates) if path in mate.files and clone_of(mate.agent.machine))
    for key, mate in {_key(clone_of(m.agent.machine), m.agent.worktree, path): m for m in among}.items():
        post = team.find(LINES, key)
        if post and re.fullmatch("[0-9a-f]{40,64}", post.body["commit"]):
            rows = post.body["changes"][:_MAX_CHANGES]
            changes = [Change(*row) for row in rows if list(map(type, row)) == [int, int, int, int, str]]
            yield mate, Lines(post.body["commit"], post.body["base"], post.body["exists"], changes)


def compare(ours: Side, path: str, theirs: Lines) -> tuple[str, list[tuple[Change, Change]]] | None:
    """The kind of clash, and the changes that collide. None too where this clone lacks their base."""
    text, (_, own_base) = ours.read(path), _base_of(ours, path)
    if text is None or own_base is None or text == own_base:
        return None
    base = own_base if digest([own_base]) == theirs.base else Revision(ours.root, theirs.commit).read(path)
    if base is None or digest([base]) != theirs.base:
        return None
    # The trunk may have moved between the two bases, and what it brought is neither side's work.
    trunk = {(one.start, one.stop, one.digest) for one in changed_lines(base, own_base)}
    others = [one for one in theirs.changes if (one.start, one.stop, one.digest) not in trunk]
    if not others or not (theirs.exists or ours.has(path)):
        return None
    if not (theirs.exists and ours.has(path)):
        return ("deleted_here" if theirs.exists else "deleted_there", []) if base else None
    own = changed_lines(own_base, text)
    found = [
        (one, other)
        for one, other in collisions(changed_lines(base, text), others)
        if any(mine.first <= one.last and one.first <= mine.last for mine in own)
    ]
    return ("changed" if base else "created", found) if found else None


def _key(clone: str, worktree: str, path: str) -> str:
    return f"{clone} {key_of((worktree, path))}"


def _base_of(side: Side, path: str) -> tuple[str, str | None]:
    commit = _shared_commit(side.root, side.checkout.head)
    return commit, Revision(side.root, commit).read(path)


def _shared_commit(root: Path, head: str) -> str:
    for trunk in _TRUNKS:
        with suppress(GitError):
            return git(root, "merge-base", head, trunk).decode().strip()
    return head
