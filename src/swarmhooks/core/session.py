"""What is known about one agent, and what it has been told."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

from swarmhooks.core.roles import role_of
from swarmhooks.core.settings.schema import Config
from swarmhooks.core.state import PROJECT, SESSION, WINDOW, Key, Store
from swarmhooks.events import Candidate, Event, Kind
from swarmhooks.system.database import Database

LIVE_SECONDS = 30 * 60
MAX_SESSIONS = 200
MAX_PEERS = 48
_FORGOTTEN_AT_ONCE = 8
MAX_EDITED_FILES = 200
_SEEN_RESOLUTION_SECONDS = 2
_ENDINGS = (Kind.SESSION_END, Kind.SUBAGENT_STOP)
# Hosts send these after an agent's last turn, too, so they do not show that it is back.
_AFTERMATH = (Kind.RUN_END, Kind.MODEL_REPLY)


class FailingCommand(NamedTuple):
    command: str
    output: str
    failures: int


_RECORD = Key("", dict[str, Any], PROJECT, __name__)
_WORKER = Key("", bool, PROJECT, __name__)
_TOOL_CALLS = Key("tool_calls", int, SESSION, __name__)
_PROMPT = Key("prompt", str, SESSION, __name__)
_ASSIGNMENT = Key("assignment", dict[str, str], SESSION, __name__)
_EDITED = Key("edited", list[str], SESSION, __name__)
FAILING = Key("failing", list[FailingCommand], SESSION, "swarmhooks.core.work.activity")
PREDECESSOR = Key("predecessor", str, SESSION, "swarmhooks.core.work.succession")
_TOLD = Key("told:", str, WINDOW, __name__)


class Session:
    def __init__(
        self, database: Database, session_id: str, record: dict[str, Any], *, is_new: bool = False
    ) -> None:
        self.id = session_id
        self.is_new = is_new
        """This event is the session's first."""
        self.role: str = record.get("role") or role_of(None)
        self.agent: str | None = record.get("agent")
        self.model: str | None = record.get("model")
        self.parent_id: str | None = record.get("parent_id")
        self.source: str = record.get("source", "")
        self.started: float = record.get("started", 0)
        self.seen: float = record.get("seen", 0)
        self.ended: bool = record.get("ended", False)
        self.window = Store(database, f"window:{session_id}", WINDOW)
        """Forgotten when the context window is: at compaction and at a fresh start."""
        self.state = Store(database, f"session:{session_id}", SESSION, self.window)
        self._database = database

    @classmethod
    def enter(cls, database: Database, event: Event, config: Config) -> Session:
        """The event's session, with what the event reveals about it recorded."""
        sessions = Store(database, "sessions")
        known = sessions.find(_RECORD.of(event.session_id))
        record = _updated(known or {}, event, config)
        if record != known:
            with database.transaction():
                record = _updated(sessions[_RECORD.of(event.session_id)], event, config)
                sessions.set_newest(_RECORD.of(event.session_id), record)
                if record.get("has_worked") and not record["parent_id"]:
                    Store(database, "workers").set_newest(_WORKER.of(event.session_id), True)
        return cls(database, event.session_id, record, is_new=known is None)

    @property
    def live(self) -> bool:
        return not self.ended and time.time() - self.seen < LIVE_SECONDS

    def look_at(self, database: Database) -> None:
        """Takes its peers from another database than the one that holds its own state."""
        self._database = database

    def peers(self, count: int = MAX_PEERS) -> list[Session]:
        """The project's other sessions, most recently active first."""
        return [session for session in all_sessions(self._database, count + 1) if session.id != self.id][
            :count
        ]

    def last_worker(self) -> Session | None:
        """The latest other top-level session that got a prompt or ran a tool."""
        latest = Store(self._database, "workers").newest(_WORKER, 2)
        return self.find(next((name for name in latest if name != self.id), None))

    def find(self, session_id: str | None) -> Session | None:
        return find_session(self._database, session_id)

    @property
    def tool_calls(self) -> int:
        return self.state[_TOOL_CALLS]

    def count_call(self) -> None:
        self.state.update(_TOOL_CALLS, lambda count: count + 1)

    @property
    def last_prompt(self) -> str:
        return self.state[_PROMPT]

    def note_prompt(self, text: str) -> None:
        self.state[_PROMPT] = text

    @property
    def assignment(self) -> dict[str, str]:
        """What this agent was given: a plan task's "key" and its "status" then, free "text", or nothing."""
        return self.state[_ASSIGNMENT]

    def assign(self, assignment: dict[str, str]) -> None:
        self.state[_ASSIGNMENT] = assignment

    @property
    def failing_command(self) -> FailingCommand | None:
        """The latest command that failed and has not passed since."""
        return next(reversed(self.state[FAILING]), None)

    @property
    def edited_files(self) -> list[str]:
        """Project-relative, most recent last."""
        return self.state[_EDITED]

    def note_edited(self, paths: list[str]) -> None:
        def append(known: list[str]) -> list[str]:
            fresh = dict.fromkeys(paths)
            return [*(path for path in known if path not in fresh), *fresh][-MAX_EDITED_FILES:]

        if paths:
            self.state.update(_EDITED, append)

    def told(self, kind: str) -> dict[str, str]:
        """The version of each item of this kind that the context window holds, by key."""
        return self.state.items(_TOLD.of(f"{kind}:"))

    def knows(self, candidate: Candidate) -> bool:
        return self.state.find(_TOLD.of(candidate.identity)) == candidate.version

    def was_told(self, kind: str, key: str) -> bool:
        return self.state.find(_TOLD.of(f"{kind}:{key}")) is not None

    def forget_told(self, kind: str, key: str) -> None:
        del self.state[_TOLD.of(f"{kind}:{key}")]

    def mark_told(self, candidate: Candidate) -> None:
        self.state[_TOLD.of(candidate.identity)] = candidate.version


