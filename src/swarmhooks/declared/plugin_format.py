"""hooks.json: a plugin's (event, matcher, commands) and Copilot's version 1."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from swarmhooks.declared.model import Command, Dialect, Hook, Plugin, event_named
from swarmhooks.declared.shapes import (
    LIST,
    OBJECT,
    SOME_TEXT,
    TEXT,
    below,
    holding,
    one_of,
    record,
    text_by_name,
    wrong,
)
from swarmhooks.errors import SwarmError

_LEADING_ROOT = re.compile(r"""^(["']?)(?:\.|\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?)/""")
_PATH_ONLY = re.compile(r"""(?:[^\s"'`;&|<>()\\=]|\\.|"[^"`(]*"|'[^']*')+""")
_SECONDS = holding(lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0")
_MATCHER = holding(lambda value: value is None or isinstance(value, str), "text")
_FILE = record({"version": holding(lambda value: value == 1, "1"), "hooks": OBJECT}, "hooks", closed=False)
_GROUP = record({"matcher": _MATCHER, "hooks": LIST}, closed=False)
_ENTRY = record(
    {
        "type": one_of(["command"]),
        **dict.fromkeys(("command", "bash", "powershell"), SOME_TEXT),
        **dict.fromkeys(("timeout", "timeoutSec"), _SECONDS),
        "matcher": _MATCHER,
        "cwd": TEXT,
        "env": text_by_name,
    },
    closed=False,
)


def is_hooks_file(document: Any) -> bool:
    if not isinstance(document, dict) or "handler" in document or "events" in document:
        return False
    return "hooks" in document or any(event_named(str(key)) for key in document)


def read_hooks(document: Any, source: str, plugin: Plugin) -> Iterator[Hook | SwarmError]:
    """In the order written. A wrong entry costs only itself."""
    if isinstance(document, dict) and "hooks" not in document and is_hooks_file(document):
        document = {"hooks": document}
    _FILE(document, "")
    for spelling, groups in document["hooks"].items():
        field, event = below("hooks", spelling), event_named(str(spelling))
        if event is None:
            yield wrong(field, "unknown event; use one such as PreToolUse, PostToolUse or SessionStart")
        elif not isinstance(groups, list):
            yield wrong(field, "must be a list")
        else:
            dialect: Dialect = "copilot" if "version" in document else "plugin"
            template = Hook(plugin.name, source, {event: spelling}, Command(""), dialect)
            for index, group in enumerate(groups):
                yield from _read_group(group, f"{field}[{index}]", template, plugin)


def _read_group(group: Any, field: str, template: Hook, plugin: Plugin) -> Iterator[Hook | SwarmError]:
    try:
        _GROUP(group, field)
    except SwarmError as error:
        yield error
        return
    nested = {f"{field}.hooks[{index}]": entry for index, entry in enumerate(group.get("hooks", ()))}
    for place, entry in (nested if "hooks" in group else {field: group}).items():
        try:
            _ENTRY(entry, place)
            matcher = entry.get("matcher") or group.get("matcher") or ""
            yield Hook(
                template.name,
                f"{template.source}: {place}",
                template.events,
                _command(entry, place, template.dialect, plugin),
                template.dialect,
                matcher="" if matcher == "*" else matcher,
                timeout=entry.get("timeoutSec", entry.get("timeout")),
            )
        except SwarmError as error:
            yield error


def _command(entry: Mapping[str, Any], field: str, dialect: Dialect, plugin: Plugin) -> Command:
    preferred = ("powershell", "command", "bash") if os.name == "nt" else ("bash", "command", "powershell")
    key = next((key for key in preferred if key in entry), None)
    if key is None:
        raise wrong(below(field, "bash" if dialect == "copilot" else "command"), "is missing")
    line, root = entry[key].strip(), os.fspath(plugin.root)
    environment = {**entry.get("env", {}), "PLUGIN_ROOT": root, "CLAUDE_PLUGIN_ROOT": root}
    if key != "command":
        # Copilot's commands are written for the folder they run in.
        return Command(line, entry.get("cwd", ""), environment, powershell=key == "powershell")
    if line.startswith("./") and os.path.isfile(os.path.join(root, line)):
        line = f"./{shlex.quote(line[2:])}"  # All of it is a script's path, spaces included.
    is_script = "/" in line and _PATH_ONLY.fullmatch(line) is not None
    # Quoted, so that a folder with a space in its name works too.
    line = _LEADING_ROOT.sub(r'"$PLUGIN_ROOT"\1/', line)
    return Command(line, entry.get("cwd", ""), environment, takes_resource=is_script)
