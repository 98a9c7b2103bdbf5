"""One run: its configuration, and the conversation of each agent that takes part in it."""

from __future__ import annotations

from asyncio import to_thread
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, cast

from agents import Agent, Model, ModelProvider, RunConfig, Tool

from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._openai_agents.model import HookedModel
from swarmhooks.frameworks._roster import Job, Roster


@dataclass
class Run:
    roster: Roster
    key: str
    lasting: bool
    """Its conversations outlive it."""
    parent: Conversation | None = None
    job: Job = field(default_factory=Job)
    server_history: bool = False
    """Each request holds only the newest items."""
    native_tools: dict[tuple[str, str], Tool] = field(default_factory=dict)
    """By agent and name. The SDK resumes a call only with the very tool that it paused."""
    _conversations: dict[str, Conversation] = field(default_factory=dict)
    _turn: Conversation | None = None
    _given: RunConfig = field(init=False)
    _config: RunConfig = field(init=False)

    def configure(self, given: RunConfig) -> RunConfig:
        """The run's own copy of the user's configuration, whose models pass through the hooks."""
        if isinstance(given.model_provider, _Provider):
            given = given.model_provider.run._given
        self._given = given
        self._config = replace(given, model_provider=_Provider(self))
        return self._config

    async def take_turn(self, agent: Agent[Any]) -> Conversation:
        """The agent that took the first turn is the parent of those it hands off to."""
        first = next(iter(self._conversations), agent.name)
        parent = self.parent if first == agent.name else self._conversations[first]
        model = self._given.model or agent.model
        name = getattr(model, "model", model)
        self._turn = self._conversations[agent.name] = await to_thread(
            self.roster.open,
            self.key,
            agent.name,
            model=name if isinstance(name, str) else None,
            parent=parent,
            job=self.job._replace(claim=self.job.claim and first == agent.name),
        )
        # A name stays a name, since the SDK derives default settings from it.
        self._config.model = self._hooked(model) if isinstance(model, Model) else self._given.model
        return self._turn

    def inside(self, conversation: Conversation, call_id: str) -> tuple[Run, RunConfig]:
        """For an agent that is called as a tool."""
        nested = Run(self.roster, f"{conversation.session.id}/{call_id}", lasting=False, parent=conversation)
        return nested, nested.configure(self._given)

    def end(self, *, failed: bool) -> None:
        for conversation in reversed(self._conversations.values()):
            self.roster.end_run(conversation, failed=failed, close=not self.lasting)

    def _hooked(self, model: Model) -> Model:
        if self._turn is None:
            return model
        provider = self._given.model_provider
        return cast(Model, HookedModel(model, provider, self._turn, server_history=self.server_history))


class _Provider(ModelProvider):
    def __init__(self, run: Run) -> None:
        self.run = run

    def get_model(self, model_name: str | None) -> Model:
        return self.run._hooked(self.run._given.model_provider.get_model(model_name))


current: ContextVar[Run | None] = ContextVar("swarmhooks_run", default=None)
