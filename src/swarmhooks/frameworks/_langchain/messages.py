"""Reads and changes LangChain's messages."""

from collections.abc import Sequence
from typing import TypeVar

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, SystemMessage

from swarmhooks.frameworks._messages import Plain, joined

MessageT = TypeVar("MessageT", bound=BaseMessage)
_ROLES = {"human": "user", "ai": "assistant"}


def plain(message: BaseMessage) -> Plain:
    return Plain(_ROLES.get(message.type, message.type), str(message.text))


def build(wanted: Plain, original: AnyMessage | None) -> AnyMessage:
    if original is not None:
        return with_text(original, wanted.content)
    if wanted.role == "assistant":
        return AIMessage(wanted.content)
    return SystemMessage(wanted.content) if wanted.role == "system" else HumanMessage(wanted.content)


def with_text(message: MessageT, text: str) -> MessageT:
    """Images, reasoning and tool calls stay."""
    blocks = [] if isinstance(message.content, str) else message.content
    others = [block for block in blocks if isinstance(block, dict) and block.get("type") != "text"]
    content = [*others, *([{"type": "text", "text": text}] if text else [])] if others else text
    return message.model_copy(update={"content": content})


def with_note(message: MessageT, note: str) -> MessageT:
    if not note:
        return message
    old = message.content
    content = joined(old, note) if isinstance(old, str) else [*old, {"type": "text", "text": note}]
    return message.model_copy(update={"content": content})


def is_summary(message: BaseMessage) -> bool:
    return message.additional_kwargs.get("lc_source") == "summarization"


def summary_in(messages: Sequence[BaseMessage]) -> str:
    return next((str(message.text) for message in reversed(messages) if is_summary(message)), "")
