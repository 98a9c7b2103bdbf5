"""What is known about one agent, and what it has been told."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

from swarmhooks.config.schema import Config
from swarmhooks.context.roles import role_of
from swarmhooks.events import Candidate, Event, Kind
from swarmhooks.project.state import Database, Store

LIVE_SECONDS = 30 * 60
KEPT_SECONDS = 14 * 24 * 3600
MAX_SESSIONS = 500
MAX_EDITED_FILES = 200
_SEEN_RESOLUTION_SECONDS = 2
_ENDINGS = (Kind.SESSION_END, Kind.SUBAGENT_STOP)
# Hosts send these after an agent's last turn, too, so they do not show that it is back.
_AFTERMATH = (Kind.RUN_END, Kind.MODEL_REPLY)


@dataclass(frozen=True)
class FailingCommand:
    command: str
    output: str
    failures: int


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
        self.state = Store(database, f"session:{session_id}")
        self.window = Store(database, f"window:{session_id}")
        """Forgotten when the context window is: at compaction and at a fresh start."""
        self._database = database

    @classmethod
    def enter(cls, database: Database, event: Event, config: Config) -> Session:
        """The event's session, with what the event reveals about it recorded."""
        sessions = Store(database, "sessions")
        known = sessions.get(event.session_id)
        record = _updated(known or {}, event, config)
        if record != known:
            record = sessions.update(event.session_id, lambda latest: _updated(latest, event, config), {})
        if known is None:
            _forget_old_sessions(database)
        return cls(database, event.session_id, record, is_new=known is None)

    @property
    def live(self) -> bool:
        return not self.ended and time.time() - self.seen < LIVE_SECONDS

    def look_at(self, database: Database) -> None:
        """Takes its peers from another database than the one that holds its own state."""
        self._database = database

    def peers(self) -> list[Session]:
        """Every other session of the project, most recently active first."""
        return [session for session in all_sessions(self._database) if session.id != self.id]

    def find(self, session_id: str | None) -> Session | None:
        record = Store(self._database, "sessions").get(session_id) if session_id else None
        return Session(self._database, session_id, record) if session_id and record else None

    @property
    def tool_calls(self) -> int:
        return int(self.state.get("tool_calls", 0))

    @property
    def last_prompt(self) -> str:
        return str(self.state.get("prompt", ""))

    @property
    def assignment(self) -> dict[str, str]:
        """What this agent was given: {"key": a plan task's key}, {"text": free text} or nothing."""
        return dict(self.state.get("assignment", {}))

    @property
    def failing_command(self) -> FailingCommand | None:
        """The latest command that failed and has not passed since."""
        failing = self.state.get("failing")
        return FailingCommand(**failing[-1]) if failing else None

    @property
    def edited_files(self) -> list[str]:
        """Project-relative, most recent last."""
        return list(self.state.get("edited", []))

    def note_edited(self, paths: list[str]) -> None:
        def append(known: list[str]) -> list[str]:
            fresh = dict.fromkeys(paths)
            return [*(path for path in known if path not in fresh), *fresh][-MAX_EDITED_FILES:]

        if paths:
            self.state.update("edited", append, [])

    def told(self, kind: str) -> dict[str, str]:
        """The version of each item of this kind that the context window holds, by key."""
        return self.window.items(f"told:{kind}:")

    def knows(self, candidate: Candidate) -> bool:
        return bool(self.window.get(f"told:{candidate.identity}") == candidate.version)

    def mark_told(self, candidate: Candidate) -> None:
        self.window.set(f"told:{candidate.identity}", candidate.version)


def all_sessions(database: Database) -> list[Session]:
    """Most recently active first."""
    sessions = [
        Session(database, name, record) for name, record in Store(database, "sessions").items().items()
    ]
    return sorted(sessions, key=lambda session: (session.seen, session.started), reverse=True)


def _updated(known: dict[str, Any], event: Event, config: Config) -> dict[str, Any]:
    now = time.time()
    record = {"started": now, "seen": now, "ended": False, **known, "source": event.source}
    for name in ("agent", "model", "parent_id"):
        record[name] = getattr(event, name) or known.get(name)
    # A subagent inherits the host's environment, which names the role of its parent.
    chosen = None if record["parent_id"] else event.env.get("SWARMHOOKS_ROLE")
    unnamed = "coder" if record["parent_id"] else None
    record["role"] = role_of(chosen or record["agent"] or unnamed, config.roles)
    if event.kind not in _AFTERMATH:
        record["ended"] = event.kind in _ENDINGS
    if now - record["seen"] > _SEEN_RESOLUTION_SECONDS:
        record["seen"] = now
    return record


def _forget_old_sessions(database: Database) -> None:
    oldest = time.time() - KEPT_SECONDS
    for rank, session in enumerate(all_sessions(database)):
        if session.seen < oldest or (rank >= MAX_SESSIONS and not session.live):
            session.state.clear()
            session.window.clear()
            Store(database, "sessions").delete(session.id)
