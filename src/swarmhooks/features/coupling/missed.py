"""At a pause, names the usual partners of the agent's files that are still unchanged."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.code_changes import is_layout
from swarmhooks.core.work.pauses import heir, pause_at
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.coupling.strong_partners import Strong, rank_ahead, strong_partners
from swarmhooks.text.display import one_line

RULE = "missed-partner"
MAX_WAITING_FILES = 30
MAX_NAMED_PARTNERS = 2
MAX_FILES_OF_A_COMMAND = 8
"""Commands that change more are sweeping: a formatter, a generator, a search and replace."""

_WAITING = Key("missed_partner:waiting", list[str], SESSION, __name__)
_NAMED = Key("missed:", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome:
    if changed := _meant(event, scope)[-MAX_WAITING_FILES:]:
        _hold(changed, scope.session)
        scope.defer(partial(rank_ahead, scope.project, changed, has_replied=scope.replies_first))
    waiting = scope.session.state[_WAITING]
    pause = pause_at(event, scope) if waiting else None
    # Moving on to other files is how an agent gets to the partners.
    if pause is None or pause.moved_to:
        return Outcome()
    if pause.ends_turn and (parent := heir(scope)):
        _hold(scope.session.state.take(_WAITING), parent)
        return Outcome()
    missed = [_described(path, partner) for path, partner in _missed(waiting, scope)]
    if pause.ends_turn:
        return Outcome(notices=[scope.say("dark_matter.left_unchanged", pairs=missed)] if missed else ())
    return Outcome(
        candidates=[
            Candidate.warning(
                RULE,
                scope.say("dark_matter.missed_partner", **pair),
                key=f"{RULE}:{pair['partner']}",
                path=str(pair["path"]),
            )
            for pair in missed
        ]
    )


def _meant(event: Event, scope: Scope) -> list[str]:
    """The files that changed in substance, and not in a sweep."""
    if not scope.edits:
        return []
    by_tool = {scope.project.relative(write.path) for write in event.tool.writes} if event.tool else set()
    swept = sum(edit.path not in by_tool for edit in scope.edits) > MAX_FILES_OF_A_COMMAND
    return [edit.path for edit in scope.edits if (edit.path in by_tool or not swept) and not is_layout(edit)]


def _hold(paths: list[str], session: Session) -> None:
    session.state.update(
        _WAITING, lambda known: [*(one for one in known if one not in paths), *paths][-MAX_WAITING_FILES:]
    )


def _missed(waiting: list[str], scope: Scope) -> Iterator[tuple[str, Strong]]:
    """The surest first. A file goes on waiting while it is not ranked."""
    state = scope.session.state
    left = strong_partners(scope.project, waiting)
    if left:
        state.update(_WAITING, lambda known: [path for path in known if path not in left])
    pairs = [(path, partner) for path, found in left.items() for partner in found]
    room = MAX_NAMED_PARTNERS
    for path, partner in sorted(pairs, key=lambda pair: -pair[1][1] / (pair[1][2] + 2)):
        if room and _untouched(scope, partner[0]) and state.claim(_NAMED.of(partner[0])):
            room -= 1
            yield path, partner


def _untouched(scope: Scope, path: str) -> bool:
    """By anyone: a shell command, another agent or the user may have seen to it."""
    began = (heir(scope) or scope.session).started
    try:
        return (
            path not in scope.session.edited_files
            and os.lstat(scope.project.worktree / path).st_mtime < began
        )
    except OSError:
        return False


def _described(path: str, partner: Strong) -> dict[str, object]:
    name, together, commits, latest = partner
    counts = {"together": together, "commits": commits, "latest": latest}
    return {"path": one_line(path), "partner": one_line(name), **counts}
