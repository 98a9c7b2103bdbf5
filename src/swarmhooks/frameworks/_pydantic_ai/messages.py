"""Reads and changes Pydantic AI's messages. Each part is one message to the hooks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_ai.messages import (
    BaseToolReturnPart,
    CompactionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
)

from swarmhooks.frameworks._messages import Plain, restore

_Entry = tuple[Any, Any]
"""A part, and the message that holds it."""


def plain_messages(messages: Sequence[ModelMessage]) -> list[Plain]:
    return [_plain(entry) for entry in _entries(messages)]


def rewritten(messages: Sequence[ModelMessage], wanted: Sequence[Plain]) -> list[ModelMessage]:
    entries = restore(_entries(messages), wanted, _plain, _build)
    groups = (list(group) for _, group in groupby(entries, lambda entry: id(entry[0])))
    return [replace(group[0][0], parts=[part for _, part in group]) for group in groups]


def summary_in(messages: Sequence[ModelMessage]) -> str:
    """A provider's own summary is unreadable, so its id stands in."""
    parts = (part for _, part in reversed(_entries(messages)) if isinstance(part, CompactionPart))
    return next((part.content or part.id or "" for part in parts), "")


def add_part(messages: list[ModelMessage], part: UserPromptPart) -> None:
    if messages and isinstance(last := messages[-1], ModelRequest):
        if not any(one is part for one in last.parts):
            messages[-1] = replace(last, parts=[*last.parts, part])
    else:
        messages.append(ModelRequest([part]))


def _entries(messages: Sequence[ModelMessage]) -> list[_Entry]:
    return [(message, part) for message in messages for part in message.parts]


def _plain(entry: _Entry) -> Plain:
    message, part = entry
    if isinstance(part, BaseToolReturnPart):
        return Plain("tool", part.content if isinstance(part.content, str) else part.model_response_str())
    content = getattr(part, "content", None)
    pieces = content if isinstance(content, list | tuple) else [content]
    text = "\n".join(piece for piece in pieces if isinstance(piece, str))
    if isinstance(message, ModelResponse):
        return Plain("assistant", text)
    if isinstance(part, SystemPromptPart):
        return Plain("system", text)
    # What a tool adds to its result comes as a user part, too.
    is_prompt = isinstance(part, UserPromptPart) and not any(
        isinstance(one, ToolReturnPart) for one in message.parts
    )
    return Plain("user" if is_prompt else "tool", text)


def _build(wanted: Plain, original: _Entry | None) -> _Entry:
    if original is not None and hasattr(original[1], "content"):
        return original[0], replace(original[1], content=wanted.content)
    if wanted.role == "assistant":
        return ModelResponse([]), TextPart(wanted.content)
    return ModelRequest([]), (SystemPromptPart if wanted.role == "system" else UserPromptPart)(wanted.content)
