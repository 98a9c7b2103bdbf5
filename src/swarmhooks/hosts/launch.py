"""The commands that `init` writes into a host's config.

They name no path of this machine when committed, and always exit 0: some hosts deny every tool when a
hook's command is missing.
"""

import re
import shlex
import sysconfig
from contextlib import suppress
from typing import Literal, get_args

from swarmhooks.hosts.adapter import HOSTS

Reach = Literal["project", "user", "plugin"]
"""Only a project's own config looks in its .venv. From anywhere else, that would run a clone's code."""

_WARNING = "swarmhooks is not installed or did not run; the call goes through unchecked"
_CALL = re.compile(rf"""(?<![\w-])swarmhooks(?:\.exe)?["']?[ -]hook["']? +({"|".join(HOSTS)})\b(?: (\w+))?""")
# What differs between machines and releases: the user's install folder, and the marks of a project's top.
_VARYING = re.compile(
    r"""^PATH="\$PATH":(?:[\w@%+=:,./-]|'[^']*'|"'")+; |(?<=Get-Command 'swarmhooks'),'(?:[^']|'')*'(?= -)"""
    r"""| \|\| \[ -e "\$d/[\w./]+" \]"""
)
# A git worktree seldom has a .venv of its own.
_MAIN_CHECKOUT = 'PATH="$PATH:$(git rev-parse --git-common-dir 2>/dev/null)/../.venv/bin"; '
_PROJECT_VARIABLE = {"claude-code": "CLAUDE_PROJECT_DIR", "copilot": "COPILOT_PROJECT_DIR"}


def bash_command(host: str, event: str | None = None, *, reach: Reach = "project") -> str:
    words = shlex.join([host, event] if event else [host])
    further = _MAIN_CHECKOUT if reach == "project" else ""
    # swarmhooks-hook is `swarmhooks hook` without the start-up cost of an installer's wrapper.
    command = (
        f"{_search_path(host, reach)}if command -v swarmhooks-hook >/dev/null; then swarmhooks-hook {words}; "
        f'else {further}swarmhooks hook {words}; fi || echo "{_WARNING}" >&2'
    )
    # Codex runs it in the user's own shell, which need not be a POSIX one.
    return f"sh -c {shlex.quote(command)}" if host == "codex" else command


def powershell_command(host: str, event: str | None = None, *, reach: Reach = "project") -> str:
    words = f"{host} {event}" if event else host
    places = {
        "project": [".venv/Scripts/swarmhooks.exe", ".venv/bin/swarmhooks"],
        "user": [sysconfig.get_path("scripts") + "/swarmhooks"],
        "plugin": [],
    }[reach]
    names = ",".join("'" + name.replace("'", "''") + "'" for name in ["swarmhooks", *places])
    return (
        f"$swarmhooks = Get-Command {names} -CommandType Application -ErrorAction Ignore "
        f"| Select-Object -First 1; if ($swarmhooks) {{ & $swarmhooks hook {words} }} "
        f"else {{ [Console]::Error.WriteLine('{_WARNING}') }}; exit 0"
    )


def calls_us(command: str) -> bool:
    return bool(_CALL.search(command))


def is_ours(command: str) -> bool:
    """Whether it holds nothing of the user's: it is what `init` writes on any machine, or the bare call."""
    call = _CALL.search(command)
    if call is None or call[0] == command.strip():
        return call is not None
    return _on_any_machine(command) in {
        _on_any_machine(written(call[1], call[2], reach=reach))
        for written in (bash_command, powershell_command)
        for reach in get_args(Reach)
    }


def _on_any_machine(command: str) -> str:
    with suppress(ValueError):
        match shlex.split(command):
            case ["sh", "-c", inner]:
                command = inner
    return _VARYING.sub("", command)


def _search_path(host: str, reach: Reach) -> str:
    if reach == "plugin":
        return ""
    if reach == "user":
        return f'PATH="$PATH":{shlex.quote(sysconfig.get_path("scripts"))}; '
    if host == "codex":
        # Its hooks run where the session started, which may be below the project.
        # A .swarm/ does not mark the project's top, as it may be another tool's.
        top = " || ".join(
            f'[ -e "$d/{name}" ]' for name in (".git", ".codex/hooks.json", ".venv/bin/swarmhooks")
        )
        climb = f'until [ -z "$d" ] || {top}; do d=${{d%/*}}; done'
        return f'd=$PWD; {climb}; PATH="$PATH:$d/.venv/bin"; '
    variable = _PROJECT_VARIABLE.get(host)
    return f'PATH="$PATH:${{{variable}:-.}}/.venv/bin"; ' if variable else 'PATH="$PATH:./.venv/bin"; '
