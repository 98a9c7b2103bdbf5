"""Reaches the tools of every agent in a run, since the SDK has no run-wide hook that can stop a call."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from agents import Agent, FunctionTool, Handoff, RunContextWrapper, Tool
from agents.sandbox import SandboxAgent

from swarmhooks.errors import SwarmError
from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._openai_agents.function_tools import hooked_function
from swarmhooks.frameworks._openai_agents.native_tools import hooked_native
from swarmhooks.frameworks._openai_agents.run import Run, current


def wire(agent: Agent[Any], seen: set[int] | None = None) -> None:
    """Agents keep their identity, which saved run states rely on. Outside our runs the wiring is idle."""
    seen = set() if seen is None else seen
    if id(agent) in seen:
        return
    seen.add(id(agent))
    if isinstance(agent, SandboxAgent):
        raise SwarmError(f"{agent.name} is a SandboxAgent, whose tools cannot be guarded; use a plain Agent")
    vars(agent)["get_all_tools"] = _Tools(agent)
    for target in agent.handoffs:
        if isinstance(target, Agent):
            wire(target, seen)
        elif known := target._agent_ref and target._agent_ref():
            wire(known, seen)  # type: ignore[arg-type]
        else:
            _wire_on_arrival(target)


@dataclass(frozen=True, eq=False, repr=False)
class _Tools:
    agent: Agent[Any]

    async def __call__(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
        agent = self.agent
        tools = await type(agent).get_all_tools(agent, run_context)
        if (run := current.get()) is None:
            return tools
        conversation = await run.take_turn(agent)
        for call_id, call in list(conversation.asked.items()):
            if (approved := run_context.is_tool_approved(call.name, call_id)) is not None:
                await to_thread(conversation.answered, call_id, approved)
        for tool in tools:
            if isinstance(subagent := getattr(tool, "_agent_instance", None), Agent):
                wire(subagent)
        return [
            hooked_function(tool, run, agent, conversation)
            if isinstance(tool, FunctionTool)
            else _native(tool, run, agent, conversation)
            for tool in tools
        ]


def _native(tool: Tool, run: Run, agent: Agent[Any], conversation: Conversation) -> Tool:
    hooked = hooked_native(tool, conversation)
    return tool if hooked is tool else run.native_tools.setdefault((agent.name, tool.name), hooked)


@dataclass(frozen=True)
class _Arrival:
    hand_off: Callable[[RunContextWrapper[Any], str], Awaitable[Any]]

    async def __call__(self, context: RunContextWrapper[Any], arguments: str) -> Any:
        agent = await self.hand_off(context, arguments)
        wire(agent)
        return agent


def _wire_on_arrival(handoff: Handoff[Any, Any]) -> None:
    """A handoff built by hand names its agent only when it is taken."""
    if not isinstance(handoff.on_invoke_handoff, _Arrival):
        handoff.on_invoke_handoff = _Arrival(handoff.on_invoke_handoff)
