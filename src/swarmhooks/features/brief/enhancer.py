"""States the position in the plan: whole in a brief, and in a few lines whenever it changes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, WINDOW, Key
from swarmhooks.core.work.own_plan import own_plan
from swarmhooks.core.work.position import NO_PLAN
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.brief import statements

if TYPE_CHECKING:
    from swarmhooks.calls.effects import Effects

REMINDER_AFTER_CALLS = 25

_FIRST_POSITION = Key("first_position", str, WINDOW, __name__)
_TOUCHED_PLAN = Key("touched_plan", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.position_elsewhere:
        return None
    if scope.plan and scope.plan.problem and scope.leads:
        scope.report(scope.plan.problem)
    if scope.briefing:
        return Outcome(candidates=_brief(scope))
    if not window.carries_updates(event):
        return None
    news = _update(event, scope) or _reminder(event, scope)
    return Outcome(candidates=[news, *_new_upkeep(scope)]) if news else None


def _brief(scope: Scope) -> list[Candidate]:
    candidates = statements.whole_position(scope, scope.position) if scope.position else []
    if given := scope.session.assignment.get("text"):
        candidates.append(Candidate("assignment", scope.say("position.given", text=given), priority=90))
    if scope.plan and not scope.leads and (scope.plan.is_unfinished or scope.plan.rivals):
        text = scope.say(
            "position.aside", path=scope.project.shown(scope.plan.path), count=len(scope.plan.rivals)
        )
        candidates.append(Candidate("plan", text, priority=60, key=""))
    return [*candidates, _upkeep(scope)] if scope.enabled("upkeep") else candidates


def _upkeep(scope: Scope) -> Candidate:
    """Without a plan task it is one line, on where lessons go."""
    plan = scope.plan if scope.task else None
    path = scope.project.shown(plan.path) if plan else None
    way = {"tool": plan.tool, "ledger": plan.ledger} if plan else {}
    full, short = (
        scope.say("position.upkeep", plan=path, notes=scope.notes_path, short=short, **way)
        for short in (False, True)
    )
    return Candidate("upkeep", full, (short,), priority=68, key="", version=path or "")


def _new_upkeep(scope: Scope) -> list[Candidate]:
    """How to tick a task, for a session that took up its plan after the brief."""
    told = scope.session.told("upkeep").get("")
    if told is None or scope.task is None or scope.plan is None:
        return []
    return [] if told == scope.project.shown(scope.plan.path) else [_upkeep(scope)]


def _update(event: Event, scope: Scope) -> Candidate | None:
    session = scope.session
    version = scope.position_version
    told = session.told(window.POSITION).get("")
    if version is None or version == told:
        return None
    if told is None and not session.state.find(window.STATED):
        # Nothing was said yet, and a brief is on its way. Only a change since we first looked is news.
        first_seen = session.state.update(_FIRST_POSITION, lambda seen: seen or version)
        if version == NO_PLAN or (not window.is_briefed(scope) and first_seen == version):
            return None
    if scope.position is None:
        own = own_plan(session, scope.config)
        text = scope.say("position.set_aside" if own and own.hold == "aside" else "position.gone")
        return Candidate(window.POSITION, text, priority=100, key="", version=version)
    return statements.changed_position(scope, scope.position)


def _reminder(event: Event, scope: Scope) -> Candidate | None:
    """One line after a long silence, for a session that works on the plan."""
    if event.kind is not Kind.AFTER_TOOL or event.tool is None or scope.plan is None or scope.task is None:
        return None
    session = scope.session
    if _touches(scope.effects(event), scope.plan.path, scope):
        session.state[_TOUCHED_PLAN] = True
    stated = session.state.find(window.STATED)
    calls = session.tool_calls
    if (
        calls - (stated.at_call if stated else 0) < REMINDER_AFTER_CALLS
        or event.channel.brief_in == "request_end"
    ):
        return None
    if not (scope.enabled("reminder") and (session.state.find(_TOUCHED_PLAN) or session.assignment)):
        return None
    reminder = statements.reminder(scope, scope.task)
    return replace(reminder, version=str(calls), on_sent=lambda: window.note_position_stated(event, scope))


def _touches(effects: Effects, plan_path: str, scope: Scope) -> bool:
    name, paths = plan_path.rpartition("/")[2], (*effects.reads, *effects.writes)
    return plan_path in (effects.call.command or "") or any(
        path.endswith(name) and scope.project.relative(path) == plan_path for path in paths
    )
