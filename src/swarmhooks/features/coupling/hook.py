"""Points out coupling that the code does not show: open items, and partners that were left unchanged."""

from __future__ import annotations

import os
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from swarmhooks.core.feature import ENDS
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, SESSION, WINDOW, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.coupling import missed
from swarmhooks.features.coupling.mining import refresh_in_background
from swarmhooks.features.coupling.settings import DARK_MATTER
from swarmhooks.text.display import one_line
from swarmhooks.text.keys import key_of

if TYPE_CHECKING:
    from swarmhooks.features.coupling.dark_matter import Item

OPEN_ITEMS = "dark-matter"
MAX_CHECKED_FILES = 30
MAX_QUOTED_ITEMS = 3
MAX_QUOTED_CHARS = 300

_CALLS = Key("dark_matter:calls", int, SESSION, __name__)
_SHOWN = Key("dark_matter:shown", list[str], PROJECT, __name__)
_TOLD = Key("dark_matter:told", list[str], WINDOW, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    due = event.kind is Kind.AFTER_TOOL and _count_call(scope)
    outcome = None
    if scope.enabled(missed.RULE):
        if due or event.kind is Kind.SESSION_START or _opens_session(event, scope):
            if scope.replies_first:
                scope.defer(partial(_mine, scope))
            else:
                _mine(scope)
        outcome = missed.run(event, scope)
    if due and scope.enabled(OPEN_ITEMS):
        return _with_reminder(outcome or Outcome(), scope)
    return outcome


def _count_call(scope: Scope) -> bool:
    calls = scope.session.state.update(_CALLS, lambda count: count + 1)
    return calls % scope.config[DARK_MATTER].every_tool_calls == 0


def _opens_session(event: Event, scope: Scope) -> bool:
    """Not every host reports the start of a session."""
    return event.kind is Kind.PROMPT or (scope.session.is_new and event.kind not in ENDS)


def _mine(scope: Scope) -> None:
    if problem := refresh_in_background(scope.project):
        scope.report(problem)


def _with_reminder(outcome: Outcome, scope: Scope) -> Outcome:
    """The user hears of each open item once, the agent once in a context window."""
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
    candidates = (*outcome.candidates, *_for_agent(items, scope))
    return Outcome(candidates=candidates, notices=_for_user(items, scope))


def _for_user(items: tuple[Item, ...], scope: Scope) -> list[str]:
    shared = scope.project.shared
    with scope.project.database.transaction():
        shown = set(shared[_SHOWN])
        fresh = tuple(item for item in items if key_of(item.key) not in shown)
        if not fresh:
            return []
        shared[_SHOWN] = [key_of(item.key) for item in items]
    return [scope.say("dark_matter.for_user", count=len(items), items=_quoted(fresh))]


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
