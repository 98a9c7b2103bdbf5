"""Opens a successor's brief with handoff.md, or else with what the last session was doing."""

from __future__ import annotations

import hashlib
from functools import partial

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import PREDECESSOR
from swarmhooks.core.state import PROJECT, SESSION, Key
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.brief import succession
from swarmhooks.features.brief.succession import HANDOFF_PATH, SNAPSHOT
from swarmhooks.system.files import signature

_KIND = "handoff"
_PRIORITY = 71
_SHORTER_CHARACTERS = (6000, 2000, 500)

USED = Key("handoff_used", str, PROJECT, __name__)
_FIRST = Key("first_handoff", str, SESSION, __name__)
_OPENED = Key("opened", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if not scope.briefing or scope.session.parent_id:
        return None
    candidate = _written(scope) or _last_session(scope)
    return Outcome(candidates=[candidate]) if candidate else None


def _written(scope: Scope) -> Candidate | None:
    """The file stays where it is, as it may be tracked; having delivered it is kept in our own state."""
    path = scope.project.root / HANDOFF_PATH
    text = scope.project.files.load(path, _lasting_part)
    identity = hashlib.sha256((text or "").encode()).hexdigest()[:16]
    session, shared = scope.session, scope.project.shared
    at_first_brief = session.state.update(_FIRST, lambda seen: seen or identity)
    if not text:
        return None
    if shared.find(USED) == identity and identity not in session.told(_KIND):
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
    on_sent = partial(shared.__setitem__, USED, identity) if is_successor else None
    return Candidate(_KIND, full, tuple(shorter), _PRIORITY, key=identity, on_sent=on_sent)


def _lasting_part(text: str) -> str:
    if "<<<<<<<" in text:
        from swarmhooks.text.markdown import read_blocks

        read_blocks(text, HANDOFF_PATH)  # Refuses a file that is in conflict.
    before, _, rest = text.partition(SNAPSHOT[0])
    return (before + rest.partition(SNAPSHOT[1])[2]).strip()


def _first_lines(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(0, text.rfind("\n", 0, limit))].rstrip()


def _last_session(scope: Scope) -> Candidate | None:
    """Only for a session's first context window: after that, its own work is the later news."""
    session = scope.session
    if not (session.state.claim(_OPENED) or session.told("last_session")):
        return None
    last = session.find(session.state.find(PREDECESSOR)) or session.last_worker()
    if last is None:
        return None
    other_model = bool(last.model and session.model and last.model != session.model)
    if not (other_model or last.source != session.source) or scope.preview:
        return None
    session.state[PREDECESSOR] = last.id
    peers = session.peers()
    full, short = (succession.describe(scope, last, peers, short=short) for short in (False, True))
    return Candidate("last_session", full, (short,), _PRIORITY, key="")
