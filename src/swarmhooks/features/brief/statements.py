"""The position in the plan as candidates, each with its shorter forms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from swarmhooks.core.delivery.window import POSITION
from swarmhooks.core.scope import Scope
from swarmhooks.core.work.position import Position, is_unfinished
from swarmhooks.events import Candidate

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

_MAX_LISTED = 12
_MAX_OUTLINE = 60
# A longer task that is not the current one is named by id and line: the agent can look it up.
_MAX_ASIDE_CHARS = 200


def whole_position(scope: Scope, position: Position) -> list[Candidate]:
    plan, task = position.plan, position.task
    if not plan.tasks:
        return [_outline(scope, position)]
    if position.own not in ("", "held"):
        return [_own(scope, position)]
    header = _forms(
        scope, "position.header", 3, **_progress(scope, plan), title=plan.title, phase=task and task.phase
    )
    candidates = [Candidate("phase", header[0], header[1:], priority=99, key="")]
    if task and plan.done:
        candidates.append(_done(scope, position))
    current = _current(scope, position)
    candidates.append(Candidate(POSITION, current[0], current[1:], 100, key="", version=position.version))
    candidates += [listing(scope, "next", position.upcoming, 76)] if position.upcoming else []
    candidates += [listing(scope, "blocked", plan.blocked, 75)] if plan.blocked and not position.own else []
    return candidates


def changed_position(scope: Scope, position: Position) -> Candidate:
    """One item, so that a budget never lets half a position through."""
    plan, task = position.plan, position.task
    if not plan.tasks:
        return _outline(scope, position)
    if position.own:
        return _own(scope, position)
    known_blocked = scope.session.told("blocked").get("", "")
    blocked_now = _blocked_version(plan.blocked)
    progress = scope.say(
        "position.progress",
        **_progress(scope, plan),
        phase=task and task.phase,
        ticked=_views(scope.ticked[-_MAX_LISTED:]),
    )
    after = [listing(scope, "next", position.upcoming[:1], 0).text] if position.upcoming else []
    if blocked_now != known_blocked:
        after.append(listing(scope, "blocked", plan.blocked, 0).text)
    current = _current(scope, position)
    count = _forms(scope, "position.header", 3, **_progress(scope, plan), title="", phase=None)[-1]
    forms = ["\n".join([progress, form, *after]) for form in current] + [f"{count}\n{current[-1]}"]

    def note_blocked() -> None:
        scope.session.mark_told(Candidate("blocked", "", key="", version=blocked_now))

    return Candidate(
        POSITION, forms[0], tuple(forms[1:]), 100, key="", version=position.version, on_sent=note_blocked
    )


def reminder(scope: Scope, task: Task) -> Candidate:
    return Candidate("reminder", scope.say("position.reminder", task=_view(task)), priority=70, key="")


def listing(
    scope: Scope, kind: str, tasks: Sequence[Task], priority: float, limit: int = _MAX_LISTED
) -> Candidate:
    """Tasks in full, by name only, and as a count."""
    forms = _forms(scope, f"position.{kind}", 3, tasks=_views(tasks[:limit]), count=len(tasks))
    version = _blocked_version(tasks) if kind == "blocked" else ""
    return Candidate(kind, forms[0], forms[1:], priority, key="", version=version)


def _own(scope: Scope, position: Position) -> Candidate:
    forms = _task(scope, position)
    return Candidate(POSITION, forms[0], forms[1:], 100, key="", version=position.version)


def _current(scope: Scope, position: Position) -> tuple[str, ...]:
    forms = _task(scope, position)
    if not position.passed:
        return forms
    passed = [_view(task) | {"by": one.by._asdict(), "done": one.done} for task, one in position.passed]
    others = scope.say("claims.passed", tasks=passed)
    return (*(f"{form}\n{others}" for form in forms), forms[-1])


def _task(scope: Scope, position: Position) -> tuple[str, ...]:
    plan, task = position.plan, position.task
    if position.former:
        return (scope.say(f"claims.own_{position.own}", task=_view(position.former)),)
    if task is None and position.passed:
        return (scope.say("claims.nothing_free"),)
    if task is None:
        left = sum(map(is_unfinished, plan.tasks))
        if plan.order:
            return (scope.say("position.waiting"),)
        return (scope.say("position.nothing_open", left=left, blocked=len(plan.blocked)),)
    view = _view(task) | {"text": task.text, "details": task.details, "files": task.files}
    forms = _forms(scope, "position.current", 2, task=view | {"acceptance": task.acceptance})
    if position.own in ("checks", "reopened"):
        return tuple(f"{form}\n{scope.say(f'claims.own_{position.own}', task=view)}" for form in forms)
    return forms


def _done(scope: Scope, position: Position) -> Candidate:
    phases, tasks = position.finished_phases[-_MAX_LISTED:], _views(position.recently_done)
    forms = _forms(scope, "position.done", 2, phases=phases, tasks=tasks, count=position.plan.done)
    return Candidate("done", forms[0], forms[1:], priority=72, key="")


def _outline(scope: Scope, position: Position) -> Candidate:
    plan = position.plan
    lengths = dict.fromkeys(min(len(plan.outline), limit) for limit in (_MAX_OUTLINE, _MAX_LISTED, 4, 0))
    forms = [
        scope.say(
            "position.undecided" if plan.rivals else "position.outline",
            path=scope.project.shown(plan.path),
            title=plan.title,
            lines=plan.outline[:n],
            count=len(plan.outline),
        )
        for n in lengths
    ]
    return Candidate(POSITION, forms[0], tuple(forms[1:]), 100, key="", version=position.version)


def _forms(scope: Scope, name: str, count: int, /, **values: Any) -> tuple[str, ...]:
    steps = ("full", "short", "count")[:count]
    return tuple(dict.fromkeys(scope.say(name, form=form, **values) for form in steps))


def _progress(scope: Scope, plan: Plan) -> dict[str, Any]:
    return {"path": scope.project.shown(plan.path), "done": plan.done, "total": plan.total}


def _views(tasks: Sequence[Task]) -> list[dict[str, Any]]:
    return [_view(task) for task in tasks]


def _view(task: Task) -> dict[str, Any]:
    """Plain data for a template."""
    text = task.text if len(task.text) <= _MAX_ASIDE_CHARS else ""
    return {"id": task.id or "", "text": text, "line": task.line, "reason": task.blocked_reason or ""}


def _blocked_version(tasks: Sequence[Task]) -> str:
    return " ".join(f"{task.key}:{task.blocked_reason or ''}" for task in tasks[:_MAX_LISTED])
