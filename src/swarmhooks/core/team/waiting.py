"""The claims as they will be once the server has what waits to be sent. None of that is a grant."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from swarmhooks.core.team.copy_file import Change
from swarmhooks.core.team.store import Agent, Claim

CHANGES = """
SELECT change, made + skew FROM outbox, link WHERE verb IN ('complete', 'release', 'reopen')
    OR (verb = 'report' AND json_extract(change, '$.ended')) ORDER BY stamp
"""


def changes_in(rows: list[Any]) -> list[Change]:
    return [{**json.loads(change), "at": at} for change, at in rows]


def after(claims: Mapping[str, Claim], changes: Sequence[Change]) -> dict[str, Claim]:
    result = dict(claims)
    for change in changes:
        for task in change.get("tasks") or [key for key, one in result.items() if one.state == "held"]:
            if claim := _changed(result.get(task), task, change):
                result[task] = claim
    return result


def _changed(old: Claim | None, task: str, change: Change) -> Claim | None:
    verb, holder, at = change["do"], change["here"], change["at"]
    is_theirs = old is not None and old.state == "held" and holder in (None, old.holder)
    if verb == "complete":
        if (old and old.state == "done") or (change["held"] and not is_theirs):
            return None
        return Claim.after(old, task, "done", Agent(holder, "", change["worktree"], "", change["branch"]), at)
    if verb == "reopen":
        old = old or Claim(task, "done", "", "", "", "", 0, 0)
        return None if old.state == "held" else old._replace(state="released", at=at, reopened=True)
    return old._replace(state="released", at=at) if old and is_theirs else None
