"""The commands that `init` writes into a host's config.

They name no path of this machine when committed, and always exit 0: some hosts deny every tool when a
hook's command is missing.
"""

import re
import shlex
import sysconfig
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from swarmhooks.hosts.registry import HOSTS, wirings
from swarmhooks.hosts.wiring import Wiring

Reach = Literal["project", "user", "plugin"]
"""Only a project's own config looks in its .venv. From anywhere else, that would run a clone's code."""

_WARNING = "swarmhooks is not installed or did not run; the call goes through unchecked"
_CALL = re.compile(rf"""(?<![\w-])swarmhooks(?:\.exe)?["']?[ -]hook["']? +({"|".join(HOSTS)})\b(?: (\w+))?""")
_TOP_MARK = r""" \|\| \[ -e "\$d/[\w./]+" \]"""
# What differs between machines and releases: the user's install folder, and the marks of a project's top.
_VARYING = re.compile(
    r"""^PATH="\$PATH":(?:[\w@%+=:,./-]|'[^']*'|"'")+; |(?<=Get-Command 'swarmhooks'),'(?:[^']|'')*'(?= -)"""
    f"|{_TOP_MARK}"
)
# A git worktree seldom has a .venv of its own.
_MAIN_CHECKOUT = 'PATH="$PATH:$(git rev-parse --git-common-dir 2>/dev/null)/../.venv/bin"; '


class Commands(NamedTuple):
    wiring: Wiring
    reach: Reach

    @property
    def user_install(self) -> str | None:
        return sysconfig.get_path("scripts") if self.reach == "user" else None

    def bash(self, event: str | None = None) -> str:
        words = shlex.join([self.wiring.host, event] if event else [self.wiring.host])
        path, further = f'PATH="$PATH":{shlex.quote(self.user_install)}; ' if self.user_install else "", ""
        if self.reach == "project":
            climb, top = self.wiring.project_top
            path, further = f'{climb}PATH="$PATH:{top}/.venv/bin"; ', _MAIN_CHECKOUT
        # swarmhooks-hook is `swarmhooks hook` without the start-up cost of an installer's wrapper.
        command = (
            f"{path}if command -v swarmhooks-hook >/dev/null; then swarmhooks-hook {words}; "
            f'else {further}swarmhooks hook {words}; fi || echo "{_WARNING}" >&2'
        )
        return f"sh -c {shlex.quote(command)}" if self.wiring.any_shell else command

    def powershell(self, event: str | None = None) -> str:
        words = f"{self.wiring.host} {event}" if event else self.wiring.host
        places = {
            "project": [".venv/Scripts/swarmhooks.exe", ".venv/bin/swarmhooks"],
            "user": [f"{self.user_install}/swarmhooks"],
            "plugin": [],
        }[self.reach]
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
    wiring = wirings().get(call[1])
    places = [Commands(wiring, reach) for reach in get_args(Reach)] if wiring else []
    written = [text for place in places for text in (place.bash(call[2]), place.powershell(call[2]))]
    return _on_any_machine(command) in map(_on_any_machine, written)


def in_any_release(command: str) -> str:
    """Releases know a project's top by other marks. All work, and a change needs the host's trust."""
    return re.sub(_TOP_MARK, "", command)


def _on_any_machine(command: str) -> str:
    with suppress(ValueError):
        match shlex.split(command):
            case ["sh", "-c", inner]:
                command = inner
    return _VARYING.sub("", command)
