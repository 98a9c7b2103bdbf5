"""Keeps each config file's last valid values, which stay in force while the file is broken or away."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from swarmhooks import __version__
from swarmhooks.core.settings.validation import Layer, Location, find_problems
from swarmhooks.system.files import write_atomically

MAX_SALVAGED_MISTAKES = 50
BLANK = ""
"""The content of a file with not even a comment in it."""


def valid_values(
    content: Layer | str | None, record_path: Path, name_key: Callable[[Location], str]
) -> tuple[Layer, list[str]]:
    """The values to use and what is wrong. `content` is the file's values, why it has none, or absent."""
    if content is None:
        with suppress(OSError):
            record_path.unlink()
    if content is None or content == BLANK:
        # A blank file leaves the record be: a writer empties the file first, and may then break it.
        return {}, []
    record = _read(record_path)
    # The record doubles as proof of validity, which spares a hook process pydantic.
    if record == {"version": __version__, "values": content}:
        return record["values"], []
    if isinstance(content, str):
        problems = [content]
    else:
        problems = [f"{name_key(location)}: {allowed}" for location, allowed in find_problems(content)]
        if not problems:
            with suppress(OSError):
                write_atomically(record_path, json.dumps({"version": __version__, "values": content}))
            return content, []
    if record.get("values"):
        kept = _values_of(record)
        return kept, [
            *problems[:-1],
            f"{problems[-1]}; its last valid settings and rules stay in force",
        ]
    if isinstance(content, str):
        return {}, [f"{content}; none of its settings or rules apply"]
    return _salvaged(content), problems


def last_rules(record_path: Path) -> Layer:
    """What the file last forbade. Its other settings, which may loosen or run something, went with it."""
    record = _read(record_path)
    guard = _values_of(record).get("guard", {}) if record else {}
    rules = {key: value for key, value in guard.items() if value and value != "continue"}
    return {"guard": rules} if rules else {}


def _values_of(record: dict[str, Any]) -> Layer:
    values: Layer = record["values"]
    return values if record["version"] == __version__ else _salvaged(values)


def _read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        return {"version": record["version"], "values": dict(record["values"])}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _salvaged(layer: Layer) -> Layer:
    """One mistyped key must not take every guard rule with it."""
    layer = dict(json.loads(json.dumps(layer, default=str)))
    for _ in range(MAX_SALVAGED_MISTAKES):
        if not (wrong := find_problems(layer)):
            return layer
        _drop(layer, wrong[0][0])
    return {}


def _drop(values: Any, location: Location) -> bool:
    """Removes the deepest value on the way to the location."""
    if not location or not isinstance(values, dict | list):
        return False
    key: Any = location[0]
    if key not in (values if isinstance(values, dict) else range(len(values))):
        return False
    if not _drop(values[key], location[1:]):
        del values[key]
    return True
