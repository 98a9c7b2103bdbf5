"""Asks the agent to save what it knows before its context window is compacted."""

from __future__ import annotations

from swarmhooks.analysis.messages import text_of
from swarmhooks.context.scope import Scope
from swarmhooks.events import Candidate, Event, Outcome

RULE = "context-pressure"
# Counting a whole conversation exactly on every request would cost more than every other hook together.
_CHARS_PER_TOKEN = 4


def run(event: Event, scope: Scope) -> Outcome | None:
    used = event.context_used or sum(len(text_of(message)) for message in event.messages) // _CHARS_PER_TOKEN
    if not used or not scope.enabled(RULE):
        return None
    settings = scope.config.pressure
    limit = event.context_limit or settings.context_limit
    share = used / limit
    # A window that holds more than the assumed size is a larger one, of a size we do not know.
    if share < min(settings.warn_threshold, settings.critical_threshold) or (
        share > 1.5 and not event.context_limit
    ):
        return None
    level = "critical" if share >= settings.critical_threshold else "warn"
    if scope.session.window.get(RULE) in (level, "critical"):
        return None
    scope.session.window.set(RULE, level)
    text = scope.say(f"pressure.{level}", percent=min(100, int(share * 100)))
    return Outcome(candidates=[Candidate.warning(RULE, text, key=f"{RULE}:{level}")])