def find_session(database: Database, session_id: str | None) -> Session | None:
    record = Store(database, "sessions").find(_RECORD.of(session_id)) if session_id else None
    return Session(database, session_id, record) if session_id and record else None


def all_sessions(database: Database, count: int = MAX_SESSIONS) -> list[Session]:
    """Most recently active first."""
    return [
        Session(database, name, record)
        for name, record in Store(database, "sessions").newest(_RECORD, count).items()
    ]


def _updated(known: dict[str, Any], event: Event, config: Config) -> dict[str, Any]:
    now = time.time()
    record = {"started": now, "seen": now, "ended": False, **known, "source": event.source}
    for name in ("agent", "model", "parent_id"):
        record[name] = getattr(event, name) or known.get(name)
    # A subagent inherits the host's environment, which names the role of its parent.
    chosen = None if record["parent_id"] else event.env.get("SWARMHOOKS_ROLE")
    unnamed = "coder" if record["parent_id"] else None
    record["role"] = role_of(chosen or record["agent"] or unnamed, config.roles)
    if event.kind in (Kind.PROMPT, Kind.AFTER_TOOL):
        record["has_worked"] = True
    if event.kind not in _AFTERMATH:
        record["ended"] = event.kind in _ENDINGS
    if now - record["seen"] > _SEEN_RESOLUTION_SECONDS:
        record["seen"] = now
    return record


def forget_old_sessions(database: Database) -> None:
    """A few at a time, for each session that begins."""
    sessions = Store(database, "sessions")
    for name, record in sessions.newest(_RECORD, _FORGOTTEN_AT_ONCE, skip=MAX_SESSIONS).items():
        if not (session := Session(database, name, record)).live:
            session.state.clear()
            session.window.clear()
            del sessions[_RECORD.of(name)]
            del Store(database, "workers")[_WORKER.of(name)]
