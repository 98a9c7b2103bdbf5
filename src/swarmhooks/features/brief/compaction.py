"""Tells the summariser what must outlive the history it is about to replace."""

from __future__ import annotations

from swarmhooks.core.notes import load_notes
from swarmhooks.core.scope import Scope
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.features.brief import statements
from swarmhooks.features.brief.decisions import ranked_notes
from swarmhooks.text.secrets import redact

_MAX_PENDING = 30
_FILES_BY_FORM = (60, 10, 0)


def run(event: Event, scope: Scope) -> Outcome:
    position = [] if event.position_elsewhere else _position(scope)
    return Outcome(candidates=[*position, *_work(scope), *_notes(scope)])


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


def _work(scope: Scope) -> list[Candidate]:
    candidates = []
    if edited := scope.session.edited_files:
        forms = [
            scope.say("compaction.edited", paths=edited[::-1][:n], count=len(edited)) for n in _FILES_BY_FORM
        ]
        candidates.append(Candidate("edited", forms[0], tuple(forms[1:]), priority=85))
    if failing := scope.session.failing_command:
        command = redact(failing.command)
        forms = [
            scope.say("compaction.failing", command=command, output=output) for output in (failing.output, "")
        ]
        candidates.append(Candidate("failing", forms[0], tuple(forms[1:]), priority=86))
    return candidates


def _notes(scope: Scope) -> list[Candidate]:
    try:
        return ranked_notes(scope, load_notes(scope.project))
    except SwarmError as error:
        scope.report(str(error))
        return []
