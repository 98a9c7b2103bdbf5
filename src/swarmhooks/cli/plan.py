"""`swarmhooks plan`: where the work stands."""

from typing import Any

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, require_config, show
from swarmhooks.locate import is_project
from swarmhooks.plan import Plan, Status, discover_plan, load_plan

_HOW_TO_START = """No plan at {path}.
Start one there, with a line such as "- [ ] Write the parser" for each task, or point to
the one you have with `swarmhooks init --plan PATH`. The guard, edit warnings and lessons work without one."""


def command(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Show the position in the plan."""
    project = any_project(root)
    settings = require_config(project).plan
    plan = load_plan(project, settings.path)
    if not plan and not is_project(project.root) and (found := discover_plan(project.root)):
        plan = load_plan(project, found)
    if plan and plan.problem:
        show(f"swarmhooks: {plan.problem}", error=True)
    if as_json:
        print_json(position_json(plan))
    elif plan:
        show("\n".join(_describe(plan, settings.lookahead_tasks)))
    else:
        show(_HOW_TO_START.format(path=settings.path))


def position_json(plan: Plan | None) -> dict[str, Any]:
    task = plan.current if plan else None
    return {
        "path": plan.path if plan else None,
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
        lines += ["", *filter(None, [task.phase]), f"Current: {task.name} (line {task.line})"]
        lines += [f"           {detail}" for detail in task.details]
        lines += [f"Next:    {later.name}" for later in plan.upcoming(task, lookahead)]
    else:
        lines.append(_why_nothing_is_current(plan))
    return lines + [
        f"Blocked: {task.name} ({task.blocked_reason or 'no reason given'})" for task in plan.blocked
    ]


def _why_nothing_is_current(plan: Plan) -> str:
    if plan.blocked:
        return "Every required task that is left is blocked."
    if any(task.status is Status.PENDING for task in plan.tasks):
        return "Only optional tasks are left."
    return "The plan is finished."
