"""One ordered list, one loop, and the only catch-all."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from swarmhooks.core.custom import installed_steps
from swarmhooks.core.delivery import notices
from swarmhooks.core.feature import Hook, Phase, Step, resolve, steps
from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.core.settings.schema import Config
from swarmhooks.errors import SwarmError
from swarmhooks.events import STRICTNESS, Candidate, Event, Kind, Outcome
from swarmhooks.switches import is_yes

Defer = Callable[[Callable[[], None]], None]


def is_off(env: Mapping[str, str]) -> bool:
    return is_yes(env.get("SWARMHOOKS_OFF"))


def run(event: Event, project: Project, *, extra: Sequence[Step] = (), defer: Defer | None = None) -> Outcome:
    """`extra` are the user's own hooks. `defer` takes work to do after the reply; else it is done here."""
    if is_off(event.env):
        return Outcome()
    project.database.refresh()
    settings = project.settings(event.env)
    scope = Scope(event, project, settings.config)
    scope.settings = settings
    scope.replies_first = defer is not None
    scope.problems += (*settings.problems, *settings.notices)
    _run_steps(event, scope, _steps_for(event.kind, *_installed(scope), *extra))
    if scope.deferred:
        finish = partial(_finish, event, scope)
        defer(finish) if defer else finish()
    return scope.outcome


def preview(event: Event, project: Project, config: Config) -> Scope:
    """What the event would tell a model, with nothing consumed or recorded."""
    scope = Scope(event, project, config, preview=True)
    _run_steps(event, scope, [step for step in _steps_for(event.kind, *_installed(scope)) if step.previewed])
    return scope


class contained:
    """Whatever goes wrong inside is reported, and the agent carries on."""

    __slots__ = ("_name", "_report")

    def __init__(self, name: str, report: Callable[[str], None]) -> None:
        self._name = name
        self._report = report

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, Exception):
            return False
        if isinstance(error, SwarmError):
            self._report(str(error))
        else:
            import traceback

            details = "".join(traceback.format_exception(error))
            self._report(f"{self._name} failed: {type(error).__name__}: {error}\n{details}")
        return True


def _installed(scope: Scope) -> Sequence[Step]:
    with contained("finding installed hooks", scope.report):
        return installed_steps()
    return ()


def _steps_for(kind: Kind, *users: Step) -> tuple[Step, ...]:
    opening, closing = _built_in(kind)
    return (*opening, *users, *closing)


@cache
def _built_in(kind: Kind) -> tuple[list[Step], list[Step]]:
    """Those before users' hooks, and those after."""
    wanted = [step for step in steps() if kind in step.kinds]
    return [one for one in wanted if one.phase < Phase.EXTEND], [
        one for one in wanted if one.phase >= Phase.EXTEND
    ]


def _run_steps(event: Event, scope: Scope, chosen: Sequence[Step]) -> None:
    for step in chosen:
        if not (step.required or scope.enabled(step.name)):
            continue
        with contained(f"hook {step.name}", partial(_failed, step, event, scope)):
            if (outcome := _ask(step, event, scope)) is not None:
                scope.outcome = _merge(scope.outcome, outcome, step.name)
                event = _rewritten(event, outcome)


def _ask(step: Step, event: Event, scope: Scope) -> Outcome | None:
    hook: Hook = step.hook if callable(step.hook) else resolve(step.hook)
    so_far = scope.outcome
    try:
        return hook(event, scope)
    finally:
        # A hook speaks through what it returns, so that it cannot undo another's deny.
        if not step.required:
            scope.outcome = so_far


def _failed(step: Step, event: Event, scope: Scope, problem: str) -> None:
    scope.report(problem)
    if not (step.guarding and event.kind is Kind.BEFORE_TOOL):
        return
    # Where the host cannot ask, an ask that consent failed to convert would let the call run.
    unasked = step.required and scope.outcome.decision == "ask" and not event.channel.can_ask
    if unasked or scope.config.fails_closed:
        reason = "guard-error"
        with contained("the reason for a deny", scope.report):
            reason = scope.say("delivery.guard_error")
        scope.outcome = _merge(scope.outcome, Outcome("deny", reason, "guard-error"), step.name)


def _merge(so_far: Outcome, new: Outcome, name: str) -> Outcome:
    """The strictest decision wins, and among equals the first."""
    if not isinstance(new, Outcome) or new.decision not in STRICTNESS:
        raise SwarmError(f'hook {name} must return None or an Outcome that decides "none", "ask" or "deny"')
    if not all(isinstance(one, Candidate) and isinstance(one.text, str) for one in new.candidates):
        raise SwarmError(f"hook {name} must offer its text as Candidate objects")
    decider = new if STRICTNESS[new.decision] > STRICTNESS[so_far.decision] else so_far
    own_text = [Candidate(name, new.context)] if new.context else []
    return Outcome(
        decider.decision,
        str(decider.reason or (name if decider is new else "")),
        decider.rule or (name if decider is new else None),
        (*so_far.candidates, *new.candidates, *own_text),
        (*so_far.notices, *new.notices),
        {**so_far.rewrite, **new.rewrite},
        so_far.context,
    )


def _rewritten(event: Event, outcome: Outcome) -> Event:
    """Later hooks, the guard among them, see the call as it will run."""
    if event.kind is not Kind.BEFORE_TOOL or event.tool is None or "tool_input" not in outcome.rewrite:
        return event
    from swarmhooks.calls.tool_uses import describe

    call = event.tool
    arguments = outcome.rewrite["tool_input"]
    return replace(event, tool=describe(call.name, arguments, event.cwd, call.id, event.tool_uses))


def _finish(event: Event, scope: Scope) -> None:
    scope.project.teams.use(event.env, scope.config)  # This may be another thread.
    known, decided = len(scope.problems), scope.outcome
    for work in scope.deferred:
        with contained("deferred work", scope.report):
            work()
    scope.outcome = decided
    if len(scope.problems) > known:
        with contained("reporting deferred work", scope.project.log_error):
            notices.report_late(event, scope)
