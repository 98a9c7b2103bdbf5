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
_CALL = re.compile(
    rf"""(?<![\w-])swarmhooks(?:\.exe)?["']?[ -]hook["']? +({"|".join(HOSTS)})\b(?: ([A-Za-z]\w*))?"""
)
_TOP_MARK = r""" \|\| \[ -e "\$d/[\w./]+" \]"""
# What differs between machines and releases: the user's install folder, and the marks of a project's top.
_VARYING = re.compile(r"""^PATH="\$PATH":(?:[\w@%+=:,./-]|'[^']*'|"'")+; |""" + _TOP_MARK)
_NAMED_INSTALL = re.compile(
    r"(?:\$folders = |Get-Command 'swarmhooks',)'((?:[^']|'')*?)(?:/swarmhooks)?'[; ]"
)
# A git worktree seldom has a .venv of its own.
_MAIN_CHECKOUT = "$(git rev-parse --git-common-dir 2>/dev/null)/.."


class Commands(NamedTuple):
    wiring: Wiring
    reach: Reach
    scripts: str = sysconfig.get_path("scripts")

    @property
    def user_install(self) -> str | None:
        return self.scripts if self.reach == "user" else None

    def portable(self, event: str | None = None) -> str:
        """One line for sh, PowerShell and, where the host may use it, cmd. Each sees only its own part.

        All three have `set`. PowerShell's keeps a payload that is piped to the line, as Cursor does.
        `<# ... #>` is a comment there; sh has `<#` inside quotes, and a comment from `#>` on.
        cmd knows no single quotes, so it runs what they hide from the others, and stops at `rem`.
        """
        hidden = f"x' >nul 2>nul & {self._cmd(event)} & rem '" if "cmd" in self.wiring.windows_shells else ""
        posix = self.bash(event, git_bash=True)
        return f"set payload -Description {hidden}\\'' <# '; {posix} #>; {self.powershell(event)}"

    def bash(self, event: str | None = None, *, git_bash: bool = False) -> str:
        words, path, further = self._words(event), "", ""
        if self.user_install:
            # A drive's colon would split the entry in two.
            folder = re.sub(
                r"^([A-Za-z]):.*", lambda on: f"/{on[1]}{on[0][2:]}".replace("\\", "/"), self.scripts
            )
            path = f'PATH="$PATH":{shlex.quote(folder)}; '
        elif self.reach == "project":
            climb, top = self.wiring.project_top
            path = f'{climb}PATH="$PATH:{top}/.venv/bin"; '
            further = (
                f'for v in "{top}" "{_MAIN_CHECKOUT}"; do v=$(CDPATH= cd "$v" 2>/dev/null && pwd) && '
                'PATH="$PATH:$v/.venv/bin:$v/.venv/Scripts"; done; '
                if git_bash
                else f'PATH="$PATH:{_MAIN_CHECKOUT}/.venv/bin"; '
            )
        # swarmhooks-hook is `swarmhooks hook` without the start-up cost of an installer's wrapper.
        command = (
            f"{path}if command -v swarmhooks-hook >/dev/null; then swarmhooks-hook {words}; "
            f'else {further}swarmhooks hook {words}; fi || echo "{_WARNING}" >&2'
        )
        return f"sh -c {shlex.quote(command)}" if self.wiring.any_shell else command

    def powershell(self, event: str | None = None) -> str:
        """Windows PowerShell 5.1 reads it too. It holds no double quote, which hosts pass on differently."""
        call, further = f"& $swarmhooks hook {self._words(event)}", ""
        if self.reach != "plugin":
            further = (
                f"if (!$swarmhooks) {{ {self._powershell_folders()}; $swarmhooks = @($folders "
                "| ForEach-Object { $_ + '/swarmhooks.exe'; $_ + '/swarmhooks' } "
                "| Where-Object { Test-Path -LiteralPath $_ })[0] }; "
            )
        return (
            "$swarmhooks = @(Get-Command swarmhooks -CommandType Application -ErrorAction Ignore)[0]; "
            f"{further}try {{ if ($payload) {{ $payload | {call} }} else {{ {call} }} }} "
            f"catch {{ [Console]::Error.WriteLine('{_WARNING}') }}; exit 0"
        )

    def _powershell_folders(self) -> str:
        if self.user_install:
            return f"$folders = {_literal(self.user_install)}"
        climbs, top = self.wiring.project_top
        find = "$d = '.'"
        if climbs:
            marks = (".git", f"{self.wiring.folder}/{self.wiring.file}")
            at_top = " -or ".join(f"(Test-Path -LiteralPath ($d + '/{mark}'))" for mark in marks)
            find = f"$d = $PWD.Path; while (!({at_top}) -and ($up = Split-Path $d)) {{ $d = $up }}"
        elif variable := re.search(r"\w+", top):
            find = f"$d = $env:{variable[0]}; if (!$d) {{ $d = '.' }}"
        return (
            f"{find}; $folders = @($d; try {{ git rev-parse --git-common-dir 2>$null "
            "| ForEach-Object { $_ + '/..' } } catch {}) "
            "| ForEach-Object { $_ + '/.venv/Scripts'; $_ + '/.venv/bin' }"
        )

    def _cmd(self, event: str | None) -> str:
        """It can hold no quotes of either kind."""
        folders = [""]
        if self.reach == "project":
            folders.append(".venv\\Scripts\\")
        elif self.user_install and "'" not in self.user_install:
            folders.append(re.sub(r"[ &()^,;=]", r"^\g<0>", self.user_install) + "\\")
        tries = [f"{folder}swarmhooks.exe hook {self._words(event)} 2>nul" for folder in folders]
        rest = "".join(f" & (if errorlevel 1 {step})" for step in (*tries[1:], f"echo {_WARNING} 1>&2"))
        return f"set NoDefaultCurrentDirectoryInExePath=1& {tries[0]}{rest} & exit 0"

    def _first_powershell(self, event: str | None) -> str:
        """What 0.1.0 wrote, for `init` to recognise and renew."""
        places = {
            "project": [".venv/Scripts/swarmhooks.exe", ".venv/bin/swarmhooks"],
            "user": [f"{self.user_install}/swarmhooks"],
            "plugin": [],
        }[self.reach]
        return (
            f"$swarmhooks = Get-Command {','.join(map(_literal, ['swarmhooks', *places]))} "
            "-CommandType Application -ErrorAction Ignore | Select-Object -First 1; "
            f"if ($swarmhooks) {{ & $swarmhooks hook {self._words(event)} }} "
            f"else {{ [Console]::Error.WriteLine('{_WARNING}') }}; exit 0"
        )

    def _words(self, event: str | None) -> str:
        return f"{self.wiring.host} {event}" if event else self.wiring.host

    def every_form(self, event: str | None) -> list[str]:
        return [self.portable(event), self.bash(event), self.powershell(event), self._first_powershell(event)]


def calls_us(command: str) -> bool:
    return bool(_CALL.search(command))


def is_ours(command: str) -> bool:
    """Whether it holds nothing of the user's: it is what `init` writes on any machine, or the bare call."""
    call = _CALL.search(command)
    if call is None or call[0] == command.strip():
        return call is not None
    wiring, named = wirings().get(call[1]), _NAMED_INSTALL.search(command)
    scripts = named[1].replace("''", "'") if named else "/"
    places = [Commands(wiring, reach, scripts) for reach in get_args(Reach)] if wiring else []
    written = [text for place in places for text in place.every_form(call[2])]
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


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
