"""Checks a parsed document's shape, and names the field that is wrong."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from swarmhooks.errors import SwarmError

Check = Callable[[Any, str], None]

_MAX_KEY_CHARS = 60


def wrong(field: str, problem: str) -> SwarmError:
    return SwarmError(f"{field}: {problem}" if field else problem)


def below(field: str, key: object) -> str:
    return f"{field}.{str(key)[:_MAX_KEY_CHARS]}".removeprefix(".")


def holding(test: Callable[[Any], object], expected: str) -> Check:
    def check(value: Any, field: str) -> None:
        if not test(value):
            raise wrong(field, f"must be {expected}")

    return check


TEXT = holding(lambda value: isinstance(value, str), "text")
SOME_TEXT = holding(lambda value: isinstance(value, str) and value, "text that is not empty")
OBJECT = holding(lambda value: isinstance(value, dict), "an object")
LIST = holding(lambda value: isinstance(value, list), "a list")


def one_of(choices: Collection[str]) -> Check:
    return holding(lambda value: isinstance(value, str) and value in choices, f"one of {', '.join(choices)}")


def set_of(choices: Collection[str], *, may_be_empty: bool) -> Check:
    def check(value: Any, field: str) -> None:
        LIST(value, field)
        if not (value or may_be_empty):
            raise wrong(field, "must not be empty")
        for index, item in enumerate(value):
            one_of(choices)(item, f"{field}[{index}]")
            if item in value[:index]:
                raise wrong(field, f"lists {item} twice")

    return check


def text_by_name(value: Any, field: str) -> None:
    OBJECT(value, field)
    for key, item in value.items():
        TEXT(item, below(field, key))


def record(fields: Mapping[str, Check], *required: str, closed: bool = True) -> Check:
    def check(value: Any, field: str) -> None:
        OBJECT(value, field)
        for key, item in value.items():
            if key in fields:
                fields[key](item, below(field, key))
            elif closed:
                raise wrong(below(field, key), f"unknown key; allowed here: {', '.join(fields)}")
        for key in required:
            if key not in value:
                raise wrong(below(field, key), "is missing")

    return check
