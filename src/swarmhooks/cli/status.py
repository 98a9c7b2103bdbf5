"""`swarmhooks status`: the plan, the agents, the budget and what is open, on one screen."""

import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any

import typer

from swarmhooks.cli.plan import position_json
from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project
from swarmhooks.core.envelope import timestamp
from swarmhooks.core.project import Project
from swarmhooks.core.session import Session
from swarmhooks.report.overview import Overview
from swarmhooks.report.team import agent_json

_PIPE_COLUMNS = 400
_WATCH_SECONDS = 1.0
_IDLE_SHARE = 3


def command(
    root: RootOption = None,
    as_json: JsonOption = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep it up to date, until Ctrl-C.")] = False,
) -> None:
    """Show the work in hand, the team's agents and tasks, budget use, open warnings and dark matter."""
    project = require_project(root)
    if not watch:
        overview = Overview(project, os.environ)
        print_json(_as_json(overview)) if as_json else print(_as_text(overview))
        return
    with suppress(KeyboardInterrupt):
        _watch(project, as_json)


def _watch(project: Project, as_json: bool) -> None:
    """A terminal is redrawn. A pipe gets each changed board, and with --json one line for each."""
    shown = None
    while True:
        began = time.monotonic()
        project.database.refresh()
        overview = Overview(project, os.environ)
        text = json.dumps(_as_json(overview)) if as_json else _as_text(overview) + "\n"
        if text != shown:
            if sys.stdout.isatty() and not as_json:
                from rich.console import Console

                Console().clear()
            print(shown := text, flush=True)
        # A long log is slow to read, and watching must not take a core from the agents.
        time.sleep(max(_WATCH_SECONDS, _IDLE_SHARE * (time.monotonic() - began)))


def _as_text(overview: Overview) -> str:
    from rich.console import Console

    from swarmhooks.report.screen import screen

    console = Console(highlight=False)
    # A file or a pipe has no edge, and whoever reads it wants whole lines.
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = _PIPE_COLUMNS
    with console.capture() as captured:
        console.print(screen(overview))
    text = "\n".join(line.rstrip() for line in captured.get().splitlines())
    return text.encode(console.encoding, "replace").decode(console.encoding)


def _as_json(overview: Overview) -> dict[str, Any]:
    spending = overview.totals.spending
    return {
        "plan": position_json(overview.plan)
        | {"blocked": len(overview.plan.blocked) if overview.plan else 0}
        | {"done": overview.done, "done_here": overview.plan.done if overview.plan else 0},
        "team": list(map(agent_json, overview.agents)),
        "tasks": list(map(asdict, overview.tasks)),
        "work": [one.to_json() for one in overview.work],
        "task_checks": [
            {"id": task.id, "text": task.text, **found._asdict()}
            for task in (overview.plan.tasks if overview.plan else ())
            if (found := overview.task_checks.get(task.key))
        ],
        "agents": [_agent(overview, session) for session in overview.live.values()],
        "budget": {
            "limit": overview.config.context.max_injection_tokens,
            "largest": spending.largest,
            "sent": spending.sent,
            "repeated": spending.repeated,
            "dropped": spending.dropped.total(),
            "by_kind": dict(spending.by_kind.most_common()),
        },
        "approvals": [{"id": one.id, "rule": one.rule, "call": one.call} for one in overview.waiting],
        "warnings": [one._asdict() | {"at": timestamp(one.at)} for one in overview.warnings],
        "dark_matter": [{"text": item.text, "line": item.line} for item in overview.dark_matter],
        "problems": overview.problems,
    }


def _agent(overview: Overview, session: Session) -> dict[str, Any]:
    known = next((agent_json(one) for one in overview.agents if one.id == session.id), {})
    return {name: known.get(name) for name in ("worktree", "branch", "checks")} | {
        "session_id": session.id,
        "role": session.role,
        "host": session.source,
        "model": session.model,
        "parent_id": session.parent_id,
        "task": overview.task_of(session) or None,
        "tool_calls": session.tool_calls,
        "tokens": overview.totals.tokens[session.id],
        "seen": timestamp(session.seen),
    }
