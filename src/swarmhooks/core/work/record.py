"""The work record: what one session was asked, and how far it got. A plain value, free of secrets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from swarmhooks.calls.work_tools import Todo
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.checks import failing_checks

_WRITER = "swarmhooks.core.work.recording"
_RECENT_CALLS = 10


class Remark(NamedTuple):
    """What the user said after the request."""

    text: str
    corrects: bool = False


class Failure(NamedTuple):
    command: str
    output: str = ""


class Delegated(NamedTuple):
    agent: str
    task: str
    result: str = ""
    running: str = ""
    """The subagent's id, until it has come back."""


class Record(NamedTuple):
    """Paths are project-relative. In every list the newest is last."""

    request: str = ""
    remarks: tuple[Remark, ...] = ()
    plan: str = ""
    """The one that the user approved."""
    plan_path: str = ""
    todos: tuple[Todo, ...] = ()
    edited: tuple[str, ...] = ()
    failing: tuple[Failure, ...] = ()
    delegated: tuple[Delegated, ...] = ()
    said: str = ""
    """The agent's last words, if it has finished answering."""

    @property
    def open_todos(self) -> list[Todo]:
        return [todo for todo in self.todos if todo.status != "done"]

    @property
    def shows_work(self) -> bool:
        return bool(self.plan or self.todos or self.edited or self.failing)

    @property
    def subject(self) -> str:
        """Text to hold a prompt against."""
        said = [one.text for one in self.remarks] + [one.text for one in self.open_todos]
        return "\n".join((self.request, self.plan, *said, *self.edited[-20:]))

    def to_json(self) -> dict[str, Any]:
        items = {name: [one._asdict() for one in getattr(self, name)] for name in _ITEMS}
        return {**self._asdict(), **items, "edited": list(self.edited)}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Record:
        known = {name: fields[name] for name in cls._fields if name in fields}
        for name, kind in _ITEMS.items():
            known[name] = tuple(kind(**one) for one in known.get(name, ()))
        known["edited"] = tuple(known.get("edited", ()))
        return cls(**known)


_ITEMS: dict[str, Any] = {"remarks": Remark, "todos": Todo, "failing": Failure, "delegated": Delegated}

REQUEST = Key("work:request", str, SESSION, _WRITER)
REMARKS = Key("work:remarks", list[Remark], SESSION, _WRITER)
PLAN = Key("work:plan", tuple[str, str], SESSION, _WRITER)
TODOS = Key("work:todos", list[Todo], SESSION, _WRITER)
DELEGATED = Key("work:delegated", list[Delegated], SESSION, _WRITER)
LAST_FAILURE = Key("work:last_failure", tuple[str, int], SESSION, _WRITER)
"""Which failure of a command that is no check, and at which tool call."""
SAID = Key("work:said", str, SESSION, _WRITER)


def load_record(session: Session) -> Record:
    """With its subagents' edits. A subagent's request is the task that it was given."""
    state = session.state
    team = [*(one for one in reversed(session.peers()) if one.parent_id == session.id), session]
    edited = dict.fromkeys(path for one in team for path in one.edited_files)
    plan, plan_path = state[PLAN] or ("", "")
    return Record(
        state[REQUEST] or (session.last_prompt if session.parent_id else ""),
        tuple(state[REMARKS]),
        plan,
        plan_path,
        tuple(state[TODOS]),
        tuple(path for path in edited if not path.startswith(".swarm/")),
        _failing(session),
        tuple(state[DELEGATED]),
        state[SAID],
    )


def _failing(session: Session) -> tuple[Failure, ...]:
    """Checks, and before them any other command that has just failed."""
    checks = [Failure(run.command, run.output) for run in failing_checks(session)]
    other = session.failing_command
    is_recent = session.tool_calls - (session.state[LAST_FAILURE] or ("", 0))[1] <= _RECENT_CALLS
    if other and is_recent and other.command not in {one.command for one in checks}:
        checks.insert(0, Failure(other.command, other.output))
    return tuple(checks)
