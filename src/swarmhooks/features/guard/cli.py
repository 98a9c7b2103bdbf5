"""swarmhooks guard: what the guard makes of shell commands."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, show
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event, Kind, Outcome, ToolCall
from swarmhooks.features.guard import hook as guard
from swarmhooks.text.display import one_line


class Shell(StrEnum):
    bash = "bash"
    powershell = "powershell"


def command(
    commands: Annotated[list[str], typer.Argument(metavar="COMMAND...", help="Each in quotes.")],
    shell: Annotated[Shell, typer.Option(help="The shell that would run them.")] = Shell.bash,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Explain the guard's decision on shell commands, without running them."""
    project = any_project(root)
    settings = project.settings(os.environ)
    cwd = Path.cwd() if Path.cwd().is_relative_to(project.worktree) else project.worktree
    outcomes = []
    for text in commands:
        call = ToolCall(shell.value, {"command": text}, cwd=str(cwd), command=text, shell=shell.value)
        event = Event(Kind.BEFORE_TOOL, "guard", env=os.environ, cwd=str(cwd), tool=call)
        scope = Scope(event, project, settings.config, preview=True)
        outcomes.append((text, (scope.enabled("guard") and guard.run(event, scope)) or Outcome()))
    for problem in (*settings.problems, *settings.notices):
        show(f"swarmhooks: {one_line(problem)}", error=True)
    if as_json:
        print_json(
            [
                {"command": text, "decision": o.decision, "rule": o.rule, "reason": o.reason}
                for text, o in outcomes
            ]
        )
        return
    for text, outcome in outcomes:
        show(f"{outcome.decision:<5} {one_line(text)}")
        if outcome.reason:
            show(f"      {outcome.reason}")
