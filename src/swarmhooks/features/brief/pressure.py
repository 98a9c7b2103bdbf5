"""Asks the agent to save what it knows before its context window is compacted."""

from __future__ import annotations

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, WINDOW, Key
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.brief.settings import PRESSURE
from swarmhooks.text.messages import text_of

RULE = "context-pressure"
# Counting a whole conversation exactly on every request would cost more than every other hook together.
_CHARS_PER_TOKEN = 4

_LEVEL = Key("context-pressure", str, WINDOW, __name__)
_LIMIT = Key("context_limit", int, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    used = event.context_used or sum(len(text_of(message)) for message in event.messages) // _CHARS_PER_TOKEN
    if not used or not scope.enabled(RULE):
        return None
    settings = scope.config[PRESSURE]
    known_limit = _limit_given(event, scope)
    share = used / (known_limit or settings.context_limit)
    # A window that holds more than the assumed size is a larger one, of a size we do not know.
    if share < min(settings.warn_threshold, settings.critical_threshold) or (share > 1.5 and not known_limit):
        return None
    level = "critical" if share >= settings.critical_threshold else "warn"
    if scope.session.state.find(_LEVEL) in (level, "critical"):
        return None
    scope.session.state[_LEVEL] = level
    text = scope.say(f"pressure.{level}", percent=min(100, int(share * 100)), notes=scope.notes_path)
    return Outcome(candidates=[Candidate.warning(RULE, text, key=f"{RULE}:{level}")])


def _limit_given(event: Event, scope: Scope) -> int | None:
    """A host may give the window's size with some events only."""
    state = scope.session.state
    latest = state.find(_LIMIT)
    if event.context_limit and event.context_limit != latest:
        state[_LIMIT] = event.context_limit
    return event.context_limit or latest
