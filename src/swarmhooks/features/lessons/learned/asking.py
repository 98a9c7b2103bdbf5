"""Asks before a call that one of the user's rules forbids. The user is asked once a session."""

from __future__ import annotations

import re

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.features.lessons import uses
from swarmhooks.features.lessons.learned import book, seals

RULE = "user-rule"
_REFUSED = r"(?i)user-rule|reject|denied|declined|doesn't want|not approved|cancel"

_ALLOWED = Key("learned:allowed:", bool, SESSION, __name__)
_ASKED = Key("learned:asked:", str, SESSION, __name__)
"""The id of the call. A framework that resumes it must get the same answer."""


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.tool is None or not seals.any_forbids(scope.project, event.env):
        return None
    from swarmhooks.features.lessons.learned.breaches import breaks, retracts

    # The user is not asked again for each subagent.
    state = (scope.session.find(scope.session.parent_id) or scope.session).state
    allowed, commands = state.items(_ALLOWED), scope.effects(event).commands
    broken, lifted = [], []
    for rule in book.read(scope.project):
        if rule.kind == "rule" and not rule.reason and seals.is_sealed(scope.project, event.env, rule.text):
            broken += [rule] if rule.id not in allowed and breaks(rule, event, scope) else []
            lifted += [rule] if retracts(rule, commands) else []
    if event.kind is Kind.AFTER_TOOL:
        # Where the host cannot ask, the user has not heard of it until an approved call has run.
        if not (event.failed and re.search(_REFUSED, event.text[:400])):
            for rule in broken:
                state[_ALLOWED.of(rule.id)] = True
        return None
    for rule in broken:
        uses.note(scope, uses.REPEATED, rule.id)
    if event.channel.can_ask:
        call = event.tool.id or ""
        broken = [
            one
            for one in broken
            if state.claim(_ASKED.of(one.id), call) or (call and state[_ASKED.of(one.id)] == call)
        ]
    if not (broken or lifted):
        return None
    texts = [rule.text for rule in broken or lifted]
    return Outcome("ask", scope.say("lessons.forbidden", rules=texts, lifting=not broken).strip(), RULE)
