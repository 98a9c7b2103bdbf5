"""Asks the agent to save what it knows before its context window is compacted."""

from __future__ import annotations

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, WINDOW, Key
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.brief.settings import PRESSURE, PressureConfig
from swarmhooks.text.messages import text_of

RULE = "context-pressure"
# Counting a whole conversation exactly on every request would cost more than every other hook together.
_CHARS_PER_TOKEN = 4
_SMALL_WINDOW = 128_000

_LEVEL = Key("context-pressure", str, WINDOW, __name__)
_LIMIT = Key("context_limit", int, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    used = event.context_used or sum(len(text_of(message)) for message in event.messages) // _CHARS_PER_TOKEN
    if not used or not scope.enabled(RULE):
        return None
    settings = scope.config[PRESSURE]
    limit = _limit_given(event, scope) or settings.context_limit
    guess = event.channel.usual_window or _SMALL_WINDOW
    level = _level(used / (limit or guess), settings, event.channel.compacts_at)
    if level and not (limit or event.channel.usual_window):
        # With no idea how near the end is, one request is enough, and none in a window far past the guess.
        level = "warn" if used <= 1.5 * guess else None
    if not level or scope.session.state.find(_LEVEL) in (level, "critical"):
        return None
    scope.session.state[_LEVEL] = level
    if limit:
        text = scope.say(f"pressure.{level}", percent=min(100, used * 100 // limit), notes=scope.notes_path)
    else:
        text = scope.say("pressure.unknown_window", tokens=f"{round(used, -3):,}", notes=scope.notes_path)
    return Outcome(candidates=[Candidate.warning(RULE, text, key=f"{RULE}:{level}")])


def _level(share: float, settings: PressureConfig, compacts_at: float) -> str | None:
    """Where the host compacts early, the default thresholds are shares of that point."""
    warn, critical = settings.warn_threshold, settings.critical_threshold
    if compacts_at < 1:
        usual = PressureConfig()
        warn = min(warn, usual.warn_threshold * compacts_at)
        critical = min(critical, usual.critical_threshold * compacts_at)
    return "critical" if share >= critical else "warn" if share >= warn else None


def _limit_given(event: Event, scope: Scope) -> int | None:
    """A host may give the window's size with some events only."""
    state = scope.session.state
    latest = state.find(_LIMIT)
    if event.context_limit and event.context_limit != latest:
        state[_LIMIT] = event.context_limit
    return event.context_limit or latest
