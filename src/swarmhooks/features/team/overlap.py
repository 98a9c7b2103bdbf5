"""Warns when a file just edited would conflict with another live worktree's version."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.scope import Scope
from swarmhooks.events import Candidate, Event, Outcome

if TYPE_CHECKING:
    from swarmhooks.features.team.overlap_branches import Branches

RULE = "overlap"
MAX_FILES = 50
MAX_WARNINGS = 3
MAX_PLACES = 3
_LINE_BY_LINE = ("unspecified", "set", "unset", "text", "binary")


class _Clash(NamedTuple):
    macro: str
    places: list[tuple[int, int]]
    """First and last lines of this agent's version."""
    identity: int = 0
    """Where the trouble starts in the base, which further edits seldom move."""


def run(event: Event, scope: Scope) -> Outcome | None:
    if not scope.edits:
        return None
    from swarmhooks.features.team.overlap_branches import neighbours
    from swarmhooks.system.git import GitError

    paths = [edit.path for edit in scope.edits[:MAX_FILES] if not edit.path.startswith(".swarm/")]
    warnings: list[Candidate] = []
    for pair in neighbours(scope, paths):
        with suppress(GitError):
            for path in paths:
                if pair.out_of_time or len(warnings) >= MAX_WARNINGS:
                    break
                if (clash := _clash(pair, path)) and _merges_by_line(pair, path):
                    warning = _warning(scope, pair, path, clash)
                    warnings += [] if scope.session.knows(warning) else [warning]
    return Outcome(candidates=warnings) if warnings else None


def _clash(pair: Branches, path: str) -> _Clash | None:
    from swarmhooks.features.team.overlap_lines import changed_lines, collisions

    ours, theirs = pair.ours.read(path), pair.theirs.read(path)
    if ours is None or theirs is None or ours == theirs:
        return None
    base = pair.original(path)
    if base == "" and ours and (origin := pair.origin_of(ours)):
        base, theirs = pair.original(origin), theirs or pair.theirs.read(origin)
        if not theirs:
            return None
    if base is None or base in (ours, theirs):
        return None
    if not (ours or pair.ours.has(path) or (ours := pair.successor(pair.ours, base))):
        return _Clash("deleted_here", [])
    if not (theirs or pair.theirs.has(path) or (theirs := pair.successor(pair.theirs, base))):
        return _Clash("deleted_there", [])
    found = list(collisions(changed_lines(base, ours), changed_lines(base, theirs)))
    if not found:
        return None
    places = dict.fromkeys((own.first + 1, max(own.first + 1, own.last)) for own, _ in found)
    identity = sum({other.start for _, other in found})
    return _Clash("changed" if base else "created", list(places), identity)


def _merges_by_line(pair: Branches, path: str) -> bool:
    """Not a file that git ignores, or gives to a merge driver."""
    from swarmhooks.system.git import git

    rule = (
        git(pair.ours.root, "check-attr", "-z", "merge", "--", path).split(b"\0")[2].decode(errors="replace")
    )
    return rule in _LINE_BY_LINE and not git(pair.ours.root, "check-ignore", "--", f"./{path}", counts=True)


def _warning(scope: Scope, pair: Branches, path: str, clash: _Clash) -> Candidate:
    agent, line = pair.mate.agent, clash.places[0][0] if clash.places else 0
    places, more = clash.places[:MAX_PLACES], len(clash.places[MAX_PLACES:])
    text = scope.say(f"worktrees.{clash.macro}", path=path, agent=agent._asdict(), places=places, more=more)
    key = f"{RULE} {path} {agent.worktree} {clash.macro} {clash.identity}"
    return Candidate.warning(RULE, text, key=key, path=path, line=line)
