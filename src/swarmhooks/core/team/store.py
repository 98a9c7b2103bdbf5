"""The one interface to what a team shares.

Claims are decided by the store's own locking and clock, and raise `Unreachable` rather than guess. All other
writes are idempotent, so a back end may queue them, and all reads may come from a local copy. Neither ever
raises: they set `problem`. A store redacts what it is given, and is never given a file's contents.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Protocol

from swarmhooks.errors import SwarmError
from swarmhooks.text.scrubbing import scrub, scrub_key

SCHEMA_VERSION = 1
KEPT_SECONDS = 30 * 24 * 3600
"""For agents, and for posts that are not `lasting`."""

MAX_POST_BYTES = 256 * 1024
"""On a server."""

State = Literal["held", "done", "released"]


class Unreachable(SwarmError):
    """The store gave no answer, which is not the same as "nothing is ready"."""


class Pending(Unreachable):
    """A hook's claim is on its way. A later event finds it granted or refused."""


class Agent(NamedTuple):
    id: str
    role: str
    worktree: str
    """The project's folder in its checkout, on its machine."""
    machine: str = ""
    branch: str = ""
    host: str = ""
    model: str = ""
    parent: str = ""
    ended: bool = False
    seen: float = 0
    """Its last sign of life, by the store's clock."""

    def stored(self) -> Agent:
        return Agent._make(storable(part) if isinstance(part, str) else part for part in self)


class Claim(NamedTuple):
    task: str
    """The task's key in the plan."""
    state: State
    holder: str
    """Who holds it, or did last."""
    worktree: str
    branch: str
    previous: str
    """The holder before that one."""
    at: float
    """When it came into this state."""
    expires: float
    reopened: bool = False
    """Earlier ticks do not count, until it is done again."""

    @classmethod
    def after(
        cls, old: Claim | None, task: str, state: State, agent: Agent, now: float, lease: float = 0
    ) -> Claim:
        previous = "" if old is None else old.previous if old.holder == agent.id else old.holder
        reopened = bool(old and old.reopened) and state != "done"
        return cls(task, state, agent.id, agent.worktree, agent.branch, previous, now, now + lease, reopened)

    def is_held(self, now: float) -> bool:
        return self.state == "held" and now < self.expires

    def keeps_out(self, giving_way: Collection[str], now: float) -> bool:
        return self.state == "done" or (self.is_held(now) and self.holder not in giving_way)


class Post(NamedTuple):
    key: str
    body: Mapping[str, Any]
    at: float
    number: int
    """Grows with each change."""
    foreign: bool = False
    """It came from another clone, so it may inform an agent, and never stop one."""


class TeamStore(Protocol):
    problem: str | None
    """The latest fault, for whoever reports it to clear."""

    @property
    def clone(self) -> str:
        """Tells this clone from the others on a server. Empty where there is no server."""

    @property
    def outage(self) -> str:
        """Why the server cannot be reached, for as long as that lasts."""

    def refresh(self, *, strict: bool = False) -> None:
        """Sends what waits, and brings the copy up to date. Not for hooks. If `strict`, it may raise."""

    def hurried(self) -> AbstractContextManager[None]:
        """For hooks. Inside, this thread's changes to claims may be queued, and `claim` raise `Pending`."""

    def awaits(self, agent_id: str) -> bool:
        """Whether a claim of this agent's is queued."""

    def later(self, function: str, *arguments: str) -> None:
        """Has `module:function` called off the hook's path, with the store first. Only on a server."""

    def now(self) -> float:
        """The store's clock. Compare its times with no other."""

    def claim(
        self, tasks: Sequence[str], agent: Agent, lease: float, *, over: Collection[str] = ()
    ) -> Claim | None:
        """The first of the tasks that is not done, and held by nobody but the agent or one of `over`.

        An agent holds one task, so a grant releases any other.
        """

    def complete(self, task: str, agent: Agent, *, held: bool = True) -> bool:
        """Whether the task is now done by this agent. With `held`, it has to be the task's last holder."""

    def release(self, task: str, holder: str | None = None) -> bool:
        """Whether a claim of this holder, or of any, was given up."""

    def reopen(self, task: str) -> None:
        """The task can be claimed again, whoever has ticked it. A claim that is held stays."""

    def claims(self) -> Mapping[str, Claim]:
        """By task."""

    def report(self, agent: Agent, lease: float) -> None:
        """A sign of life. It renews the agent's claim unless another has taken it, and an end releases it."""

    def agent(self, agent_id: str) -> Agent | None: ...

    def agents(self) -> Sequence[Agent]:
        """The latest seen first."""

    def post(self, kind: str, key: str, body: Mapping[str, Any], *, lasting: bool = False) -> bool:
        """Replaces the JSON object under this key; the same again changes nothing. False if it is lost."""

    def find(self, kind: str, key: str) -> Post | None: ...

    def posts(self, kind: str, after: int = 0) -> Sequence[Post]:
        """Those whose number is above `after`, oldest first."""

    def latest(self, kind: str) -> int:
        """The newest post's number, or 0: a cheap way to learn that nothing is new."""

    def close(self) -> None:
        """It opens again when next used."""


def body_text(body: Mapping[str, Any]) -> str:
    return json.dumps(scrub(dict(body)), separators=(",", ":"), sort_keys=True)


def storable(name: str) -> str:
    """An id, key or path as a store gives it back. Databases refuse NUL and lone surrogates."""
    plain = name if name.isascii() else name.encode(errors="backslashreplace").decode()
    return scrub_key(plain.replace("\0", "\\0"))
