"""One run, and the conversation of each agent that takes part in it."""

from __future__ import annotations

from asyncio import to_thread
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from agents import AgentBase

from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._roster import Roster


@dataclass
class Run:
    roster: Roster
    key: str
    lasting: bool
    """Its conversations outlive it."""
    parent: Conversation | None = None
    task: str | None = None
    server_history: bool = False
    """Each request holds only the newest items."""
    conversations: dict[str, Conversation] = field(default_factory=dict)

    async def conversation(self, agent: AgentBase[Any], model: str | None = None) -> Conversation:
        """The agent that took the first turn is the parent of those it hands off to."""
        first = next(iter(self.conversations), agent.name)
        parent = self.parent if first == agent.name else self.conversations[first]
        self.conversations[agent.name] = await to_thread(
            self.roster.open, self.key, agent.name, model=model, parent=parent, task=self.task
        )
        return self.conversations[agent.name]

    def inside(self, conversation: Conversation, call_id: str) -> Run:
        """For an agent that is called as a tool."""
        return Run(self.roster, f"{conversation.session.id}/{call_id}", lasting=False, parent=conversation)

    def end(self, *, failed: bool) -> None:
        for conversation in reversed(self.conversations.values()):
            self.roster.end_run(conversation, failed=failed, close=not self.lasting)


current: ContextVar[Run | None] = ContextVar("swarmhooks_run", default=None)
