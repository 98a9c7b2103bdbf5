"""The capability. Pydantic AI makes a copy of it for each run."""

from __future__ import annotations

from asyncio import to_thread
from copy import copy
from dataclasses import replace
from os import PathLike
from typing import Any, cast

from pydantic_ai import AgentRunResult, DeferredToolRequests, RunContext
from pydantic_ai.capabilities import (
    AbstractCapability,
    CapabilityOrdering,
    CompactionRequest,
    CompactionResult,
    WrapRunHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.exceptions import SkipModelRequest
from pydantic_ai.messages import InstructionPart, ModelResponse, TextPart, ToolCallPart, UserPromptPart
from pydantic_ai.models import ModelRequestContext, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from swarmhooks.api import Swarm
from swarmhooks.core.delivery.fence import without_brief
from swarmhooks.frameworks._conversation import Conversation, Request, logger
from swarmhooks.frameworks._messages import joined
from swarmhooks.frameworks._pydantic_ai.messages import add_part, plain_messages, rewritten, summary_in
from swarmhooks.frameworks._pydantic_ai.tool_calls import note_refusals, run_tool
from swarmhooks.frameworks._roster import Job, Roster, caller


class SwarmCapability(AbstractCapability[Any]):
    def __init__(
        self,
        swarm: Swarm,
        *,
        role: str | None = None,
        task: str | None = None,
        cwd: str | PathLike[str] | None = None,
        claim: bool = False,
    ) -> None:
        """`role` is the agent's name by default."""
        self._roster = Roster.of(swarm)
        self._role = role
        self._job = Job(task, cwd, claim)
        self._parent: Conversation | None = None
        self._brief = InstructionPart("")
        self._compacting = False

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        """Compaction goes to the first capability that offers it."""
        return CapabilityOrdering(position="outermost")

    async def for_run(self, ctx: RunContext[Any]) -> SwarmCapability:
        mine = copy(self)
        mine._parent = caller.get()
        return mine

    async def wrap_run(self, ctx: RunContext[Any], *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        try:
            result = await handler()
        except Exception:
            await self._end(ctx, failed=True)
            raise
        if not (
            isinstance(result.output, DeferredToolRequests) and result.output.approvals + result.output.calls
        ):
            await self._end(ctx, failed=False)
        return result

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Runs after every history processor, so it sees what the model will."""
        request, model = request_context, request_context.model
        conversation = await self._conversation(ctx, model.model_name)
        await note_refusals(conversation, request.messages[-1])
        parts = request.model_request_parameters.instruction_parts or []
        changes = await to_thread(
            conversation.before_model,
            InstructionPart.join(parts) or "",
            plain_messages(request.messages),
            request.model_settings or {},
            summary=summary_in(request.messages),
            limit=model.context_window,
        )
        if changes.refusal:
            raise SkipModelRequest(ModelResponse([TextPart(changes.refusal)]))
        request.model_request_parameters = replace(
            request.model_request_parameters, instruction_parts=self._instructions(parts, changes.system)
        )
        _apply(changes, request, ctx)
        return request

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        conversation = await self._conversation(ctx)
        reply = await to_thread(
            conversation.after_model,
            response.text or "",
            response.usage.total_tokens,
            calls_tools=bool(response.tool_calls),
        )
        if reply is None:
            return response
        kept = [] if reply.withheld else [part for part in response.parts if not isinstance(part, TextPart)]
        return replace(response, parts=[TextPart(reply.text), *kept])

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        return await run_tool(await self._conversation(ctx), ctx, call, args, handler)

    async def compact_history(
        self, ctx: RunContext[Any], request: CompactionRequest
    ) -> CompactionResult | None:
        """Leaves the summary to the other capabilities, with the state to keep as their `focus`."""
        if self._compacting or ctx.root_capability is None:
            return None
        conversation = await self._conversation(ctx)
        wanted = await to_thread(conversation.compacting, plain_messages(request.messages))
        if wanted.refused or wanted.messages is not None:
            logger.warning("Pydantic AI lets no hook block a compaction or rewrite what is summarised")
        self._compacting = True
        try:
            focus = joined(request.focus or "", wanted.keep) or None
            result = await ctx.root_capability.compact_history(ctx, replace(request, focus=focus))
        finally:
            self._compacting = False
        if result is not None:
            await to_thread(self._compacted, conversation, result)
        return result

    def _compacted(self, conversation: Conversation, result: CompactionResult) -> None:
        result.part.content = conversation.compacted(result.part.content or "") or result.part.content
        # The request was prepared before the compaction, and is not prepared again.
        self._brief.content = conversation.session.system_transform()

    def _instructions(self, parts: list[InstructionPart], system: str) -> list[InstructionPart]:
        """The agent's own parts stay as they are, unless a hook rewrote them."""
        own = without_brief(system)
        if own != (InstructionPart.join(parts) or ""):
            parts = [InstructionPart(own)] if own else []
        self._brief = InstructionPart(system.removeprefix(own).strip())
        return [*parts, self._brief] if self._brief.content else parts

    async def _conversation(self, ctx: RunContext[Any], model: str | None = None) -> Conversation:
        agent = self._role or (ctx.agent.name if ctx.agent else None)
        key = str(ctx.conversation_id or ctx.run_id)
        return await to_thread(
            self._roster.open,
            key,
            agent,
            model=model,
            parent=self._parent,
            job=self._job,
            role_given=bool(self._role),
        )

    async def _end(self, ctx: RunContext[Any], *, failed: bool) -> None:
        conversation = await self._conversation(ctx)
        await to_thread(self._roster.end_run, conversation, failed=failed, close=self._parent is not None)


def _apply(changes: Request, request: ModelRequestContext, ctx: RunContext[Any]) -> None:
    request.messages = (
        list(request.messages) if changes.messages is None else rewritten(request.messages, changes.messages)
    )
    if changes.update:
        update = UserPromptPart(changes.update)
        add_part(ctx.messages, update)
        add_part(request.messages, update)
    if changes.settings:
        request.model_settings = cast(ModelSettings, {**(request.model_settings or {}), **changes.settings})
    if changes.model:
        request.model = infer_model(changes.model)
