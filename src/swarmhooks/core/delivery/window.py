"""When a context window needs a brief, and the brief that its system prompt keeps."""

import os
from typing import NamedTuple

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, WINDOW, Key
from swarmhooks.events import Event, Kind
from swarmhooks.system.files import signature

POSITION = "position"
"""The kind of the candidate that states the current task, in a brief or an update."""
CARRIERS = frozenset(
    {
        Kind.SESSION_START,
        Kind.SUBAGENT_START,
        Kind.COMPACTED,
        Kind.PROMPT,
        Kind.AFTER_TOOL,
        Kind.MESSAGES_TRANSFORM,
    }
)
_OPENERS = frozenset({Kind.SESSION_START, Kind.SUBAGENT_START, Kind.COMPACTED})
SOURCES = ("context.md", "knowledge.jsonl", "knowledge-retractions.jsonl", "handoff.md")


class Stated(NamedTuple):
    version: str | None
    at_call: int = 0


class _Brief(NamedTuple):
    position: str | None
    sources: str


STATED = Key("stated", Stated, WINDOW, __name__)
_BRIEFED = Key("briefed", bool, WINDOW, __name__)
_BRIEF = Key("brief", _Brief, WINDOW, __name__)
_BRIEF_TEXT = Key("brief_text", str, WINDOW, __name__)
_SOURCES = Key("sources", str, WINDOW, __name__)
_IN_HISTORY = Key("position_in_history", str, SESSION, __name__)
_STARTED = Key("started", bool, SESSION, __name__)


def carries_updates(event: Event) -> bool:
    return event.kind in CARRIERS and event.channel.carries_context


def begin(event: Event, scope: Scope) -> None:
    """Forgets a window that the host has dropped, and decides whether this event briefs."""
    state = scope.session.state
    if event.kind in _OPENERS and not event.resumed and not _was_overtaken(event, scope):
        scope.session.window.clear()
    if event.messages and not is_briefed(scope):
        _note_inherited_updates(event, scope)
    if event.kind is Kind.SYSTEM_TRANSFORM:
        scope.briefing = not _kept_brief_holds(event, scope)
    elif carries_updates(event) and event.channel.brief_in == "history" and not state.find(_BRIEFED):
        # Without stored state every event looks like a first, and would repeat the brief.
        forgetful = scope.project.database.in_memory and event.kind not in _OPENERS
        scope.briefing = not forgetful and state.claim(_BRIEFED)


def is_briefed(scope: Scope) -> bool:
    return scope.session.state[_BRIEFED]


def kept_brief(scope: Scope) -> str:
    return scope.session.state[_BRIEF_TEXT]


def keep_brief(scope: Scope, text: str) -> None:
    sources = _sources(scope)
    scope.session.state[_BRIEF_TEXT] = text
    scope.session.state[_BRIEF] = _Brief(scope.position_version, sources)
    scope.session.state[_SOURCES] = sources
    scope.session.state[_BRIEFED] = True


def outdate_brief(scope: Scope) -> None:
    """The next request gets a new one."""
    del scope.session.state[_BRIEF]


def note_caught_up(scope: Scope) -> None:
    """The hooks have had their chance to send whatever changed as an update."""
    if scope.session.state.find(_SOURCES) not in (None, sources := _sources(scope)):
        scope.session.state[_SOURCES] = sources


def note_position_stated(event: Event, scope: Scope) -> None:
    session = scope.session
    session.state[STATED] = Stated(scope.position_version, session.tool_calls)
    if event.kind is not Kind.SYSTEM_TRANSFORM and not event.channel.ahead_of_history:
        session.state[_IN_HISTORY] = scope.position_version or ""


def history_is_behind(event: Event, scope: Scope) -> bool:
    """The conversation holds an update that is older than the brief now going ahead of it."""
    in_history = scope.session.state.find(_IN_HISTORY)
    in_system = event.kind is Kind.SYSTEM_TRANSFORM and event.channel.brief_in == "system"
    return (in_system or event.channel.ahead_of_history) and in_history not in (
        None,
        "",
        scope.position_version,
    )


def _note_inherited_updates(event: Event, scope: Scope) -> None:
    """After a handoff, the history holds another agent's updates, which must not outrank this one's brief."""
    from swarmhooks.core.delivery.fence import opening
    from swarmhooks.text.messages import text_of

    update = opening("update")
    if any(update in text_of(message) for message in event.messages):
        scope.session.state.claim(_IN_HISTORY, "inherited")


def _was_overtaken(event: Event, scope: Scope) -> bool:
    """This is the session's first start, and its first prompt may already have opened the window."""
    session = scope.session
    return event.channel.ahead_of_history and session.state.claim(_STARTED) and not session.tool_calls


def _kept_brief_holds(event: Event, scope: Scope) -> bool:
    state = scope.session.state
    brief = state.find(_BRIEF)
    if brief is None:
        return False
    position, sources = brief
    if event.channel.brief_in == "system":
        # Updates come later in the request, so they may carry what the brief does not.
        position, sources = (state.find(STATED) or Stated(position)).version, state[_SOURCES]
    return (event.position_elsewhere or scope.position_version in (None, position)) and sources == _sources(
        scope
    )


def _sources(scope: Scope) -> str:
    """Changes with anything but the plan that a brief is made from."""
    swarm = os.fspath(scope.project.swarm)
    files = [signature(f"{swarm}{os.sep}{name}") for name in SOURCES]
    return f"{scope.session.role} {scope.config.context.max_injection_tokens} {files}"
