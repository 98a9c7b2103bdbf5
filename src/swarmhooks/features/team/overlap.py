"""Warns when a file just edited would conflict with another live worktree's version."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.scope import Scope
from swarmhooks.core.team.presence import live_elsewhere, machine
from swarmhooks.core.team.store import Agent
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.system.git_head import is_mid_merge

if TYPE_CHECKING:
    from swarmhooks.features.team.overlap_branches import Branches
    from swarmhooks.features.team.overlap_lines import Change

RULE = "overlap"
MAX_FILES = 50
MAX_WARNINGS = 3
MAX_PLACES = 3
_POST_LINES = "swarmhooks.features.team.overlap_afar:post_lines"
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
                if (clash := _clash(pair, path)) and _merges_by_line(pair.ours.root, path):
                    warning = _warning(scope, pair.mate.agent, path, clash)
                    warnings += [] if scope.session.knows(warning) else [warning]
    if scope.project.team.clone:
        for path in paths:
            scope.defer(partial(scope.project.team.later, _POST_LINES, str(scope.project.worktree), path))
        fresh = (warning for warning in _afar(scope, paths) if not scope.session.knows(warning))
        warnings += islice(fresh, MAX_WARNINGS - len(warnings))
    return Outcome(candidates=warnings) if warnings else None


def _afar(scope: Scope, paths: list[str]) -> Iterator[Candidate]:
    mates = [mate for mate in live_elsewhere(scope) if not set(paths).isdisjoint(mate.files)]
    if not mates or is_mid_merge(scope.project.worktree):
        return
    from swarmhooks.features.team.overlap_afar import compare, lines_of
    from swarmhooks.features.team.overlap_branches import MAX_SECONDS, Side
    from swarmhooks.system.git import GitError

    ours, deadline = Side(scope.project.worktree), time.monotonic() + MAX_SECONDS
    for path in paths:
        for mate, lines in lines_of(scope.project.team, mates, path):
            if time.monotonic() > deadline:
                return
            with suppress(GitError):
                if (found := compare(ours, path, lines)) and _merges_by_line(ours.root, path):
                    yield _warning(scope, mate.agent, path, _clash_at(*found))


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
    return _clash_at("changed" if base else "created", found) if found else None


def _clash_at(macro: str, found: list[tuple[Change, Change]]) -> _Clash:
    places = dict.fromkeys((own.first + 1, max(own.first + 1, own.last)) for own, _ in found)
    identity = sum({other.start for _, other in found})
    return _Clash(macro, list(places), identity)


def _merges_by_line(root: Path, path: str) -> bool:
    """Not a file that git ignores, or gives to a merge driver."""
    from swarmhooks.system.git import git

    rule = git(root, "check-attr", "-z", "merge", "--", path).split(b"\0")[2].decode(errors="replace")
    return rule in _LINE_BY_LINE and not git(root, "check-ignore", "--", f"./{path}", counts=True)


def _warning(scope: Scope, agent: Agent, path: str, clash: _Clash) -> Candidate:
    line = clash.places[0][0] if clash.places else 0
    places, more = clash.places[:MAX_PLACES], len(clash.places[MAX_PLACES:])
    say = partial(scope.say, path=path, agent=agent._asdict(), places=places, more=more)
    is_near = agent.machine == machine()
    text = say(f"worktrees.{clash.macro}") if is_near else say("worktrees.afar", kind=clash.macro)
    key = f"{RULE} {path} {agent.machine} {agent.worktree} {clash.macro} {clash.identity}"
    return Candidate.warning(RULE, text, key=key, path=path, line=line)
