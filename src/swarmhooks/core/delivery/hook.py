"""Turns the candidates into the text of the reply: only news, within budget, and remembered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.assignment import forget_delegation
from swarmhooks.events import Candidate, Event, Kind, Outcome, Place

MAX_WAITING_WARNINGS = 20

_WAITING = Key("waiting:", dict[str, Any], SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    outcome = scope.outcome
    if outcome.decision == "deny" and event.tool and event.tool.delegation:
        forget_delegation(event.tool.delegation, scope)
    if event.kind is Kind.SYSTEM_TRANSFORM and not scope.briefing:
        _hold_warnings(scope.session, outcome.candidates)
        scope.outcome = replace(outcome, context=window.kept_brief(scope))
        return None
    offered = _news(event, scope) if outcome.candidates or window.carries_updates(event) else []
    if offered or outcome.reason:
        _deliver(event, scope, offered)
    if event.kind is Kind.SYSTEM_TRANSFORM:
        window.keep_brief(scope, scope.outcome.context)
    elif window.carries_updates(event):
        window.note_caught_up(scope)
    return None


def _news(event: Event, scope: Scope) -> list[Candidate]:
    """What this reply may carry. Warnings that it may not are held for a later one."""
    session = scope.session
    candidates = [one for one in scope.outcome.candidates if one.text]
    if not event.channel.carries_context or scope.outcome.decision != "none":
        _hold_warnings(session, candidates)
        return []
    if event.kind in (Kind.SYSTEM_TRANSFORM, Kind.COMPACTING):
        _hold_warnings(session, candidates)
        candidates = [one for one in candidates if not one.rule]
    elif window.carries_updates(event):
        candidates += _take_waiting(scope)
    unique = {one.identity: one for one in reversed(candidates)}
    everything = scope.briefing or event.kind is Kind.COMPACTING
    return [
        one for one in reversed(unique.values()) if (everything and not one.rule) or not session.knows(one)
    ]


def _deliver(event: Event, scope: Scope, offered: list[Candidate]) -> None:
    from swarmhooks.core.delivery import fence
    from swarmhooks.core.delivery.budget import Budget, Delivery
    from swarmhooks.core.delivery.tokens import Counter

    tokens = scope.config.context.max_injection_tokens
    counter = Counter(event.env)
    while True:
        budget = Budget(tokens, event.channel.max_chars, counter, lambda: scope.say("delivery.cut"))
        reason = budget.take(scope.outcome.reason)
        if scope.outcome.sends_back:  # It comes back as a prompt, and must not pass for the user's.
            reason = f"{fence.opening('update')}\n{reason}\n{fence.CLOSING}"
        opening = _opening(event, scope) if offered else ""
        text, items = budget.fit(offered, opening, fence.CLOSING)
        delivery = Delivery(text, items, tokens, counter, scope.briefing)
        said_meanwhile = (
            [] if event.kind is Kind.COMPACTING or not text else _record(event, scope, delivery.sent)
        )
        if not said_meanwhile:
            break
        offered = [one for one in offered if one not in said_meanwhile]
    scope.delivery = delivery
    scope.outcome = replace(scope.outcome, context=text, reason=reason)
    if dropped := [item.candidate for item in items if not item.included]:
        _hold_warnings(scope.session, dropped)
    for candidate in delivery.sent:
        if candidate.on_sent and not scope.preview:
            candidate.on_sent()


def _opening(event: Event, scope: Scope) -> str:
    from swarmhooks.core.delivery import fence

    if event.kind is Kind.COMPACTING:
        return fence.opening("state", scope.say("delivery.for_summariser"))
    if scope.briefing:
        return fence.opening(
            "brief", scope.say("delivery.brief", newest=window.history_is_behind(event, scope))
        )
    return fence.opening("update")


def _record(event: Event, scope: Scope, sent: Sequence[Candidate]) -> list[Candidate]:
    """Marks the items as told, unless a parallel event has just told some: those are returned."""
    session = scope.session
    with scope.project.database.transaction():
        if said := [one for one in sent if (one.rule or not scope.briefing) and session.knows(one)]:
            return said
        for candidate in sent:
            if candidate.kind != window.POSITION:
                session.mark_told(candidate)
                continue
            # Left untold, the position follows as an update, which settles which statement is newest.
            if not window.history_is_behind(event, scope):
                session.mark_told(candidate)
            window.note_position_stated(event, scope)
    return []


def _hold_warnings(session: Session, candidates: Sequence[Candidate]) -> None:
    warnings = [one for one in candidates if one.rule and not session.knows(one)]
    for one in warnings:
        fields = ("kind", "text", "shorter", "priority", "key", "version", "rule", "heading", "place")
        session.state[_WAITING.of(one.identity)] = {name: getattr(one, name) for name in fields}
    if warnings:
        for identity in list(session.state.items(_WAITING))[:-MAX_WAITING_WARNINGS]:
            del session.state[_WAITING.of(identity)]


def _take_waiting(scope: Scope) -> list[Candidate]:
    state = scope.session.state
    if not state.items(_WAITING):
        return []
    with scope.project.database.transaction():
        waiting = state.items(_WAITING)
        state.clear(_WAITING)
    for fields in waiting.values():
        fields.update(shorter=tuple(fields["shorter"]), place=(at := fields.get("place")) and Place(*at))
    return [Candidate(**fields) for fields in waiting.values()]
