"""Reads a host's JSON without trusting its shape."""

import json
import re
from collections.abc import Mapping
from typing import Any

from swarmhooks.errors import SwarmError

MAX_PAYLOAD_BYTES = 16 * 1024 * 1024
_SNIFFED_BYTES = 4096
_EVENT_NAME = re.compile(rb'"(hook_event_name|hookEventName)"\s*:\s*"(\w+)"')
_WHEREABOUTS = re.compile(rb'"(cwd|cursor_version)"\s*:\s*"([^"\\]*)"')
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")


class TooLarge(SwarmError):
    """The payload may well be sound, but is past what we read."""


def parse(stdin: bytes) -> dict[str, Any]:
    if len(stdin) > MAX_PAYLOAD_BYTES:
        raise TooLarge(f"the payload is larger than {MAX_PAYLOAD_BYTES // 2**20} MiB")
    if not stdin.strip():
        raise SwarmError("there is no payload on stdin")
    try:
        # Tool output can be any bytes, and hosts cut text in the middle of a surrogate pair.
        payload = json.loads(stdin.decode("utf-8-sig", "replace"))
        if _SURROGATE_ESCAPE.search(stdin):
            payload = json.loads(json.dumps(payload, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise TooLarge("the payload is nested too deeply") from None
    except ValueError as error:
        raise SwarmError(f"the payload is not valid JSON ({error})") from None
    if not isinstance(payload, dict):
        raise SwarmError("the payload is not a JSON object")
    return payload


def salvage(stdin: bytes) -> dict[str, Any]:
    """The event's name, directory and sender, where the start of an unreadable payload shows them."""
    found = (*_EVENT_NAME.findall(stdin, 0, _SNIFFED_BYTES), *_WHEREABOUTS.findall(stdin, 0, _SNIFFED_BYTES))
    return {name.decode(): value.decode(errors="replace") for name, value in reversed(found)}


def first(fields: Mapping[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def text(fields: Mapping[str, Any], *names: str) -> str:
    """The first of these fields that holds text, else ""."""
    return next((value for name in names if isinstance(value := fields.get(name), str) and value), "")


def section(fields: Mapping[str, Any], *path: str) -> Mapping[str, Any]:
    """The object at this path, else an empty one."""
    for name in path:
        value = fields.get(name)
        fields = value if isinstance(value, dict) else {}
    return fields


def objects(fields: Mapping[str, Any], name: str) -> list[Mapping[str, Any]]:
    """The objects in this list, else none."""
    items = fields.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def count(fields: Mapping[str, Any], *names: str) -> int | None:
    """The sum of these fields, or None when none holds a positive whole number."""
    numbers = (fields.get(name) for name in names)
    return sum(number for number in numbers if type(number) is int and 0 < number < 2**40) or None


def output_text(result: object) -> str:
    """A tool's result as text, be it text already, a list of parts or an object around either."""
    if isinstance(result, list):
        return "\n".join(filter(None, map(output_text, result)))
    if isinstance(result, dict):
        keys = ("stdout", "stderr", "text", "content", "output", "file")
        return output_text([result[key] for key in keys if key in result])
    return result if isinstance(result, str) else ""
