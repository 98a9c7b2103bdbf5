"""Where an earlier session's work stopped."""

from __future__ import annotations

from collections.abc import Sequence

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.work import doings

HANDOFF_PATH = ".swarm/handoff.md"
SNAPSHOT = ("<!-- as of writing: every brief states this afresh -->", "<!-- end -->")
"""Around the part of a generated handoff that would go stale."""
MAX_FILES = 10
_REQUEST_CHARACTERS = 240
_REPLY_CHARACTERS = 300


def describe(scope: Scope, last: Session, sessions: Sequence[Session], *, short: bool = False) -> str:
    team = [last, *(one for one in sessions if one.parent_id == last.id)]
    files = list(dict.fromkeys(path for one in team for path in reversed(one.edited_files)))
    files = [path for path in files if not path.startswith(".swarm/")]
    failing = next(filter(None, (one.failing_command for one in team)), None)
    key = last.assignment.get("key")
    task = scope.plan.find(key) if key and scope.plan else None
    return scope.say(
        "handoff.last_session",
        host=last.source,
        model=last.model or "",
        task=doings.quotable(
            f"{task.id or ''} {task.text}" if task else last.assignment.get("text", ""), 200
        ),
        request=doings.quotable(last.last_prompt, _REQUEST_CHARACTERS),
        files=files[: 3 if short else MAX_FILES],
        count=len(files),
        command=doings.quotable(failing.command, 200) if failing else "",
        output=doings.quotable(failing.output[-200:], 200) if failing and not short else "",
        reply=""
        if short
        else doings.quotable(doings.entry_of(scope, last).get("said", ""), _REPLY_CHARACTERS),
    )
