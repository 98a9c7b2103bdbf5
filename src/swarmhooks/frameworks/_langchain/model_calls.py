"""Applies the hooks to one model call."""

from dataclasses import replace
from typing import Any

from langchain.agents.middleware import ExtendedModelResponse, ModelRequest, ModelResponse
from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langgraph.types import Command

from swarmhooks.frameworks._conversation import Conversation
from swarmhooks.frameworks._langchain.messages import build, plain, summary_in, with_note, with_text
from swarmhooks.frameworks._messages import restore


def name_of(model: BaseChatModel) -> str | None:
    names = (getattr(model, attribute, None) for attribute in ("model_name", "model", "model_id"))
    return next((name for name in names if isinstance(name, str)), None)


class ModelCall:
    """`request` is what to send, unless `refusal` is the answer already."""

    def __init__(self, conversation: Conversation, request: ModelRequest[Any]) -> None:
        system = request.system_message or SystemMessage("")
        changes = conversation.before_model(
            str(system.text),
            [plain(message) for message in request.messages],
            request.model_settings,
            summary=summary_in(request.messages),
            limit=(getattr(request.model, "profile", None) or {}).get("max_input_tokens"),
        )
        self._conversation = conversation
        self.refusal: ModelResponse[Any] | None = None
        if changes.refusal:
            self.refusal = ModelResponse([AIMessage(changes.refusal)])
        messages = list(request.messages)
        if changes.messages is not None:
            messages = restore(messages, changes.messages, plain, build)
        self._stored = None
        if changes.update:
            messages[-1:] = [with_note(messages[-1] if messages else HumanMessage(""), changes.update)]
            # Under its old id, the message replaces the stored one.
            self._stored = [with_note(last, changes.update) for last in request.state["messages"][-1:]]
        self.request = request.override(
            system_message=_system(system, changes.system),
            messages=messages,
            model=init_chat_model(changes.model) if changes.model else request.model,
            model_settings={**request.model_settings, **changes.settings},
        )

    def finish(self, response: ModelResponse[Any]) -> ExtendedModelResponse[Any]:
        command: Command[Any] | None = Command(update={"messages": self._stored}) if self._stored else None
        return ExtendedModelResponse(self._reviewed(response), command)

    def _reviewed(self, response: ModelResponse[Any]) -> ModelResponse[Any]:
        message = next((one for one in response.result if isinstance(one, AIMessage)), None)
        if message is None:
            return response
        tokens = message.usage_metadata["total_tokens"] if message.usage_metadata else None
        reply = self._conversation.after_model(
            str(message.text), tokens, calls_tools=bool(message.tool_calls)
        )
        if reply is None:
            return response
        if reply.withheld:
            return ModelResponse(
                [AIMessage(reply.text, id=message.id, usage_metadata=message.usage_metadata)]
            )
        result = [with_text(one, reply.text) if one is message else one for one in response.result]
        return replace(response, result=result)


def _system(message: SystemMessage, text: str) -> SystemMessage | None:
    """Adding a block keeps the cache markers on those before it."""
    if not text:
        return None
    old = str(message.text)
    if isinstance(message.content, list) and text.startswith(old):
        return with_note(message, text[len(old) :].strip())
    return with_text(message, text)
