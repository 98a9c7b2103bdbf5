"""Tells each role what matters from the others, and warns of a file that another agent has changed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from swarmhooks.calls.effects import MAX_FOLLOWED
from swarmhooks.core.delivery import window
from swarmhooks.core.roles import LEAD
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import PREDECESSOR
from swarmhooks.core.state import PROJECT, SESSION, WINDOW, Key
from swarmhooks.core.team.presence import is_live
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.work import doings
from swarmhooks.core.work.doings import Entry, checks_work
from swarmhooks.core.work.stake import STAKE
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.team.posting import post_work

STALE_FILE = "stale-file"
RECENT_SECONDS = 4 * 3600
CALLS_BETWEEN_UPDATES = 20
MAX_LINES = 8
_MAX_FINDINGS = 3
_PRIORITY = 60


class _Change(NamedTuple):
    by: str
    at: float


class _Heard(NamedTuple):
    changes: int = 0
    last_call: int | None = None


_CHANGED = Key("changed:", _Change, PROJECT, __name__)
_READ = Key("read:", float, SESSION, __name__)
_HEARD = Key("shared", _Heard, WINDOW, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.BEFORE_TOOL:
        warnings = list(_stale_files(event, scope)) if scope.enabled(STALE_FILE) else []
        return Outcome(candidates=warnings) if warnings else None
    if event.kind is Kind.AFTER_TOOL:
        _note_files(event, scope)
    post_work(event, scope)
    if not (scope.briefing or (window.carries_updates(event) and _is_due(event, scope))):
        return None
    return Outcome(candidates=list(_news(scope)))


def _stale_files(event: Event, scope: Scope) -> Iterator[Candidate]:
    session = scope.session
    in_place = {write.path for write in event.tool.writes if write.content is None} if event.tool else ()
    for path in scope.effects(event).writes[:MAX_FOLLOWED]:
        change = scope.project.shared.find(_CHANGED.of(path))
        if not change or change.by == session.id:
            continue
        name = scope.project.relative(path) or path
        # Agents take turns at the plan and the notes all day; only writing one whole can undo another's work.
        if name.startswith(".swarm/") and path in in_place:
            continue
        other = session.find(change.by)
        if other and other.live and change.at > (session.state[_READ.of(path)] or session.started):
            text = scope.say("sharing.stale_file", path=name, role=other.role)
            yield Candidate.warning(STALE_FILE, text, key=f"{STALE_FILE} {path} {change.at}", path=name)


def _note_files(event: Event, scope: Scope) -> None:
    if event.failed and not (event.tool and event.tool.command):
        return
    effects, now = scope.effects(event), time.time()
    writes = effects.writes[:MAX_FOLLOWED]
    changed = {edit.path for edit in scope.edits}
    for path in {*effects.reads[:MAX_FOLLOWED], *writes}:
        # A word that only looked like a file's name may be a password.
        if (name := scope.project.relative(path)) and (path in writes or os.path.exists(path)):
            scope.session.state[_READ.of(path)] = now
            if path in writes and (name in changed or not event.failed):
                scope.project.shared[_CHANGED.of(path)] = _Change(scope.session.id, now)


def _is_due(event: Event, scope: Scope) -> bool:
    """Findings reach a coder at once. The other roles' view changes with every edit, so it is paced."""
    session = scope.session
    changes, last_call = session.state[_HEARD]
    if changes == doings.changes(scope):
        return False
    if event.tool is None or event.tool.delegation or last_call is None or session.role == "coder":
        return True
    return bool(session.tool_calls - last_call >= CALLS_BETWEEN_UPDATES)


def _news(scope: Scope) -> Iterator[Candidate]:
    session = scope.session
    changes, oldest = doings.changes(scope), scope.project.team.now() - RECENT_SECONDS
    last_call = session.state[_HEARD].last_call
    others = {name: entry for name, entry in doings.entries(scope).items() if entry["at"] > oldest}
    for name, macro, entry in _for_role(scope, others):
        entry = {"task": "", "files": [], "count": 0, "warnings": [], "failing": [], "said": "", **entry}
        text, short = (scope.say(f"sharing.{macro}", agent=entry, short=short) for short in (False, True))
        heading = scope.say("sharing.heading")
        line = Candidate("activity", text, (short,), _PRIORITY, key=name, version=text, heading=heading)
        if scope.briefing or not session.knows(line):
            last_call = last_call if scope.briefing else session.tool_calls
            yield line
    session.state[_HEARD] = _Heard(changes, last_call)


def _for_role(scope: Scope, others: dict[str, Entry]) -> list[tuple[str, str, Entry]]:
    role, stake = scope.session.role, scope.session.state[STAKE]
    own = stake.task if stake.stage and stake.stage != "lost" else ""
    if role == LEAD:
        # Every plain session has this role too; one that is over is the handoff's matter.
        working = (item for item in others.items() if item[1]["role"] != LEAD or _is_editing(scope, *item))
        return [(name, "summary", entry) for name, entry in islice(working, MAX_LINES)]
    if checks_work(role):
        editors = (item for item in others.items() if item[1].get("files") and _is_about(item[1], own))
        return [(name, "edits", entry) for name, entry in islice(editors, _MAX_FINDINGS)]
    if role != "coder":
        return []
    latest: dict[tuple[str, bool], tuple[str, str, Entry]] = {}
    for name, entry in others.items():
        # A coder hears of its own task. What is tied to no task goes to those that have none.
        if (
            entry.get("about", "") == own
            and checks_work(entry["role"])
            and (entry.get("said") or entry.get("failing"))
        ):
            latest.setdefault((entry["role"], bool(entry.get("said"))), (name, "findings", entry))
    return list(latest.values())[:_MAX_FINDINGS]


def _is_about(entry: Entry, task: str) -> bool:
    return not task or entry.get("about", "") in ("", task)


def _is_editing(scope: Scope, name: str, entry: Entry) -> bool:
    team = scope.project.team
    other = team.agent(name)
    is_there = other and is_live(other, team.now(), scope.config[TEAM].lease_seconds)
    return bool(entry.get("files") and is_there and scope.session.state.find(PREDECESSOR) != name)
