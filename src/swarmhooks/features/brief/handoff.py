"""Opens a successor's brief with handoff.md."""

from __future__ import annotations

import hashlib
from functools import partial

from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, SESSION, Key
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.system.files import signature

HANDOFF_PATH = ".swarm/handoff.md"
SNAPSHOT = ("<!-- as of writing: every brief states this afresh -->", "<!-- end -->")
"""Around the part of a generated handoff that would go stale."""
_KIND = "handoff"
_PRIORITY = 71
_SHORTER_CHARACTERS = (6000, 2000, 500)

_USED = Key("handoff_used", str, PROJECT, __name__)
_FIRST = Key("first_handoff", str, SESSION, __name__)
_RESERVED = Key("handoff_reserved", bool, SESSION, __name__)
_HELD = Key("handoff_held", str, SESSION, __name__)
"""Delivered to a session that has not yet had a prompt or run a tool."""


def run(event: Event, scope: Scope) -> Outcome | None:
    state, shared = scope.session.state, scope.project.shared
    if event.kind in (Kind.PROMPT, Kind.AFTER_TOOL) and (held := state.take(_HELD)):
        shared[_USED] = held
    elif event.kind is Kind.SESSION_END and (held := state.take(_HELD)) and state[_RESERVED]:
        shared.update(_USED, lambda used: "" if used == held else used)
    if not scope.briefing or scope.session.parent_id:
        return None
    candidate = _written(event, scope)
    return Outcome(candidates=[candidate]) if candidate else None


def offer_again(project: Project) -> None:
    del project.shared[_USED]


def _written(event: Event, scope: Scope) -> Candidate | None:
    """The file stays where it is, as it may be tracked; having delivered it is kept in our own state."""
    path = scope.project.root / HANDOFF_PATH
    text = scope.project.files.load(path, _lasting_part)
    identity = hashlib.sha256((text or "").encode()).hexdigest()[:16]
    session, shared = scope.session, scope.project.shared
    at_first_brief = session.state.update(_FIRST, lambda seen: seen or identity)
    if not text:
        return None
    if shared.find(_USED) == identity and identity not in session.told(_KIND):
        return None
    # A session older than the file may be its author, and must not use it up. File times lag a little,
    # so they alone can make the author look younger.
    found = signature(path)
    is_successor = at_first_brief == identity and found is not None and session.started >= found[2] / 1e9
    forms = dict.fromkeys(_first_lines(text, limit) for limit in (len(text), *_SHORTER_CHARACTERS))
    full, *shorter = (
        scope.say("handoff.written", path=scope.project.shown(HANDOFF_PATH), text=form, whole=form == text)
        for form in forms
        if form
    )
    on_sent = partial(_delivered, event, scope, identity) if is_successor else None
    return Candidate(_KIND, full, tuple(shorter), _PRIORITY, key=identity, on_sent=on_sent)


def _delivered(event: Event, scope: Scope, identity: str) -> None:
    """At a session's start no model has read it yet, and the session may close without one."""
    session = scope.session
    if not (session.last_prompt or session.tool_calls):
        session.state[_HELD] = identity
    if event.kind is not Kind.SESSION_START or session.last_prompt:
        scope.project.shared[_USED] = identity
        session.state[_RESERVED] = True


def _lasting_part(text: str) -> str:
    if "<<<<<<<" in text:
        from swarmhooks.text.markdown import read_blocks

        read_blocks(text, HANDOFF_PATH)  # Refuses a file that is in conflict.
    before, _, rest = text.partition(SNAPSHOT[0])
    return (before + rest.partition(SNAPSHOT[1])[2]).strip()


def _first_lines(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(0, text.rfind("\n", 0, limit))].rstrip()
