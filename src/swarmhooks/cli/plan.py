"""`swarmhooks plan`: where the work stands."""

from typing import Annotated, Any

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, require_config, show
from swarmhooks.core.team.ticks import with_recorded
from swarmhooks.plan import Candidate, Choice, Plan, Status, Why, choose_plan, list_plans

_HOW_TO_START = """No plan at {path}.
Start one there, with a line such as "- [ ] Write the parser" for each task, or point to
the one you have with `swarmhooks init --plan PATH`. The guard, edit warnings and lessons work without one."""
_UNDECIDED = """Several plans are unfinished and nothing shows which one is meant, so no task is current.
Name one with `swarmhooks init --plan PATH` or SWARMHOOKS_PLAN."""
_REASONS = {
    Why.NAMED: "plan.path names it",
    Why.ONLY: "it is the only plan found",
    Why.VARIABLE: "{source} names it",
    Why.POINTER: "{source} points to it",
    Why.BRANCH: "the branch {source} names it",
    Why.DATE: "it is the newest, by its date or number",
    Why.HISTORY: "it was worked on last, according to git",
    Why.BEGUN: "it is the only plan that is begun and unfinished",
    Why.UNFINISHED: "it is the only plan with work left",
    Why.FILE_TIME: "it is the unfinished plan that was saved last",
    Why.FINISHED: "it is the newest of the finished plans, and no later one has work left",
    Why.USUAL: "it is in the likeliest of the usual places",
}

AllOption = Annotated[bool, typer.Option("--all", help="List the other plans too.")]


def command(root: RootOption = None, as_json: JsonOption = False, every: AllOption = False) -> None:
    """Show the position in the plan."""
    project = any_project(root)
    settings = require_config(project).plan
    choice = choose_plan(project, settings.path)
    plan = with_recorded(project, choice.plan) if choice else None
    if plan and plan.problem:
        show(f"swarmhooks: {plan.problem}", error=True)
    found = list_plans(project, settings.path) if every or (plan and plan.rivals) else []
    if as_json:
        listed = {"why": choice and choice.why, "plans": [_listed(one) for one in found]}
        print_json(position_json(plan) | (listed if every else {}))
        return
    if not (choice and plan):
        lines = [_HOW_TO_START.format(path=settings.path)]
    elif choice.plan.rivals:
        lines = [_UNDECIDED, *(_summary(one) for one in found if one.path in choice.plan.rivals)]
    else:
        heading, *position = _describe(plan, settings.lookahead_tasks)
        lines = [heading, _reason(choice), *position]
    shown = (plan.path, *plan.rivals) if plan else ()
    if every and (others := [_summary(one) for one in found if one.path not in shown]):
        lines += ["", "Other plans:", *others]
    show("\n".join(lines))


def _reason(choice: Choice) -> str:
    return f"Chosen because {_REASONS[choice.why].format(source=choice.source)}."


def _listed(plan: Candidate) -> dict[str, Any]:
    return {name: getattr(plan, name) for name in ("path", "tool", "total", "done", "unfinished", "problem")}


def _summary(plan: Candidate) -> str:
    progress = f"{plan.done} of {plan.total} tasks done" if plan.total else "no tasks"
    facts = [plan.tool, plan.problem or progress, "finished" if plan.is_finished else ""]
    return f"  {plan.path} ({', '.join(filter(None, facts))})"


def position_json(plan: Plan | None) -> dict[str, Any]:
    task = plan.current if plan else None
    return {
        "path": plan.path if plan and not plan.rivals else None,
        "total": plan.total if plan else 0,
        "done": plan.done if plan else 0,
        "current": task and {"id": task.id, "text": task.text, "line": task.line},
    }


def _describe(plan: Plan, lookahead: int) -> list[str]:
    lines = [f"{plan.title} ({plan.path})" if plan.title else plan.path]
    if not plan.tasks:
        return [
            *lines,
            "No tasks." + " Outline:" * bool(plan.outline),
            *(f"  {title}" for title in plan.outline),
        ]
    lines.append(f"{plan.done} of {plan.total} tasks done")
    if task := plan.current:
        place = f"{task.path}, " if task.path else ""
        lines += ["", *filter(None, [task.phase]), f"Current: {task.name} ({place}line {task.line})"]
        lines += [f"           {detail}" for detail in task.details]
        lines += [f"Next:    {later.name}" for later in plan.upcoming(task, lookahead)]
    else:
        lines.append(_why_nothing_is_current(plan))
    return lines + [
        f"Blocked: {task.name} ({task.blocked_reason or 'no reason given'})" for task in plan.blocked
    ]


def _why_nothing_is_current(plan: Plan) -> str:
    if plan.order:
        return "Each open task waits on an unfinished one."
    if plan.blocked:
        return "Every required task that is left is blocked."
    if any(task.status is Status.PENDING for task in plan.tasks):
        return "Only optional tasks are left."
    return "The plan is finished."
