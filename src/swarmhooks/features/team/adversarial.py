"""Notices when work is checked by the model that did it, and warns or blocks."""

from __future__ import annotations

import time
from typing import NamedTuple

from swarmhooks.core.roles import role_of
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import LIVE_SECONDS, Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.team.models import is_known, same_model
from swarmhooks.features.team.settings import ADVERSARIAL

RULE = "same-model"
_MAX_ANCESTORS = 20

_MODEL = Key("model:", str, SESSION, __name__)
_NOTICED = Key("same-model:", bool, SESSION, __name__)


class _Clash(NamedTuple):
    author: str
    checker: str
    model: str


def run(event: Event, scope: Scope) -> Outcome | None:
    policy = scope.config[ADVERSARIAL].policy
    if policy == "ignore" or not scope.enabled(RULE):
        return None
    session = scope.session
    agents = [(session.role, session.model)]
    if event.tool and (delegation := event.tool.delegation):
        model = session.model if delegation.model == "inherit" else delegation.model
        agents.append((role_of(delegation.agent or "coder", scope.config.roles), model))
    clash = None
    for role, model in agents:
        _remember(role, model, scope)
        clash = clash or _clash(role, model, scope)
    if clash is None:
        return None
    if policy == "gate" and event.kind is Kind.BEFORE_TOOL:
        return Outcome(
            "deny", scope.say("adversarial.blocked", **clash._asdict()), RULE, notices=_notice(clash, scope)
        )
    text = scope.say("adversarial.warning", **clash._asdict())
    warning = Candidate.warning(RULE, text, key=f"{RULE}:{clash.author}:{clash.checker}")
    return Outcome(candidates=[warning], notices=_notice(clash, scope))


def _pairs(scope: Scope) -> list[tuple[str, str]]:
    roles = scope.config.roles
    return [
        (role_of(author, roles), role_of(checker, roles))
        for author, checker in scope.config[ADVERSARIAL].pairs
    ]


def _remember(role: str, model: str | None, scope: Scope) -> None:
    """A session's record holds only its latest agent, and one session may code and then review."""
    is_author = is_known(model) and any(role == author for author, _ in _pairs(scope))
    if model and is_author and scope.session.state.find(_MODEL.of(role)) != model:
        scope.session.state[_MODEL.of(role)] = model


def _clash(role: str, seen: str | None, scope: Scope) -> _Clash | None:
    for author, checker in _pairs(scope):
        model = (seen if is_known(seen) else _configured(checker, scope)) if role == checker else None
        if model and any(same_model(model, other) for other in _models_of(author, scope)):
            return _Clash(author, checker, model)
    return None


def _configured(role: str, scope: Scope) -> str | None:
    models = scope.config.models
    named = (model for name, model in models.items() if role_of(name, scope.config.roles) == role)
    return models.get(role) or next(named, None)


def _models_of(role: str, scope: Scope) -> list[str | None]:
    """What was seen outranks what is configured. An orchestrator may start its agents with no parent,
    so for those the latest other one without a parent stands in for the run."""
    session = scope.session
    everyone = {one.id: one for one in (session, *session.peers())}
    run_id = _root(session, everyone)
    family = [one for one in everyone.values() if _root(one, everyone) == run_id]
    if seen := [model for one in family if is_known(model := _model_as(role, one))]:
        return seen
    recent = time.time() - LIVE_SECONDS
    loners = (
        one for one in everyone.values() if one.role == role and not one.parent_id and one.seen > recent
    )
    latest = None if session.parent_id else next((one.model for one in loners if is_known(one.model)), None)
    return [latest or _configured(role, scope)]


def _model_as(role: str, session: Session) -> str | None:
    return session.model if session.role == role else session.state.find(_MODEL.of(role))


def _root(session: Session, everyone: dict[str, Session]) -> str:
    name = session.id
    for _ in range(_MAX_ANCESTORS):
        name = (everyone[name].parent_id if name in everyone else None) or name
    return name


def _notice(clash: _Clash, scope: Scope) -> list[str]:
    session = scope.session
    teller = session.find(session.parent_id) or session
    if not teller.state.claim(_NOTICED.of(f"{clash.author}:{clash.checker}")):
        return []
    return [
        f"{RULE}: the {clash.author} and the {clash.checker} both use {clash.model}; give one another model"
    ]
