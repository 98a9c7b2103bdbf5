"""Open Agent Harness definitions: one hook a file."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from swarmhooks.features.declared.model import CAPABILITIES, HARNESS_EVENTS, Command, Hook, Http, Question
from swarmhooks.features.declared.shapes import (
    SOME_TEXT,
    TEXT,
    below,
    holding,
    one_of,
    record,
    set_of,
    text_by_name,
    wrong,
)

LookUp = Callable[[str], str | None]

_VARIABLE = re.compile(r"\$\{env\.(\w+)\}")
_DEEPEST_TEXT = 3
_NAME = holding(
    lambda value: isinstance(value, str) and re.fullmatch(r"[a-zA-Z0-9._-]+", value),
    "text made of ASCII letters, digits, `.`, `_` and `-`",
)
_SECONDS = holding(
    lambda value: type(value) in (int, float) and value >= 1 and value % 1 == 0, "a whole number from 1 up"
)


def _check_source(value: Any, field: str) -> None:
    record({"inline": SOME_TEXT, "file": SOME_TEXT})(value, field)
    if len(value) != 1:
        raise wrong(field, "must hold either inline or file")


_COMMON = {"type": TEXT, "timeout_seconds": _SECONDS}
_METHOD = one_of(("GET", "POST", "PUT", "PATCH", "DELETE"))
_HANDLERS = {
    "command": record({**_COMMON, "command": SOME_TEXT, "cwd": TEXT, "environment": text_by_name}, "command"),
    "http": record({**_COMMON, "url": TEXT, "method": _METHOD, "headers": text_by_name}, "url"),
    "prompt": record({**_COMMON, "prompt": _check_source, "model_ref": SOME_TEXT}, "prompt"),
    "agent": record({**_COMMON, "agent": SOME_TEXT, "task": _check_source}, "agent", "task"),
}


def _check_handler(value: Any, field: str) -> None:
    record({"type": one_of(_HANDLERS)}, "type", closed=False)(value, field)
    _HANDLERS[value["type"]](value, field)


_DEFINITION = record(
    {
        "name": _NAME,
        "events": set_of(HARNESS_EVENTS, may_be_empty=False),
        "matcher": SOME_TEXT,
        "handler": _check_handler,
        "capabilities": set_of(CAPABILITIES, may_be_empty=True),
    },
    *("name", "events", "handler"),
)


def read_definition(document: Any, source: str, env: LookUp) -> Hook:
    fields = _expanded(document, "", env, _DEEPEST_TEXT)
    _DEFINITION(fields, "")
    return Hook(
        fields["name"],
        source,
        {event: event for event in fields["events"]},
        _handler(fields["handler"]),
        matcher=fields.get("matcher", ""),
        capabilities=frozenset(fields.get("capabilities", ())),
        timeout=fields["handler"].get("timeout_seconds"),
    )


def _expanded(value: Any, field: str, env: LookUp, depth: int) -> Any:
    def look_up(match: re.Match[str]) -> str:
        if (text := env(match[1])) is None:
            raise wrong(field, f"the environment variable {match[1]} is not set")
        return text

    if isinstance(value, str):
        return _VARIABLE.sub(look_up, value)
    if depth and isinstance(value, list):
        return [_expanded(item, field, env, depth - 1) for item in value]
    if depth and isinstance(value, dict):
        return {str(key): _expanded(item, below(field, key), env, depth - 1) for key, item in value.items()}
    return value


def _handler(fields: Mapping[str, Any]) -> Command | Http | Question:
    match fields["type"]:
        case "command":
            return Command(fields["command"], fields.get("cwd", ""), fields.get("environment", {}))
        case "http":
            return Http(fields["url"], fields.get("method", "POST"), fields.get("headers", {}))
        case "prompt":
            return Question(**fields["prompt"], model=fields.get("model_ref"))
    return Question(**fields["task"], agent=fields["agent"])
