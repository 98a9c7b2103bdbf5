"""Lets each event take effect once, though several installed hooks or a retrying client pass it on."""

import json
import time
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypedDict

from swarmhooks.context.scope import Scope
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.project.state import Store
from swarmhooks.project.workspace import Project

STAMPED_SECONDS = 120.0
"""How long after an event with a call id or timestamp an equal one is a duplicate."""
UNSTAMPED_SECONDS = 3.0
"""The same for one without. The hosts that send those start all their hooks at the same moment."""
WAIT_SECONDS = 5.0
"""How long a duplicate waits for the first one's decision before making its own."""
RECENT_EVENTS = 16
_POLL_SECONDS = 0.005
# Sessions share a fixed number of rows, so nothing here needs cleaning up.
_ROWS = 256
_TRANSFORMS = (Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM)


class _Seen(TypedDict):
    session: str
    stamp: str
    content: int
    request: str | None
    at: float
    outcome: dict[str, Any] | None


def run_once(
    event: Event,
    project: Project,
    run: Callable[[], Outcome],
    *,
    stamp: str,
    last_wins: bool,
    request_id: str | None,
) -> Outcome:
    if event.kind in _TRANSFORMS and not stamp:
        return run()  # Equal requests are the norm, and each needs its text.
    store, key = Store(project.database, "once"), str(_checksum(event.session_id) % _ROWS)
    stamp = (event.tool and event.tool.id) or stamp
    mine = _Seen(
        session=event.session_id,
        stamp=stamp,
        content=_content(event, project, stamped=bool(stamp)),
        request=request_id,
        at=time.time(),
        outcome=None,
    )
    with project.database.transaction():
        recent: list[_Seen] = store.get(key, [])
        earlier = _original(recent, mine, event)
        if earlier is None:
            store.set(key, _with(recent, mine))
    if earlier is not None and (outcome := _repeat(store, key, earlier, mine, event, last_wins)) is not None:
        return outcome
    if earlier is not None and request_id:
        project.database.undo(request_id)  # The process that began this request died part-way.
    with project.database.undoable(request_id):
        outcome = run()
        mine["at"], mine["outcome"] = time.time(), _stored(outcome)
        store.update(key, lambda recent: _with(recent, mine), [])
    return outcome


def _content(event: Event, project: Project, *, stamped: bool) -> int:
    parts: list[object] = [event.kind, event.text]
    if event.tool:
        parts.append(event.tool.arguments)  # Not its name, which differs between Copilot's dialects.
    elif not stamped:
        # With so little to go by, an event after a change of plan is taken as new.
        plan = Scope(event, project, project.config(event.env)).plan
        parts += [event.native, plan and plan.digest]
    return _checksum(json.dumps(parts, sort_keys=True, default=str))


def _original(recent: list[_Seen], mine: _Seen, event: Event) -> _Seen | None:
    """The event that this one repeats: the latest with its stamp or, lacking one, the session's latest."""
    ours: list[_Seen] = [seen for seen in reversed(recent) if seen["session"] == mine["session"]]
    for seen in ours:
        if mine["request"] and (seen["request"], seen["content"]) == (mine["request"], mine["content"]):
            return seen
    latest: _Seen | None = next(
        (seen for seen in ours if not mine["stamp"] or seen["stamp"] == mine["stamp"]), None
    )
    if latest is None or latest["content"] != mine["content"]:
        return None
    age = abs(mine["at"] - latest["at"])
    if mine["stamp"] or latest["outcome"] is None:
        return latest if age < (STAMPED_SECONDS if mine["stamp"] else UNSTAMPED_SECONDS) else None
    # Agents do repeat a tool call exactly.
    return latest if age < UNSTAMPED_SECONDS and event.tool is None else None


def _repeat(
    store: Store, key: str, earlier: _Seen, mine: _Seen, event: Event, last_wins: bool
) -> Outcome | None:
    """What a duplicate answers, or None when the first never finished and this one must."""
    if mine["request"] and earlier["request"] == mine["request"]:
        # The host never got the first reply, so all of it goes out now.
        return None if earlier["outcome"] is None else Outcome(**earlier["outcome"])
    if not (last_wins or event.kind is Kind.BEFORE_TOOL):
        return Outcome()
    stored, deadline = earlier["outcome"], time.monotonic() + WAIT_SECONDS
    while stored is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        stored = next((seen["outcome"] for seen in store.get(key, []) if _same(seen, earlier)), None)
    if stored is None:
        return None
    outcome = replace(Outcome(**stored), notices=())
    return outcome if last_wins else replace(outcome, context="")


def _with(recent: list[_Seen], mine: _Seen) -> list[_Seen]:
    return [*(seen for seen in recent if not _same(seen, mine)), mine][-RECENT_EVENTS:]


def _same(one: _Seen, other: _Seen) -> bool:
    return one["content"] == other["content"] and (one["stamp"], one["session"]) == (
        other["stamp"],
        other["session"],
    )


def _stored(outcome: Outcome) -> dict[str, Any]:
    parts = {
        "decision": outcome.decision,
        "reason": outcome.reason,
        "rule": outcome.rule,
        "notices": list(outcome.notices),
        "rewrite": dict(outcome.rewrite),
        "context": outcome.context,
    }
    return {name: value for name, value in parts.items() if value and (name, value) != ("decision", "none")}


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
