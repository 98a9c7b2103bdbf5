"""hooks.json: a plugin's (event, matcher, commands) and Copilot's version 1."""

import os
import re
import shlex
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.features.declared.model import (
    TOOL_EVENTS,
    Command,
    Condition,
    Dialect,
    Hook,
    Plugin,
    event_named,
)
from swarmhooks.features.declared.shapes import (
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

_LEADING_ROOT = re.compile(r"""^(["']?)(?:\.|\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?)/""")
_PATH_ONLY = re.compile(r"""(?:[^\s"'`;&|<>()\\=]|\\.|"[^"`(]*"|'[^']*')+""")
_SECONDS = holding(lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0")
_MATCHER = holding(lambda value: value is None or isinstance(value, str), "text")
_FILE = record({"version": holding(lambda value: value == 1, "1"), "hooks": OBJECT}, "hooks", closed=False)
_WORDS = holding(
    lambda value: isinstance(value, list) and all(isinstance(word, str) for word in value), "a list of text"
)
_LINE_FOR_SYSTEM = {
    "win32": ("commandWindows", "command_windows", "windows", "powershell", "command", "bash"),
    "darwin": ("osx", "bash", "command", "powershell"),
    "linux": ("linux", "bash", "command", "powershell"),
}
"""The keys that may hold an entry's command, best first."""
_GROUP = {"matcher": _MATCHER, "hooks": LIST}
_ENTRY = {
    "type": one_of(["command"]),
    **{key: SOME_TEXT for keys in _LINE_FOR_SYSTEM.values() for key in keys},
    **dict.fromkeys(("timeout", "timeoutSec"), _SECONDS),
    "exec": SOME_TEXT,
    "args": _WORDS,
    "shell": one_of(["bash", "powershell"]),
    "if": TEXT,
    "matcher": _MATCHER,
    "cwd": TEXT,
    "env": text_by_name,
}
_LABEL = re.compile(r"(?:[_$#]|//|x-).*|statusMessage|description|name|id|title|label|comments?|notes?")
_AS_WE_DO_ANYWAY = {
    **dict.fromkeys(("async", "asyncRewake", "once", "disabled", "disableAllHooks", "failClosed"), False),
    **dict.fromkeys(("enabled", "sequential"), True),
    "onFailure": "continue",
}
_UNFILLED = re.compile(r"\$\{(?:(?:CLAUDE_)?PLUGIN_DATA|user_config\.[^}]*)\}")


def is_hooks_file(document: Any) -> bool:
    if not isinstance(document, dict) or "handler" in document or "events" in document:
        return False
    return "hooks" in document or any(event_named(str(key)) for key in document)


def read_hooks(document: Any, source: str, plugin: Plugin) -> Iterator[Hook | SwarmError]:
    """In the order written. A wrong entry costs only itself."""
    if isinstance(document, dict) and "hooks" not in document and is_hooks_file(document):
        document = {"hooks": document}
    _FILE(document, "")
    _refuse_unsupported(document, document.keys() - _AS_WE_DO_ANYWAY, "")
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
        record(_GROUP, closed=False)(group, field)
        if "hooks" in group:
            _refuse_unsupported(group, _GROUP, field)
    except SwarmError as error:
        yield error
        return
    nested = {f"{field}.hooks[{index}]": entry for index, entry in enumerate(group.get("hooks", ()))}
    for place, entry in (nested if "hooks" in group else {field: group}).items():
        try:
            record(_ENTRY, closed=False)(entry, place)
            _refuse_unsupported(entry, _ENTRY, place)
            matcher = entry.get("matcher") or group.get("matcher") or ""
            yield replace(
                template,
                source=f"{template.source}: {place}",
                handler=_command(entry, place, template.dialect, plugin),
                matcher="" if matcher == "*" else matcher,
                timeout=entry.get("timeoutSec", entry.get("timeout")),
                condition=_condition(entry.get("if", ""), below(place, "if"), template),
            )
        except SwarmError as error:
            yield error


def _refuse_unsupported(given: Mapping[Any, Any], supported: Collection[str], field: str) -> None:
    """A key that we do not know may change what runs, or when."""
    for key, value in given.items():
        if not (key in supported or _LABEL.fullmatch(str(key)) or value in (None, _AS_WE_DO_ANYWAY.get(key))):
            raise wrong(below(field, key), "is not supported, so what it applies to does not run")


def _condition(rule: str, field: str, template: Hook) -> Condition | None:
    if not rule:
        return None
    if template.events.keys().isdisjoint((*TOOL_EVENTS, "never")):
        raise wrong(field, "applies to tool events only, so this entry does not run")
    from swarmhooks.features.declared.conditions import read_condition

    return read_condition(rule, field)


def _command(entry: Mapping[str, Any], field: str, dialect: Dialect, plugin: Plugin) -> Command:
    preferred = ("exec", *_LINE_FOR_SYSTEM.get(sys.platform, _LINE_FOR_SYSTEM["linux"]))
    key = next((key for key in preferred if key in entry), None)
    if key is None:
        raise wrong(below(field, "bash" if dialect == "copilot" else "command"), "is missing")
    line, root = entry[key].strip(), os.fspath(plugin.root)
    environment = {**entry.get("env", {}), "PLUGIN_ROOT": root, "CLAUDE_PLUGIN_ROOT": root}
    if "args" in entry or key == "exec":
        if key in ("bash", "powershell"):
            raise wrong(below(field, "args"), f"goes with a program in command, not with a script in {key}")
        args = tuple(entry.get("args", ()))
        if unfilled := _UNFILLED.search(" ".join((line, *args))):
            raise wrong(field, f"{unfilled[0]} is not supported, so this entry does not run")
        program = os.path.join(root, line[2:]) if key != "exec" and line.startswith("./") else line
        return Command(program, entry.get("cwd", ""), environment, args=args)
    powershell = key == "powershell" or (key != "bash" and entry.get("shell") == "powershell")
    if key != "command" or powershell:
        # Copilot's commands are written for the folder they run in.
        return Command(line, entry.get("cwd", ""), environment, powershell=powershell)
    if line.startswith("./") and os.path.isfile(os.path.join(root, line)):
        line = f"./{shlex.quote(line[2:])}"  # All of it is a script's path, spaces included.
    is_script = "/" in line and _PATH_ONLY.fullmatch(line) is not None
    # Quoted, so that a folder with a space in its name works too.
    line = _LEADING_ROOT.sub(r'"$PLUGIN_ROOT"\1/', line)
    return Command(line, entry.get("cwd", ""), environment, takes_resource=is_script)
