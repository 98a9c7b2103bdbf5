"""`swarmhooks release`: lets a task be claimed again."""

from dataclasses import asdict
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project, show
from swarmhooks.core.team import claiming
from swarmhooks.core.team.board import Board
from swarmhooks.features.team.claims_list import require_plan, require_task
from swarmhooks.text.display import one_line


def command(
    task: Annotated[str, typer.Argument(help="Its id.")], root: RootOption = None, as_json: JsonOption = False
) -> None:
    """Free a held task, or reopen a finished one whose branch was abandoned."""
    project = require_project(root)
    plan = require_plan(project)
    wanted = require_task(plan, task)
    released = claiming.release(project, plan, wanted)
    board = Board(project, plan)
    view = board.view(board.plan.find(wanted.key) or wanted)
    if as_json:
        print_json({"released": released, "task": asdict(view)})
    else:
        show(one_line(f"Released {view.name}" if released else f"Nobody holds or has finished {view.name}"))
