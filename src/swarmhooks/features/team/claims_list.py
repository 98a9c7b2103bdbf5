"""`swarmhooks tasks`: where each task stands for the team."""

from dataclasses import asdict

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_config, require_project, show
from swarmhooks.core.project import Project
from swarmhooks.core.team.board import Board
from swarmhooks.errors import SwarmError
from swarmhooks.plan import Plan, Task, load_plan
from swarmhooks.text.display import one_line


def command(root: RootOption = None, as_json: JsonOption = False) -> None:
    """List the plan's tasks: which are ready, held, waiting or done, and why."""
    project = require_project(root)
    plan = load_plan(project, require_config(project).plan.path)
    tasks = Board(project, plan).tasks() if plan else []
    if problem := project.team.problem or project.team.outage:
        raise SwarmError(problem)
    if as_json:
        print_json({"tasks": list(map(asdict, tasks))})
        return
    for task in tasks:
        show(f"{task.state:<8} " + one_line(task.name + (f" ({task.why})" if task.why else "")))
    if not tasks:
        show("No plan with tasks was found.")


def require_plan(project: Project) -> Plan:
    plan = load_plan(project, require_config(project).plan.path)
    if plan is None or not plan.tasks:
        raise SwarmError("no plan with tasks was found; `swarmhooks plan` says why")
    return plan


def require_task(plan: Plan, name: str) -> Task:
    if (task := plan.find(name)) is None:
        raise SwarmError(f"task {name} is not in {plan.path}; `swarmhooks tasks` lists them")
    return task
