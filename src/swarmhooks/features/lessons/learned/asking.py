"""Asks before a call that one of the user's rules forbids. One yes holds for the session."""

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
        # Only a call that ran was allowed: after a no, trying again does not get past the rule.
        if not (event.failed and re.search(_REFUSED, event.text[:400])):
            for rule in broken:
                state[_ALLOWED.of(rule.id)] = True
        return None
    for rule in broken:
        uses.note(scope, uses.REPEATED, rule.id)
    if not (broken or lifted):
        return None
    texts = [rule.text for rule in broken or lifted]
    return Outcome("ask", scope.say("lessons.forbidden", rules=texts, lifting=not broken).strip(), RULE)
