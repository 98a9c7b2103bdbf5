"""`swarmhooks run`: tries declared hooks on one payload."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, require_config, show
from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.errors import SwarmError
from swarmhooks.events import STRICTNESS, Event, Kind, Outcome, Responders
from swarmhooks.features.declared.chain import Chain
from swarmhooks.features.declared.dialects import as_json, call_in, from_any_dialect
from swarmhooks.features.declared.loading import Declared
from swarmhooks.features.declared.model import HARNESS_EVENTS, Payload, event_named
from swarmhooks.features.declared.raising import aliases_of
from swarmhooks.features.declared.setting import Setting
from swarmhooks.features.declared.settings import DECLARED
from swarmhooks.features.guard import hook as guard
from swarmhooks.hosts import payload as reading
from swarmhooks.locate import is_project
from swarmhooks.system.files import FileCache
from swarmhooks.text.display import one_line


def command(
    event: Annotated[str, typer.Argument(help="Such as before_tool_dispatch or PreToolUse.")],
    hooks: Annotated[
        Path, typer.Option("--hooks", metavar="PATH", help="A hook file, a plugin or a folder of them.")
    ],
    root: RootOption = None,
    as_json_value: JsonOption = False,
) -> None:
    """Run declared hooks on the JSON payload from stdin. Naming them stands in for `trust`."""
    if (name := event_named(event)) is None:
        raise SwarmError(f"unknown event {event!r}; use {', '.join(HARNESS_EVENTS)} or a hooks.json event")
    project = any_project(root)
    setting = Setting(project, require_config(project)[DECLARED], os.environ, Responders())
    declared = Declared(Path(os.path.abspath(hooks)), FileCache(), os.environ)
    if not declared.hooks:
        raise SwarmError("; ".join(declared.problems) or f"{hooks} declares no hooks")
    given = reading.parse(sys.stdin.buffer.read(reading.MAX_PAYLOAD_BYTES + 1))
    chain, before = Chain(declared.hooks, [name], setting), from_any_dialect(given)
    after = chain.run(name, before, aliases_of(call_in(before, str(project.worktree))))
    changes = {key: value for key, value in after.items() if key not in before or value is not before[key]}
    outcome = Outcome(chain.decision, chain.reason or chain.decided_by)
    if "tool_input" in changes:
        outcome = max(outcome, _guarded(after, project), key=lambda one: STRICTNESS[one.decision])
    problems = [*declared.problems, *chain.problems]
    _tell(project, problems, chain.notices)
    context = "\n".join(text for _, text in chain.context)
    if as_json_value:
        verdict = {"decision": outcome.decision, "reason": outcome.reason, "context": context}
        print_json({**verdict, "payload": given | changes, "ran": chain.ran, "problems": problems})
        return
    lines = {"ran": ", ".join(chain.ran) or "no hook matched", "decision": outcome.decision}
    lines |= {"reason": outcome.reason, "context": context, **{key: as_json(changes[key]) for key in changes}}
    show("\n".join(f"{label}: {text}" for label, text in lines.items() if text))


def _guarded(payload: Payload, project: Project) -> Outcome:
    cwd = os.path.join(project.worktree, reading.text(payload, "cwd"))
    call = call_in(payload, str(project.worktree))
    event = Event(Kind.BEFORE_TOOL, "run", cwd=cwd, env=os.environ, tool=call)
    scope = Scope(event, project, project.config(os.environ), preview=True)
    return (guard.run(event, scope) if scope.enabled("guard") else None) or Outcome()


def _tell(project: Project, problems: list[str], notices: list[str]) -> None:
    for line in (*problems, *notices):
        show(f"swarmhooks: {one_line(line)}", error=True)
    for problem in problems if is_project(project.root) else ():
        project.log_error(problem)
