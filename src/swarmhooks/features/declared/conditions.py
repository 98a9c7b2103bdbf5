"""An entry's `if`: one of Claude Code's permission rules, such as `Bash(git commit *)` or `Edit(src/**)`."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from swarmhooks.calls.shell import analyse
from swarmhooks.calls.shell.script import SECRET, UNKNOWN
from swarmhooks.errors import SwarmError
from swarmhooks.events import ToolCall
from swarmhooks.features.declared.dialects import call_in
from swarmhooks.features.declared.model import Condition, Payload
from swarmhooks.features.declared.setting import Setting
from swarmhooks.features.declared.shapes import wrong
from swarmhooks.text.globs import matcher

_RULE = re.compile(r"([\w*.-]+)(?:\((.*)\))?", re.DOTALL)
_SECOND_RULE = re.compile(r"\)[\s|&,]+(?:or |and )?[A-Z]\w*\(")
_SHELL_SYNTAX = re.compile(r"[|&;<>$`~]")
_STATEMENT_END = re.compile(r"[|&;\n(){}]")
_UNKNOWN_TEXT = re.compile(f"[{UNKNOWN}{SECRET}]")


class _Subject(NamedTuple):
    call: ToolCall
    command: str
    paths: Sequence[str]
    setting: Setting


def read_condition(rule: str, field: str) -> Condition:
    found = _RULE.fullmatch(rule.strip())
    if not found or _SECOND_RULE.search(rule):
        raise wrong(field, "must be one permission rule, such as Bash(git commit *); use an entry for each")
    tool, pattern = found[1], (found[2] or "*").strip()
    if pattern != "*" and tool not in _TESTS:
        raise wrong(field, f"a pattern for {tool} is not supported, only for {', '.join(_TESTS)}")
    if pattern != "*" and tool == "WebFetch" and not pattern.startswith("domain:"):
        raise wrong(field, "must name a domain, as in WebFetch(domain:example.com)")
    if _TESTS.get(tool) is _touches:
        try:
            _path_matcher(pattern)
        except SwarmError:
            raise wrong(field, "its path is not a valid .gitignore pattern") from None
    return Condition(tool, pattern)


def holds(condition: Condition, payload: Payload, aliases: Sequence[str], setting: Setting) -> bool:
    call = call_in(payload, os.fspath(setting.project.worktree))
    names = [call.name, *aliases, *(["PowerShell"] if call.shell == "powershell" else [])]
    if call.name.startswith("mcp__"):
        names.append("__".join(call.name.split("__")[:2]))  # A server's name stands for all its tools.
    if not any(_fits(name, condition.tool) for name in names):
        return False
    if condition.pattern == "*":
        return True
    # The caller's own tools are known only from what the payload says they mean.
    meaning = payload["tool"] if isinstance(payload.get("tool"), Mapping) else {}
    paths = [*call.reads, *(write.path for write in call.writes)]
    paths = paths or [*meaning.get("reads", ()), *meaning.get("writes", ())]
    subject = _Subject(call, call.command or str(meaning.get("command") or ""), paths, setting)
    return _TESTS[condition.tool](condition.pattern, subject)


def _runs(pattern: str, subject: _Subject) -> bool:
    """Whether any command of the script may fit. Where that cannot be told, the hook gets to judge."""
    script = analyse(subject.command, shell=subject.call.shell, cwd=subject.call.cwd)
    if script.refusal or script.unparsed:
        return True
    texts = [" ".join(command.argv) for command in script.commands]
    if _SHELL_SYNTAX.search(pattern):
        texts.append(subject.command)
    if subject.call.shell == "powershell":  # The analysis gives cmdlets the names of their POSIX kin.
        texts = [text.lower() for text in (*texts, *_STATEMENT_END.split(subject.command))]
        pattern = pattern.lower()
    pattern = _bare(re.sub(r":\*$", " *", pattern))
    return any(_may_fit(_bare(text), pattern) for text in texts)


def _bare(text: str) -> str:
    return " ".join(text.replace('"', "").replace("'", "").split())


def _may_fit(text: str, pattern: str) -> bool:
    known, *unknown = _UNKNOWN_TEXT.split(text, maxsplit=1)
    start = pattern.partition("*")[0]
    if unknown:
        return known.startswith(start) or start.startswith(known)
    return _fits(text, pattern) or pattern == f"{text} *"


def _fits(text: str, pattern: str) -> bool:
    """`*` is the only wildcard."""
    return fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _touches(pattern: str, subject: _Subject) -> bool:
    matches = _path_matcher(pattern)
    return any(
        Path(path).is_relative_to(base) and matches(Path(path).relative_to(base).as_posix())
        for base in _bases(pattern, subject)
        for path in subject.paths
    )


def _bases(pattern: str, subject: _Subject) -> Iterator[str | Path]:
    if pattern.startswith("//"):
        yield Path(subject.call.cwd).anchor
    elif pattern.startswith("~/"):
        yield subject.setting.env.get("HOME") or Path.home()
    else:
        yield subject.setting.project.worktree
        if not pattern.startswith("/"):
            yield subject.call.cwd


def _path_matcher(pattern: str) -> Callable[[str], bool]:
    return matcher((re.sub(r"^[/~.]/", "/", pattern),), pattern)


def _fetches(pattern: str, subject: _Subject) -> bool:
    try:
        host = urlsplit(str(subject.call.arguments.get("url", ""))).hostname
    except ValueError:
        return True
    return not host or _fits(host.rstrip("."), pattern.removeprefix("domain:").lower().rstrip("."))


def _delegates(pattern: str, subject: _Subject) -> bool:
    return _fits(subject.call.delegation.agent if subject.call.delegation else "", pattern)


def _uses_skill(pattern: str, subject: _Subject) -> bool:
    arguments = subject.call.arguments
    name = str(arguments.get("skill") or arguments.get("name") or "").removeprefix("/")
    return _fits(name, re.sub(r"[: ]\*$", "*", pattern.removeprefix("/")))


_TESTS: Mapping[str, Callable[[str, _Subject], bool]] = {
    **dict.fromkeys(("Bash", "PowerShell"), _runs),
    **dict.fromkeys(("Read", "Edit", "Write", "MultiEdit", "NotebookEdit"), _touches),
    **dict.fromkeys(("Agent", "Task"), _delegates),
    "WebFetch": _fetches,
    "Skill": _uses_skill,
}
