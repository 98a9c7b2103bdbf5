"""Lets each event take effect once, though several installed hooks or a retrying client pass it on."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypedDict

from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key, Store
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.hosts.likeness import call_of, checksum, circumstances, content_of
from swarmhooks.text.scrubbing import scrub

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
_WITHHELD = "withheld"
"""In place of a rewrite that holds a secret. Redacted, it would change the call, so it is made afresh."""
_TRANSFORMS = (Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM)


class _Seen(TypedDict):
    session: str
    stamp: str
    kind: str
    call: int | None
    content: int
    request: str | None
    at: float
    outcome: dict[str, Any] | None
    circumstances: int | None


_RECENT = Key("", list[_Seen], PROJECT, __name__, masked=True)
"""Each entry is redacted as it is added: doing all of them at each write was a fifth of an event's cost."""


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
    store, key = Store(project.database, "seen"), _RECENT.of(checksum(event.session_id) % _ROWS)
    stamp, call = (event.tool and event.tool.id) or stamp, call_of(event)
    mine = _Seen(
        session=event.session_id,
        stamp=stamp,
        kind=event.kind.value,
        call=call,
        content=content_of(event, call, stamped=bool(stamp)),
        request=request_id,
        at=time.time(),
        outcome=None,
        circumstances=None,
    )
    with project.database.transaction():
        recent = store[key]
        earlier = _original(recent, mine)
        if earlier is None:
            store[key] = _with(recent, mine)
    if earlier is not None and _is_outdated(earlier, mine, event, project):
        store.update(key, lambda recent: _with(recent, mine))
        earlier = None
    if earlier is not None and (outcome := _repeat(store, key, earlier, mine, event, last_wins)) is not None:
        return outcome
    if earlier is not None and request_id:
        project.database.undo(request_id)  # The process that began this request died part-way.
    with project.database.undoable(request_id):
        outcome = run()
        mine["at"], mine["outcome"] = time.time(), _stored(outcome)
        mine["circumstances"] = circumstances(event, project, stopped=outcome.decision != "none")
        store.update(key, lambda recent: _with(recent, mine))
    return outcome


def _original(recent: list[_Seen], mine: _Seen) -> _Seen | None:
    """The event that this one repeats: the latest with its stamp or, lacking one, the session's latest."""
    ours: list[_Seen] = [seen for seen in reversed(recent) if seen["session"] == mine["session"]]
    for seen in ours:
        if _is_retry(mine, seen) and seen["content"] == mine["content"]:
            return seen
    latest = next((seen for seen in ours if _settles(seen, mine)), None)
    if latest is None or latest["content"] != mine["content"]:
        return None
    age = abs(mine["at"] - latest["at"])
    if mine["stamp"] or latest["outcome"] is None:
        return latest if age < (STAMPED_SECONDS if mine["stamp"] else UNSTAMPED_SECONDS) else None
    # Agents do repeat a tool call exactly.
    return latest if age < UNSTAMPED_SECONDS and mine["call"] is None else None


def _settles(seen: _Seen, mine: _Seen) -> bool:
    """It is the original, or shows that the host has moved on: hosts wait for all hooks of an event."""
    if mine["stamp"] in ("", seen["stamp"]):
        return True
    return seen["call"] is not None and seen["kind"] != mine["kind"] and mine["call"] in (None, seen["call"])


def _is_retry(mine: _Seen, earlier: _Seen) -> bool:
    return bool(mine["request"]) and earlier["request"] == mine["request"]


def _is_outdated(earlier: _Seen, mine: _Seen, event: Event, project: Project) -> bool:
    """Some providers number their calls afresh in each reply, so an id alone proves nothing."""
    if earlier["outcome"] is None or _is_retry(mine, earlier):
        return False
    return earlier["circumstances"] != circumstances(event, project, stopped="decision" in earlier["outcome"])


def _repeat(
    store: Store, key: Key[list[_Seen]], earlier: _Seen, mine: _Seen, event: Event, last_wins: bool
) -> Outcome | None:
    """What a duplicate answers, or None when the first never finished and this one must."""
    if _is_retry(mine, earlier):
        # The host never got the first reply, so all of it goes out now.
        return _replayed(earlier["outcome"])
    if not (last_wins or event.kind is Kind.BEFORE_TOOL):
        return Outcome()
    stored, deadline = earlier["outcome"], time.monotonic() + WAIT_SECONDS
    while stored is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        stored = next((seen["outcome"] for seen in store[key] if _same(seen, earlier)), None)
    if (outcome := _replayed(stored)) is None:
        return None
    return replace(outcome, notices=(), context=outcome.context if last_wins else "")


def _replayed(stored: dict[str, Any] | None) -> Outcome | None:
    return None if stored is None or stored.get("rewrite") == _WITHHELD else Outcome(**stored)


def _with(recent: list[_Seen], mine: _Seen) -> list[_Seen]:
    added: _Seen = scrub(mine)
    return [*(seen for seen in recent if not _same(seen, added)), added][-RECENT_EVENTS:]


def _same(one: _Seen, other: _Seen) -> bool:
    return one["content"] == other["content"] and (one["stamp"], one["session"]) == (
        other["stamp"],
        other["session"],
    )


def _stored(outcome: Outcome) -> dict[str, Any]:
    rewrite = dict(outcome.rewrite)
    parts = {
        "decision": outcome.decision,
        "reason": outcome.reason,
        "rule": outcome.rule,
        "notices": list(outcome.notices),
        "rewrite": rewrite if json.dumps(scrub(rewrite)) == json.dumps(rewrite) else _WITHHELD,
        "context": outcome.context,
    }
    return {name: value for name, value in parts.items() if value and (name, value) != ("decision", "none")}
