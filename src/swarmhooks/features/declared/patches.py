"""Applies a handler's rewrite to the payload, as far as its capabilities go."""

from collections.abc import Callable, Mapping
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.features.declared.answers import Answer
from swarmhooks.features.declared.model import CAPABILITY_OF_PART, PART_OF_EVENT, SUPPRESS, Hook, Payload
from swarmhooks.features.declared.shapes import SOME_TEXT, TEXT, holding, record

_NUMBER = holding(lambda value: type(value) in (int, float), "a number")
_MESSAGES = holding(
    lambda value: (
        isinstance(value, list)
        and all(isinstance(one, dict) and isinstance(one.get("role"), str) for one in value)
    ),
    "a list of messages, each with a role",
)
_SETTABLE = {
    "model_request": {
        **dict.fromkeys(("model", "model_ref"), SOME_TEXT),
        **dict.fromkeys(("temperature", "topP", "maxTokens"), _NUMBER),
        "messages": _MESSAGES,
    },
    "model_response": {"text": TEXT, "finishReason": TEXT},
    "context": {"messages": _MESSAGES, "summaryText": TEXT},
}


def patched(payload: Payload, event: str, hook: Hook, answer: Answer, drop: Callable[[str], None]) -> Payload:
    """`drop` is told what was left out, and why."""

    def allowed(what: str, part: str, capability: str | None) -> bool:
        if part != PART_OF_EVENT.get(event):
            drop(f"its {what} was dropped: {hook.events.get(event, event)} has no such part")
        elif capability not in hook.capabilities:
            drop(f"its {what} was dropped: it lacks the capability {capability}")
        return part == PART_OF_EVENT.get(event) and capability in hook.capabilities

    for part, patch in answer.patch.items():
        if allowed(f"rewrite of {part[:40]}", part, CAPABILITY_OF_PART.get(part)):
            try:
                payload = _with(payload, part, patch)
            except SwarmError as error:
                drop(f"its rewrite was dropped: {error}")
    if answer.suppress and allowed("suppression of tool_output", "tool_output", SUPPRESS):
        payload = {**payload, "tool_output": ""}
    return payload


def _with(payload: Payload, part: str, patch: Any) -> Payload:
    old = payload.get(part)
    if part not in _SETTABLE:
        both_objects = isinstance(old, Mapping) and isinstance(patch, dict)
        return {
            **payload,
            part: {**payload[part], **patch} if both_objects else "" if patch is None else patch,
        }
    record(_SETTABLE[part], closed=False)(patch, part)
    if part != "context":
        patch = {key: value for key, value in patch.items() if key in _SETTABLE[part]}
    if part == "model_request" and (model := patch.pop("model_ref", None) or patch.get("model")):
        payload, patch = {**payload, "model_ref": model}, {**patch, "model": model}
    return {**payload, part: _merged(old, patch)}


def _merged(old: Any, patch: Any) -> Any:
    if not (isinstance(old, Mapping) and isinstance(patch, dict)):
        return patch
    return {**old, **{key: _merged(old.get(key), value) for key, value in patch.items()}}
