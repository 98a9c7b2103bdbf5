"""Points out coupling that the code does not show: open items, and partners that were left unchanged."""

from __future__ import annotations

import os
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, WINDOW, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.coupling.mining import refresh_in_background
from swarmhooks.features.coupling.settings import DARK_MATTER
from swarmhooks.features.coupling.strong_partners import rank_ahead, strong_partners
from swarmhooks.text.display import one_line

if TYPE_CHECKING:
    from swarmhooks.features.coupling.dark_matter import Item

OPEN_ITEMS = "dark-matter"
MISSED_PARTNER = "missed-partner"
MAX_CHECKED_FILES = 30
MAX_WARNINGS = 3
MAX_QUOTED_ITEMS = 3
MAX_QUOTED_CHARS = 300

_CALLS = Key("dark_matter:calls", int, SESSION, __name__)
_MISSED = Key("missed:", bool, SESSION, __name__)
_TOLD = Key("dark_matter:told", list[str], WINDOW, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    due = event.kind is Kind.AFTER_TOOL and _count_call(scope)
    outcome = None
    if scope.enabled(MISSED_PARTNER):
        if due or event.kind is Kind.SESSION_START or _opens_session(event, scope):
            if scope.replies_first:
                scope.defer(partial(_mine, scope))
            else:
                _mine(scope)
        if due or scope.ticked:
            outcome = Outcome(candidates=_missed_partners(scope))
        elif scope.edits:
            paths = [edit.path for edit in scope.edits[-MAX_CHECKED_FILES:]]
            scope.defer(partial(rank_ahead, scope.project, paths, has_replied=scope.replies_first))
    if due and scope.enabled(OPEN_ITEMS):
        return _with_reminder(outcome or Outcome(), scope)
    return outcome


def _count_call(scope: Scope) -> bool:
    calls = scope.session.state.update(_CALLS, lambda count: count + 1)
    return calls % scope.config[DARK_MATTER].every_tool_calls == 0


def _opens_session(event: Event, scope: Scope) -> bool:
    """Not every host reports the start of a session."""
    return event.kind is Kind.PROMPT or scope.session.is_new


def _mine(scope: Scope) -> None:
    if problem := refresh_in_background(scope.project):
        scope.report(problem)


def _missed_partners(scope: Scope) -> list[Candidate]:
    session = scope.session
    edited = session.edited_files
    warnings: list[Candidate] = []
    for path, partners in strong_partners(scope.project, edited[-MAX_CHECKED_FILES:][::-1]).items():
        for name, together, commits, latest in partners:
            if len(warnings) == MAX_WARNINGS:
                return warnings
            if name not in edited and _untouched(scope, name) and session.state.claim(_MISSED.of(name)):
                counts = {"together": together, "commits": commits, "latest": latest}
                text = scope.say(
                    "dark_matter.missed_partner", path=one_line(path), partner=one_line(name), **counts
                )
                warnings.append(
                    Candidate.warning(MISSED_PARTNER, text, key=f"{MISSED_PARTNER}:{name}", path=path)
                )
    return warnings


def _untouched(scope: Scope, path: str) -> bool:
    """By anyone: a shell command, another agent or the user may have seen to it."""
    try:
        return os.lstat(scope.project.worktree / path).st_mtime < _work_began(scope)
    except OSError:
        return False


def _work_began(scope: Scope) -> float:
    parent = scope.session.find(scope.session.parent_id)
    return (parent or scope.session).started


def _with_reminder(outcome: Outcome, scope: Scope) -> Outcome:
    """The user hears of open items each time, the agent of each item once in a context window."""
    if not os.path.lexists(scope.project.swarm / "dark-matter.md"):
        return outcome
    from swarmhooks.features.coupling.dark_matter import unresolved_items

    try:
        items = unresolved_items(scope.project)
    except SwarmError as error:
        scope.report(str(error))
        return outcome
    if not items:
        return outcome
    notice = scope.say("dark_matter.for_user", count=len(items), items=_quoted(items))
    return Outcome(candidates=(*outcome.candidates, *_for_agent(items, scope)), notices=(notice,))


def _for_agent(items: tuple[Item, ...], scope: Scope) -> list[Candidate]:
    told = set(scope.session.state[_TOLD])
    fresh = tuple(item for item in items if item.key not in told)
    if not fresh:
        return []
    scope.session.state[_TOLD] = [*told, *(item.key for item in fresh)]
    edited = scope.session.edited_files[-MAX_CHECKED_FILES:]
    fresh = tuple(sorted(fresh, key=lambda item: not any(path in item.text for path in edited)))
    say = partial(scope.say, "dark_matter.for_agent", count=len(items))
    return [Candidate.warning(OPEN_ITEMS, say(items=_quoted(fresh)), shorter=(say(items=[]),))]


def _quoted(items: tuple[Item, ...]) -> list[str]:
    """An item too long to quote whole is only counted."""
    short = (one_line(item.text) for item in items if len(item.text) <= MAX_QUOTED_CHARS)
    return list(islice(short, MAX_QUOTED_ITEMS))
