"""Checks one config file's values against the schema, and builds the settings from checked values."""

import dataclasses
import json
import typing
from functools import cache
from typing import Any

from swarmhooks.core.feature import sections
from swarmhooks.core.settings.schema import Config

Layer = dict[str, Any]
Location = tuple[str | int, ...]


def find_problems(layer: Layer) -> list[tuple[Location, str]]:
    """Each wrong key with what is allowed there."""
    from pydantic import ValidationError

    try:
        # JSON mode takes arrays for tuples while staying strict about "4000" and true.
        _adapter().validate_json(json.dumps(layer, default=str), strict=True, extra="forbid")
    except ValidationError as error:
        return [
            (found["loc"], _explain(found["type"], found["loc"], found["msg"])) for found in error.errors()
        ]
    return []


def key_name(location: Location) -> str:
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def build(layer: Layer) -> Config:
    own = {
        key: _build(_field_type(Config, key), value) for key, value in layer.items() if key not in sections()
    }
    theirs = {name: _build(one.kind, layer.get(name, one.kind())) for name, one in sections().items()}
    return Config(**own, sections=theirs)


@cache
def file_schema() -> type:
    """A whole config file as one dataclass: the core's keys, then each feature's."""
    kinds = {**typing.get_type_hints(Config), **{name: one.kind for name, one in sections().items()}}
    del kinds["sections"]
    fields = [(name, kind, dataclasses.field(default_factory=kind)) for name, kind in kinds.items()]
    return dataclasses.make_dataclass("Config", fields)


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(file_schema())


def _explain(error_type: str, location: Location, message: str) -> str:
    if error_type != "unexpected_keyword_argument":
        return message[0].lower() + message[1:]
    section: Any = file_schema()
    for part in location[:-1]:
        section = _item_type(section) if isinstance(part, int) else _field_type(section, part)
    return "unknown key; allowed here: " + ", ".join(field.name for field in dataclasses.fields(section))


def _build(kind: Any, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_build(_item_type(kind), item) for item in value)
    if not isinstance(value, dict):
        return value
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{key: _build(_field_type(kind, key), item) for key, item in value.items()})
    return {key: _build(_item_type(kind), item) for key, item in value.items()}


def _field_type(kind: Any, key: str) -> Any:
    if not dataclasses.is_dataclass(kind):
        return _item_type(kind)
    hint = typing.get_type_hints(kind)[key]
    members = typing.get_args(hint)
    return members[0] if type(None) in members else hint


def _item_type(container: Any) -> Any:
    members = [member for member in typing.get_args(container) if member is not Ellipsis]
    return members[-1] if members else Any
