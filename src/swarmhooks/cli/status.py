"""`swarmhooks status`: the plan, the agents, the budget and what is open, on one screen."""

import os
from typing import Any

from swarmhooks.cli.plan import position_json
from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project
from swarmhooks.core.envelope import timestamp
from swarmhooks.core.session import Session
from swarmhooks.report.overview import Overview

_PIPE_COLUMNS = 400


def command(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Show the work in hand, plan progress, live agents, budget use, open warnings and dark matter."""
    overview = Overview(require_project(root), os.environ)
    if as_json:
        print_json(_as_json(overview))
        return
    from rich.console import Console

    from swarmhooks.report.screen import screen

    console = Console(highlight=False)
    # A file or a pipe has no edge, and whoever reads it wants whole lines.
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = _PIPE_COLUMNS
    with console.capture() as captured:
        console.print(screen(overview))
    text = "\n".join(line.rstrip() for line in captured.get().splitlines())
    print(text.encode(console.encoding, "replace").decode(console.encoding))


def _as_json(overview: Overview) -> dict[str, Any]:
    spending = overview.activity.spending
    return {
        "plan": position_json(overview.plan)
        | {"blocked": len(overview.plan.blocked) if overview.plan else 0},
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
    recorded = overview.activity.agents.get(session.id)
    return {
        "session_id": session.id,
        "role": session.role,
        "host": session.source,
        "model": session.model,
        "parent_id": session.parent_id,
        "task": overview.task_of(session) or None,
        "tool_calls": session.tool_calls,
        "tokens": recorded.tokens if recorded else 0,
        "seen": timestamp(session.seen),
    }
