"""Stands in for an agent's model during one request, and applies the hooks to it."""

from asyncio import to_thread
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any, cast
from uuid import uuid4

from agents import Model, ModelProvider, ModelResponse, Usage
from agents.util._approvals import parse_function_tool_arguments
from openai.types.responses import Response, ResponseCompletedEvent, ResponseOutputItemDoneEvent

from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._messages import Plain, restore
from swarmhooks.frameworks._openai_agents import items

_POSITIONAL = "system_instructions input model_settings tools output_schema handoffs tracing".split()


class HookedModel:
    """No subclass, so that whatever else the SDK asks of a model goes to the real one."""

    def __init__(
        self, model: Model, provider: ModelProvider, conversation: Conversation, *, server_history: bool
    ) -> None:
        self._real = model
        self._provider = provider
        self._conversation = conversation
        self._server_history = server_history

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._real.__class__

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)

    async def get_response(self, *positional: Any, **named: Any) -> ModelResponse:
        request = dict(zip(_POSITIONAL, positional, strict=False)) | named
        if refusal := await to_thread(self._prepare, request):
            return ModelResponse([items.message(refusal)], Usage(), None)
        response = await self._real.get_response(**request)
        output = await to_thread(self._reviewed, request, response.output, response.usage.total_tokens)
        return replace(response, output=output)

    async def stream_response(self, *positional: Any, **named: Any) -> AsyncIterator[Any]:
        request = dict(zip(_POSITIONAL, positional, strict=False)) | named
        if refusal := await to_thread(self._prepare, request):
            yield _completed(refusal)
            return
        streamed = []
        async with aclosing(cast(AsyncGenerator[Any, None], self._real.stream_response(**request))) as events:
            async for event in events:
                if isinstance(event, ResponseOutputItemDoneEvent):
                    streamed.append(event.item)
                if isinstance(event, ResponseCompletedEvent):
                    response = event.response
                    tokens = response.usage.total_tokens if response.usage else None
                    response.output = await to_thread(
                        self._reviewed, request, response.output or streamed, tokens
                    )
                yield event

    def _prepare(self, request: dict[str, Any]) -> str:
        """Changes the request, or returns the reason for making none."""
        history, settings = request["input"], request["model_settings"]
        history = self._with_updates(history)
        changes = self._conversation.before_model(
            request["system_instructions"] or "",
            [items.plain(item) for item in history],
            {name: value for name, value in vars(settings).items() if value is not None},
            summary=items.summary_in(history),
            whole_history=not self._server_history,
        )
        if changes.messages is not None:
            history = restore(history, changes.messages, items.plain, items.build)
        if changes.update:
            history.append(_update(changes.update))
            for last in request["input"][-1:]:
                self._conversation.inserted.append(
                    (len(request["input"]) - 1, items.plain(last), changes.update)
                )
        if changes.model:
            self._real = self._provider.get_model(changes.model)
        request.update(
            system_instructions=changes.system or None,
            input=history,
            model_settings=replace(settings, **changes.settings) if changes.settings else settings,
        )
        return changes.refusal

    def _with_updates(self, history: Sequence[Any]) -> list[Any]:
        """The SDK's history takes no additions, so earlier updates are put back where they were."""
        inserted = self._conversation.inserted
        inserted[:] = [
            (index, before, text)
            for index, before, text in inserted
            if index < len(history) and items.plain(history[index]) == before
        ]
        whole = list(history)
        for index, _, text in reversed(inserted):
            whole.insert(index + 1, _update(text))
        return whole

    def _reviewed(self, request: dict[str, Any], output: list[Any], tokens: int | None) -> list[Any]:
        if self._server_history:
            self._conversation.inserted.clear()
        _spare_unreadable_calls(request["tools"], output)
        calls_tools = any(item.type.endswith("_call") for item in output)
        reply = self._conversation.after_model(items.text_in(output), tokens, calls_tools=calls_tools)
        return output if reply is None else items.with_reply(output, reply)


def _spare_unreadable_calls(tools: Sequence[Any], output: Sequence[Any]) -> None:
    """Given an approval callback, the SDK would ask a person about any call that is not valid JSON."""
    calls = (item for item in output if item.type == "function_call")
    unreadable = {call.name for call in calls if parse_function_tool_arguments(call.arguments) is None}
    for tool in tools:
        if tool.name in unreadable and (stop_asking := getattr(tool, "swarmhooks_stop_asking", None)):
            stop_asking()


def _update(text: str) -> Any:
    return items.build(Plain("user", text), None)


def _completed(text: str) -> ResponseCompletedEvent:
    response = Response.model_construct(
        id=f"resp_{uuid4().hex}", status="completed", output=[items.message(text)]
    )
    return ResponseCompletedEvent.model_construct(
        type="response.completed", sequence_number=0, response=response
    )
