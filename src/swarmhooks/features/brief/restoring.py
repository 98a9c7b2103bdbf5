"""Gives the work record back: after a compaction, and to a new session that is asked to go on."""

from __future__ import annotations

import time
from dataclasses import replace

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work import succession
from swarmhooks.core.work.doings import quotable
from swarmhooks.core.work.record import REQUEST, load_record
from swarmhooks.events import Candidate, Event, Kind, Outcome

_COMPACTED = Key("restoring:compacted", bool, SESSION, __name__)
_HANDED_OVER = Key("restoring:handed_over", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    state = scope.session.state
    if event.kind is Kind.COMPACTED:
        state[_COMPACTED] = True
    if state[_COMPACTED]:
        if scope.briefing:
            return Outcome(candidates=own_work(scope, scope.say("record.after_compaction")))
        if event.channel.brief_in == "request_end" and event.kind in window.CARRIERS:
            # There the brief is the last word of every request, so it must not lag behind the history.
            window.outdate_brief(scope)
    elif state[succession.TAKEN_OVER]:
        if window.carries_updates(event) and not state[_HANDED_OVER]:
            parts = own_work(scope, scope.say("record.taken_over"), with_last_words=True)
            sent = (replace(part, on_sent=lambda: state.__setitem__(_HANDED_OVER, True)) for part in parts)
            return Outcome(candidates=list(sent))
    elif scope.briefing and (line := _unfinished_work(scope)):
        return Outcome(candidates=[line])
    return None


def own_work(scope: Scope, heading: str = "", *, with_last_words: bool = False) -> list[Candidate]:
    from swarmhooks.core.work.record_text import record_candidates

    record = load_record(scope.session)
    record = record if with_last_words else record._replace(said="")
    return record_candidates(record, scope.say, heading, scope.config.context.max_injection_tokens)


def _unfinished_work(scope: Scope) -> Candidate | None:
    """It leaves out what the work is about, which would only distract from a new request."""
    session = scope.session
    if session.parent_id or session.state.find(succession.AFTER_CLEAR) is not None:
        return None
    if request := session.state[REQUEST]:
        from swarmhooks.text.intent import is_slight

        if not is_slight(request):
            return None
    found = succession.predecessor(scope)
    if found is None or not succession.is_unfinished(*found, scope):
        return None
    last, record = found
    text = scope.say(
        "record.unfinished",
        host=last.source,
        hours=int((time.time() - last.seen) / 3600),
        todos=len(record.open_todos),
        failing=quotable(record.failing[-1].command, 80) if record.failing else "",
    )
    return Candidate("unfinished", text, priority=71, key="")
