"""The runner, which takes the arguments of the SDK's own."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any
from uuid import uuid4

from agents import (
    Agent,
    RunConfig,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    ToolApprovalItem,
    TResponseInputItem,
)

from swarmhooks.api import Swarm
from swarmhooks.frameworks._openai_agents.run import Run, current
from swarmhooks.frameworks._openai_agents.wiring import wire
from swarmhooks.frameworks._roster import MAX_OPEN_CONVERSATIONS, Job, Roster, caller, holding
from swarmhooks.system import forks

_Input = str | list[TResponseInputItem] | RunState[Any]


class SwarmRunner:
    def __init__(
        self,
        swarm: Swarm,
        *,
        task: str | None = None,
        cwd: str | PathLike[str] | None = None,
        claim: bool = False,
    ) -> None:
        """Each agent's role is its name."""
        self._roster = Roster.of(swarm)
        self._job = Job(task, cwd, claim)
        self._lock = forks.Lock()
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
        wire(agent)
        run = self._resumed(input) or self._new(config, options)
        options["run_config"] = run.configure(config)
        with holding(current, run):
            yield run

    def _new(self, config: RunConfig, options: dict[str, Any]) -> Run:
        session = options.get("session")
        name = options.get("conversation_id") or (
            session.session_id if session is not None else config.group_id
        )
        on_server = any(
            map(options.get, ("conversation_id", "previous_response_id", "auto_previous_response_id"))
        )
        return Run(self._roster, name or uuid4().hex, bool(name), caller.get(), self._job, on_server)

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
