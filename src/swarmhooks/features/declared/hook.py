"""Runs the hooks declared in .swarm/hooks/, once the user has trusted them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from swarmhooks.core.scope import Scope
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.declared.settings import DECLARED

if TYPE_CHECKING:
    from swarmhooks.features.declared.chain import Chain

MAX_TEXT_CHARS = 20_000
"""Of one reason or note. The budget cuts it further, and would take long over megabytes."""
_PRIORITY = 70
_STARTS = (Kind.SESSION_START, Kind.SUBAGENT_START)


def run(event: Event, scope: Scope) -> Outcome | None:
    folder = os.path.join(scope.project.swarm, "hooks")
    if not os.path.isdir(folder) or scope.outcome.decision == "deny":
        return None
    from swarmhooks.features.declared import raising
    from swarmhooks.features.declared.chain import Chain
    from swarmhooks.features.declared.loading import trusted_hooks
    from swarmhooks.features.declared.setting import NESTED_VARIABLE, Setting, nested

    events = raising.events_of(event)
    if not events or nested.get() or NESTED_VARIABLE in event.env:
        return None
    if (declared := trusted_hooks(scope.project, scope.settings, event.env)) is None:
        return None
    for problem in declared.problems:
        scope.report(problem)
    hooks = [hook for hook in declared.hooks if hook.events.keys() & events and scope.enabled(hook.name)]
    if not hooks:
        return None
    chain = Chain(hooks, events, Setting(scope.project, scope.config[DECLARED], event.env, event.responders))
    rewrite = raising.raise_events(event, scope, chain)
    for problem in chain.problems:
        scope.report(problem)
    notes = [_note(name, text[:MAX_TEXT_CHARS], event, scope) for name, text in chain.context]
    notices = [notice[:MAX_TEXT_CHARS] for notice in chain.notices]
    if chain.decision != "none" and (event.kind in _STARTS or not event.channel.can_deny):
        # A deny that stops nothing would still keep the brief and all updates out of this reply.
        scope.report(f"hook {chain.decided_by} tried to block {event.kind}, which cannot be blocked here")
        notes += [_note(chain.decided_by, chain.reason[:MAX_TEXT_CHARS], event, scope)] * bool(chain.reason)
        return Outcome(candidates=notes, notices=notices, rewrite=rewrite)
    return Outcome(chain.decision, _reason(chain, scope), chain.decided_by or None, notes, notices, rewrite)


def _reason(chain: Chain, scope: Scope) -> str:
    if chain.decision == "none":
        return ""
    return scope.say(
        f"declared.{chain.decision}", hook=chain.decided_by, reason=chain.reason[:MAX_TEXT_CHARS]
    )


def _note(hook: str, text: str, event: Event, scope: Scope) -> Candidate:
    """With a rule, it waits for a later event when this one cannot carry it. A summariser's is for now."""
    rule = None if event.kind is Kind.COMPACTING else hook
    return Candidate(
        "declared", scope.say("declared.note", hook=hook, text=text), priority=_PRIORITY, rule=rule
    )
