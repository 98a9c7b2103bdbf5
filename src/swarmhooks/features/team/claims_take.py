"""`swarmhooks claim`: takes a task, so that no other agent is given it."""

import os
from dataclasses import asdict
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_config, require_project, show
from swarmhooks.core.team import claiming
from swarmhooks.core.team.board import Board
from swarmhooks.core.team.presence import COMMAND_LINE, machine
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.team.store import Agent
from swarmhooks.features.team.claims_list import require_plan, require_task
from swarmhooks.system.git_head import branch_of
from swarmhooks.text.display import one_line


def command(
    task: Annotated[str | None, typer.Argument(help="Its id. Default: the next ready one.")] = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Who holds it, such as a session's id. Default: a new name."),
    ] = None,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> int:
    """Claim a task, or renew a claim. Exits with 1 if none can be had."""
    project = require_project(root)
    plan, lease = require_plan(project), require_config(project)[TEAM].lease_seconds
    wanted = None if task is None else require_task(plan, task)
    name = agent or f"{COMMAND_LINE}-{os.urandom(4).hex()}"
    new = Agent(
        name, "coder", os.fspath(project.worktree), machine(), branch_of(project.worktree), COMMAND_LINE
    )
    holder = (
        (project.team.agent(name) or new)
        ._replace(worktree=new.worktree, machine=new.machine, branch=new.branch, ended=False)
        .stored()
    )
    granted = claiming.claim(project, plan, holder, lease, wanted)
    if granted:
        project.team.report(holder, lease)
        why = ""
    elif wanted:
        view = Board(project, plan).view(wanted)
        why = f"{task} is {view.state}" + (f" ({view.why})" if view.why else "")
    else:
        why = "nothing is ready; `swarmhooks tasks` says why"
    if as_json:
        print_json({"task": granted and asdict(granted), "why": why})
    else:
        show(one_line(f"Claimed as {holder.id}: {granted.name}" if granted else f"Not claimed: {why}"))
    return 0 if granted else 1
