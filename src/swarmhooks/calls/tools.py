"""What a tool call means: the files it reads and writes, the command it runs, the work it hands on."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from swarmhooks.calls import tool_names as keys
from swarmhooks.calls.paths import absolute, is_path
from swarmhooks.events import Delegation, ToolCall, Write

RAW_INPUT = "input"
"""The key under which arguments that are not an object, such as a bare patch, are kept."""
MAX_MENTION_CHARS = 4096

_PATH_KEY = re.compile(
    r"(path|file|filename|dir|directory|folder|uri|source|src|destination|dest|dst|target|output)s?$"
)
_FILE_NAME = re.compile(r".*[/\\].*|[^@]*\.[A-Za-z]\w*")


class Arguments:
    """Looks arguments up under any of their spellings."""

    def __init__(self, arguments: Mapping[str, Any], cwd: str) -> None:
        self.values = {keys.fold(str(key)): value for key, value in arguments.items()}
        self.cwd = cwd

    def text(self, names: Sequence[str]) -> str | None:
        return next((value for name in names if isinstance(value := self.values.get(name), str)), None)

    def items(self, names: Sequence[str]) -> list[Any]:
        found = (self.values[name] for name in names if self.values.get(name) is not None)
        return [item for value in found for item in (value if isinstance(value, list | tuple) else [value])]

    def paths(self, names: Sequence[str]) -> tuple[str, ...]:
        spelled = (os.fspath(item) if isinstance(item, os.PathLike) else item for item in self.items(names))
        return tuple(dict.fromkeys(absolute(path, self.cwd) for path in spelled if is_path(path)))


def normalise(name: str, arguments: object, cwd: str, call_id: str | None = None) -> ToolCall:
    """`arguments` is an object, the JSON text of one, or bare text such as a patch."""
    call = ToolCall(name, _as_object(arguments), call_id, cwd)
    family = keys.family_of(name)
    known = _interpret(call, family, Arguments(call.arguments, cwd)) if family else call
    if known != call:
        return known
    return replace(call, mentions=tuple(dict.fromkeys(_mentions(call.arguments, cwd))))


def _as_object(arguments: object) -> Mapping[str, Any]:
    if isinstance(arguments, str) and arguments.lstrip().startswith(("{", '"')):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return {RAW_INPUT: arguments}
    if isinstance(arguments, Mapping):
        return arguments
    return {} if arguments is None else {RAW_INPUT: arguments}


def _interpret(call: ToolCall, family: keys.Family, given: Arguments) -> ToolCall:
    match family:
        case "shell":
            return _shell(call, given)
        case "delegate":
            agent, prompt = given.text(keys.AGENT), given.text(keys.PROMPT)
            delegation = Delegation(agent or "", prompt or "", given.text(["model"]))
            return replace(call, delegation=delegation) if agent or prompt else call
        case "edit" if given.text(["command"]) == "view":
            return replace(call, reads=given.paths(keys.PATH))
        case "read":
            return replace(call, reads=given.paths(keys.PATH + keys.FOLDER + keys.PATHS))
        case "search":
            return replace(call, reads=_searched(given, keys.FILTER))
        case "glob":
            return replace(call, reads=_searched(given, ("pattern", "query")))
        case "delete":
            return replace(call, writes=tuple(Write(path, deleted=True) for path in given.paths(keys.PATH)))
        case "move":
            moves = zip(given.paths(keys.SOURCE), given.paths(keys.DESTINATION), strict=False)
            return replace(call, writes=tuple(Write(new, moved_from=old) for old, new in moves))
        case "write" | "edit":
            return replace(call, writes=_edits(given, whole=family == "write") or _patched(given))
    return call


def _shell(call: ToolCall, given: Arguments) -> ToolCall:
    key = next((key for key in keys.COMMAND if given.values.get(key)), None)
    if key is None:
        return call
    parts = [str(part) for part in given.items([key])]
    command = shlex.join(parts) if len(parts) > 1 and key != "commands" else "\n".join(parts)
    dialect = f"{call.name} {given.text(['shell']) or ''}".lower()
    # On Windows the hosts run every shell tool that is not named bash in PowerShell.
    on_windows = "\\" in absolute(".", call.cwd) and "bash" not in dialect
    powershell = on_windows or "powershell" in dialect or "pwsh" in dialect
    cwd = next(iter(given.paths(keys.WORKDIR)), call.cwd)
    return replace(call, command=command, cwd=cwd, shell="powershell" if powershell else "bash")


def _searched(given: Arguments, filter_keys: Sequence[str]) -> tuple[str, ...]:
    """The files or folders named, and each joined with the glob that narrows it."""
    places = given.paths(keys.FOLDER + keys.PATH)
    globs = [glob for glob in given.items(filter_keys) if is_path(glob) and not glob.startswith("!")]
    narrowed = (absolute(glob, place) for place in places[:1] or [given.cwd] for glob in globs)
    return tuple(dict.fromkeys((*places, *narrowed)))


def _edits(given: Arguments, *, whole: bool) -> tuple[Write, ...]:
    paths = given.paths(keys.PATH + keys.PATHS)
    steps = [Arguments(step, given.cwd) for step in given.items(keys.EDITS) if isinstance(step, Mapping)]
    if not steps and (whole or given.text(["command"]) == "create"):
        return tuple(Write(path, content=given.text(keys.CONTENT)) for path in paths)
    fragments: dict[str, list[tuple[str, str]]] = {path: [] for path in paths}
    for step in steps or [given]:
        old, new = step.text(keys.OLD), step.text(keys.NEW + keys.CONTENT)
        for path in step.paths(keys.PATH) or paths[:1]:
            changes = fragments.setdefault(path, [])
            if old or new:
                changes.append((old or "", new or ""))
    return tuple(Write(path, replacements=tuple(changes)) for path, changes in fragments.items())


def _patched(given: Arguments) -> tuple[Write, ...]:
    from swarmhooks.calls.patch import parse_patch

    cwd = next(iter(given.paths(keys.WORKDIR)), given.cwd)
    patches = (patch for patch in given.items(keys.PATCH) if isinstance(patch, str))
    return tuple(write for patch in patches for write in parse_patch(patch, cwd))


def _mentions(arguments: Mapping[str, Any], cwd: str) -> Iterator[str]:
    """Values at any depth under a path-like key. A search term or a sentence that names a file is not one."""
    pending: list[tuple[str, object]] = [("", arguments)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, os.PathLike):
            key, value = "path", os.fspath(value)
        if isinstance(value, Mapping):
            pending.extend((str(name), item) for name, item in reversed(list(value.items())))
        elif isinstance(value, list | tuple):
            pending.extend((key, item) for item in reversed(value))
        elif isinstance(value, str) and _may_name_a_file(key, value, cwd):
            yield absolute(value, cwd)


def _may_name_a_file(key: str, value: str, cwd: str) -> bool:
    if len(value) > MAX_MENTION_CHARS or "\n" in value or not is_path(value):
        return False
    if "://" in value:
        return value.lower().startswith("file:")
    if key.lower() in ("to", "from"):
        # As often an address, a date or a state.
        return bool(_FILE_NAME.fullmatch(value)) or os.path.lexists(absolute(value, cwd))
    return bool(_PATH_KEY.search(key[-12:].lower()))
