"""The conversations that frameworks have open on a Swarm, and whose tool is running now."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from swarmhooks.api import Swarm
from swarmhooks.errors import SwarmError
from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.system import forks

MAX_OPEN_CONVERSATIONS = 256
T = TypeVar("T")

caller: ContextVar[Conversation | None] = ContextVar("swarmhooks_caller", default=None)
"""An agent that starts inside a tool is a subagent of this one, in whichever framework."""


@contextmanager
def holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


class Job(NamedTuple):
    """What an integration's caller says about its agents."""

    task: str | None = None
    cwd: str | os.PathLike[str] | None = None
    claim: bool = False
    """A new conversation claims the next ready task."""


_NO_JOB = Job()


class Roster:
    """No framework says when a conversation is over, so the longest idle ones are closed."""

    def __init__(self, swarm: Swarm) -> None:
        self._swarm = swarm
        self._lock = forks.Lock()
        self._open: OrderedDict[str, Conversation] = OrderedDict()

    @classmethod
    def of(cls, swarm: Swarm) -> Roster:
        """One for each Swarm, since a server may build its agents anew for every request."""
        if not isinstance(swarm, Swarm):
            raise SwarmError(f'expected a Swarm, such as Swarm("."), not {type(swarm).__name__}')
        roster: Roster = vars(swarm).setdefault("_roster", cls(swarm))
        return roster

    def open(
        self,
        key: str,
        agent: str | None,
        *,
        model: str | None = None,
        parent: Conversation | None = None,
        job: Job = _NO_JOB,
        role_given: bool = False,
    ) -> Conversation:
        """May close another conversation, which runs hooks."""
        name = f"{key}:{agent}" if agent else key
        with self._lock:
            session = self._swarm.session(
                name,
                role=agent,
                model=model,
                parent=parent.session if parent else None,
                task=job.task,
                cwd=job.cwd,
            )
            session._identity = session._identity | {"role_inferred": not role_given}
            conversation = self._open.get(name)
            is_new = conversation is None or conversation.session is not session
            if conversation is None or is_new:
                conversation = self._open[name] = Conversation(session, is_subagent=parent is not None)
            self._open.move_to_end(name)
            idle = self._open.popitem(last=False)[1] if len(self._open) > MAX_OPEN_CONVERSATIONS else None
        if idle:
            idle.session.close()
        if job.claim and is_new:
            session.claim()
        return conversation

    def end_run(self, conversation: Conversation, *, failed: bool, close: bool) -> None:
        conversation.end_run(failed=failed)
        if close:
            with self._lock:
                self._open.pop(conversation.session.id, None)
            conversation.session.close()
