"""Tells the summariser what must outlive the history it is about to replace."""

from __future__ import annotations

from swarmhooks.core.notes import load_notes
from swarmhooks.core.scope import Scope
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.brief import statements
from swarmhooks.features.brief.decisions import ranked_notes
from swarmhooks.features.brief.restoring import own_work

_MAX_PENDING = 30


def run(event: Event, scope: Scope) -> Outcome:
    position = [] if event.position_elsewhere else _position(scope)
    return Outcome(candidates=[*own_work(scope), *position, *_notes(scope)])


def _position(scope: Scope) -> list[Candidate]:
    position = scope.position
    if position is None:
        return []
    candidates = [one for one in statements.whole_position(scope, position) if one.kind != "next"]
    pending = position.plan.upcoming(position.task, position.plan.total)
    return (
        [*candidates, statements.listing(scope, "pending", pending, 74, _MAX_PENDING)]
        if pending
        else candidates
    )


def _notes(scope: Scope) -> list[Candidate]:
    try:
        return ranked_notes(scope, load_notes(scope.project))
    except SwarmError as error:
        scope.report(str(error))
        return []
