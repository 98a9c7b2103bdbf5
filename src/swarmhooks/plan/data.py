"""Reading the JSON and YAML that tools keep, which people also edit by hand."""

import json
import re
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.plan.model import MAX_NESTING
from swarmhooks.text.markdown import MAX_LINES, check_conflicts

Record = dict[str, Any]

_FRONT_MATTER = re.compile(r"\s*(?:<!--.*-->\s*)?---[ \t]*\n")
_FRONT_MATTER_END = re.compile(r"^---[ \t]*$", re.MULTILINE)
_TITLE = re.compile(r'"title"\s*:\s*("(?:[^"\\\n]|\\.)*+")')
_FIELD = re.compile(r"^( *+(?:- )?[\w.-]++: ++)(.+)$", re.MULTILINE)
_WELL_FORMED = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^']|'')*+'?|\[[^@]*\]|[|>][-+\d]*) *(?:#.*)?""")


def check_text(text: str, name: str) -> None:
    check_conflicts(text, name)
    if text.count("\n") > MAX_LINES:
        raise SwarmError(f"{name} has more than {MAX_LINES:,} lines. Archive finished tasks.")


def read_json(text: str, name: str) -> Any:
    check_text(text, name)
    try:
        value = json.loads(text, strict=False)
    except ValueError as error:
        raise SwarmError(f"{name} is not valid JSON ({error}). Repair it.") from None
    except RecursionError:
        raise _too_deep(name) from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        inner = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        if not (level := [item for items in inner for item in items]):
            return value
    raise _too_deep(name)


def read_yaml(text: str, name: str) -> Record:
    """Every scalar is a string. Values that a tool should have quoted, such as `{root}/docs`, are."""
    import yaml

    check_text(text, name)
    try:
        try:
            value = _load_yaml(text, name)
        except yaml.YAMLError:
            value = _load_yaml(_FIELD.sub(_quoted, text), name)
    except yaml.YAMLError as error:
        raise SwarmError(f"{name} is not valid YAML ({' '.join(str(error).split())}). Repair it.") from None
    return record(value)


def front_matter(text: str, name: str) -> Record | None:
    start = _FRONT_MATTER.match(text)
    end = start and _FRONT_MATTER_END.search(text, start.end())
    return read_yaml(text[start.end() : end.start()], name) if start and end else None


def title_lines(text: str) -> dict[str, int]:
    """The line on which each "title" of a JSON file first stands."""
    lines: dict[str, int] = {}
    line, position = 1, 0
    for found in _TITLE.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        lines.setdefault(words(json.loads(found[1], strict=False)), line)
    return lines


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(value: object) -> list[str]:
    return list(filter(None, map(words, value if isinstance(value, list) else [value])))


def words(value: object) -> str:
    # JSON can spell half a surrogate pair, which nothing downstream could encode.
    text = str(value) if isinstance(value, str | int | float) else ""
    return " ".join(text.encode(errors="replace").decode().split())


def number(value: object, default: float) -> float:
    found = re.fullmatch(r"[pP]?(-?\d{1,15}(?:\.\d+)?)", words(value))
    return float(found[1]) if found else default


def numbers_in(name: str) -> tuple[int, ...]:
    """Sorts "task-9" before "task-10"."""
    return tuple(map(int, re.findall(r"\d{1,15}", name)))


def _load_yaml(text: str, name: str) -> Any:
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    # The C loader overflows the stack on deep nesting.
    for event in yaml.parse(text, loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise _too_deep(name)
    return yaml.load(text, loader)


def _quoted(field: re.Match[str]) -> str:
    value = field[2].rstrip()
    is_risky = (
        value.startswith(tuple("{[@`*%!&\"'")) or ": " in value.partition(" #")[0] or value.endswith(":")
    )
    return (
        field[1] + json.dumps(value, ensure_ascii=False)
        if is_risky and not _WELL_FORMED.fullmatch(value)
        else field[0]
    )


def _too_deep(name: str) -> SwarmError:
    return SwarmError(f"{name} is nested more than {MAX_NESTING} deep. Flatten it.")
