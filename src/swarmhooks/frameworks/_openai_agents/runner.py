"""The runner, which takes the arguments of the SDK's own."""

from __future__ import annotations

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from inspect import isawaitable
from typing import Any, cast
from uuid import uuid4

from agents import (
    Agent,
    Model,
    RunConfig,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    ToolApprovalItem,
    TResponseInputItem,
)
from agents.run import CallModelData, ModelInputData

from swarmhooks.api import Swarm
from swarmhooks.frameworks._openai_agents.model import HookedModel
from swarmhooks.frameworks._openai_agents.run import Run, current
from swarmhooks.frameworks._openai_agents.wiring import wire
from swarmhooks.frameworks._roster import MAX_OPEN_CONVERSATIONS, Roster, caller, holding

_Input = str | list[TResponseInputItem] | RunState[Any]


class SwarmRunner:
    def __init__(self, swarm: Swarm, *, task: str | None = None) -> None:
        """Each agent's role is its name."""
        self._roster = Roster.of(swarm)
        self._task = task
        self._lock = threading.Lock()
        self._paused: OrderedDict[str, Run] = OrderedDict()

    async def run(self, starting_agent: Agent[Any], input: _Input, **options: Any) -> RunResult:
        with self._running(starting_agent, input, options) as run:
            try:
                result = await Runner.run(starting_agent, input, **options)
            except Exception:
                await asyncio.to_thread(run.end, failed=True)
                raise
        await asyncio.to_thread(self._finish, run, result.interruptions)
        return result

    def run_sync(self, starting_agent: Agent[Any], input: _Input, **options: Any) -> RunResult:
        with self._running(starting_agent, input, options) as run:
            try:
                result = Runner.run_sync(starting_agent, input, **options)
            except Exception:
                run.end(failed=True)
                raise
        self._finish(run, result.interruptions)
        return result

    def run_streamed(self, starting_agent: Agent[Any], input: _Input, **options: Any) -> RunResultStreaming:
        with self._running(starting_agent, input, options) as run:
            result = Runner.run_streamed(starting_agent, input, **options)
        if result.run_loop_task:
            # The stream waits for this task, so the run has ended for us too when the stream does.
            result.run_loop_task = asyncio.create_task(self._follow(run, result, result.run_loop_task))
        return result

    async def _follow(self, run: Run, result: RunResultStreaming, loop: Awaitable[Any]) -> None:
        try:
            await loop
        except Exception:
            await asyncio.to_thread(run.end, failed=True)
            raise
        await asyncio.to_thread(self._finish, run, result.interruptions)

    @contextmanager
    def _running(self, agent: Agent[Any], input: _Input, options: dict[str, Any]) -> Iterator[Run]:
        given = options.get("run_config") or {}
        config = RunConfig(**given) if isinstance(given, dict) else given
        options["run_config"] = _hooked(config)
        wire(agent)
        with holding(current, run := self._resumed(input) or self._new(config, options)):
            yield run

    def _new(self, config: RunConfig, options: dict[str, Any]) -> Run:
        session = options.get("session")
        name = options.get("conversation_id") or (
            session.session_id if session is not None else config.group_id
        )
        on_server = any(
            map(options.get, ("conversation_id", "previous_response_id", "auto_previous_response_id"))
        )
        return Run(self._roster, name or uuid4().hex, bool(name), caller.get(), self._task, on_server)

    def _resumed(self, input: _Input) -> Run | None:
        if not isinstance(input, RunState):
            return None
        with self._lock:
            return self._paused.pop(_waiting_for(input.get_interruptions()), None)

    def _finish(self, run: Run, interruptions: Sequence[ToolApprovalItem]) -> None:
        if not interruptions:
            run.end(failed=False)
            return
        with self._lock:
            self._paused[_waiting_for(interruptions)] = run
            if len(self._paused) > MAX_OPEN_CONVERSATIONS:
                self._paused.popitem(last=False)


def _waiting_for(interruptions: Sequence[ToolApprovalItem]) -> str:
    """Tells paused runs apart, also after their state was saved as text."""
    return repr(sorted(repr((item.call_id, item.name, item.arguments)) for item in interruptions))


def _hooked(given: RunConfig) -> RunConfig:
    """The SDK looks up the model right after the filter, with no other task in between."""

    async def choose_model(data: CallModelData[Any]) -> ModelInputData:
        filtered = given.call_model_input_filter(data) if given.call_model_input_filter else data.model_data
        filtered = await filtered if isawaitable(filtered) else filtered
        chosen = given.model or data.agent.model
        model = chosen if isinstance(chosen, Model) else given.model_provider.get_model(chosen)
        name = chosen if isinstance(chosen, str) else getattr(model, "model", None)
        if run := current.get():
            conversation = await run.conversation(data.agent, name if isinstance(name, str) else None)
            model = cast(
                Model,
                HookedModel(model, given.model_provider, conversation, server_history=run.server_history),
            )
        config.model = model
        return filtered

    config = replace(given, call_model_input_filter=choose_model)
    return config
