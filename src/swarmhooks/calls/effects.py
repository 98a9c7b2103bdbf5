"""The one account of what a tool call does. Each part is worked out when a hook first asks for it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from swarmhooks.calls.git_effects import BRINGS_WORK, GitEffect, git_effect
from swarmhooks.calls.paths import absolute
from swarmhooks.calls.shell import analyse
from swarmhooks.calls.shell.script import Access, Command, Script, joined
from swarmhooks.calls.site import Site
from swarmhooks.events import ToolCall, Write

if TYPE_CHECKING:
    from swarmhooks.calls.action import Action
    from swarmhooks.calls.checks import Check, Started

MAX_FOLLOWED = 20
"""How many of a call's files or commands are worth a look-up each."""

# These change no file, or none but those that the command line names.
_PLAIN_PROGRAMS = frozenset(
    """ls cat head tail grep rg wc pwd cd echo printf which true test sleep sort cut diff stat tree
    mkdir""".split()
)
_CLIMBS = r"[^\n]{1,4096}?[/\\]\.\.[/\\]"


class Effects:
    """Paths are absolute. It holds for one event only, as files come and go."""

    def __init__(self, call: ToolCall, site: Site) -> None:
        self.call = call
        self.site = site

    @cached_property
    def script(self) -> Script:
        call = self.call
        if call.command is None:
            return Script()
        return analyse(call.command, shell=call.shell, cwd=call.cwd, env=self.site.env)

    @cached_property
    def scripts(self) -> tuple[Script, ...]:
        """The command line, and then what each git alias in it stands for. None for any other tool."""
        if self.call.command is None:
            return ()
        from swarmhooks.calls.shell.git_aliases import expand_aliases

        return self.script, *expand_aliases(self.script, self.site)

    @property
    def commands(self) -> tuple[Command, ...]:
        return self.script.commands

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return *self.call.reads, *self.call.mentions, *(self.script.reads if self.call.command else ())

    @cached_property
    def writes(self) -> tuple[str, ...]:
        """Deletions and both ends of a move among them."""
        by_tool = (path for write in self.call.writes for path in (write.path, write.moved_from) if path)
        return *by_tool, *(self.script.writes if self.call.command else ())

    @cached_property
    def accesses(self) -> tuple[Access, ...]:
        """All that it may touch, as spelled: also wildcards, unknown text and whole folders."""
        call = self.call
        # A tool's paths come with `..` folded away, but after a link the system takes it somewhere else.
        given = (one for one in call.arguments.values() if isinstance(one, str) and re.match(_CLIMBS, one))
        unfolded = {absolute(path, call.cwd): joined(call.cwd, path) for path in given}
        by_tool = (
            access._replace(spelled=spelled)
            for access in _by_tool(call)
            for spelled in (access.spelled, unfolded.get(access.spelled, access.spelled))
        )
        return tuple(dict.fromkeys((*self.script.files, *by_tool)))

    @cached_property
    def git(self) -> GitEffect:
        """All that its commands do to the repository."""
        found = GitEffect.NONE
        for _, effect in self.by_command:
            found |= effect
        return found

    @property
    def brings_work(self) -> bool:
        """Whether files get versions that the agent did not write."""
        return self.call.command is not None and bool(self.git & BRINGS_WORK)

    @property
    def own_writes(self) -> dict[str, Write | None]:
        """The named files that get the agent's text and not git's, each with what a file tool says of it."""
        moved = (write.moved_from for write in self.call.writes if write.moved_from)
        by_shell = () if self.call.command is None else self._own.writes
        return dict.fromkeys((*by_shell, *moved)) | {write.path: write for write in self.call.writes}

    @property
    def mixed_writes(self) -> tuple[str, ...]:
        """Those of them that keep earlier text, which git may have brought in the same call."""
        if not self.brings_work:
            return ()
        appends = re.search(r"(?i)>>|\s-a\b|--append|add-content", self.call.command or "")
        return self._own.writes if appends else tuple({*self._own.writes} & {*self._own.reads})

    @cached_property
    def may_write_more(self) -> bool:
        """Whether the agent's own work may reach files that the call does not name."""
        if self.call.command is None:
            return bool(self.call.delegation or self.call.mentions)
        opaque = (
            GitEffect.EDITS in effect if effect else command.program not in _PLAIN_PROGRAMS
            for command, effect in self.by_command
        )
        return bool(self._own.writes) or not self.commands or any(opaque)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return tuple(one.check for one in self.started_checks())

    def started_checks(self, own: Sequence[str] = ()) -> tuple[Started, ...]:
        """Also those in the shell code that a tool we do not know is given to run."""
        source = self.call.command or shell_code(self.call)
        if not source:
            return ()
        from swarmhooks.calls.checks import started_in

        script = self.script if self.call.command else analyse(source, cwd=self.call.cwd, env=self.site.env)
        return started_in(script.commands, source, own)

    @cached_property
    def action(self) -> Action:
        """In AgentHook's terms."""
        from swarmhooks.calls.actions import classify

        return classify(self)

    @cached_property
    def by_command(self) -> list[tuple[Command, GitEffect]]:
        """What each command of `scripts` does to the repository."""
        commands = (command for script in self.scripts for command in script.commands)
        return [(command, git_effect(command, self.call.command or "")) for command in commands]

    @cached_property
    def _own(self) -> Script:
        return Script(tuple(command for command, effect in self.by_command if not effect & BRINGS_WORK))


def shell_code(call: ToolCall) -> str:
    """What a tool that we do not know is given to run."""
    if not re.search(r"(?i)exec|run|shell|bash|terminal", call.name):
        return ""
    from swarmhooks.calls.check_table import SHELL_LANGUAGES

    given = call.arguments
    if str(given.get("language")).lower() in SHELL_LANGUAGES.split():
        return str(given.get("code") or given.get("script") or "")
    if re.search(r"(?i)shell|bash", call.name) and not given.get("language"):
        given = {"command": given.get("code") or given.get("script"), **given}
    steps = batch if isinstance(batch := given.get("commands"), list) else [given]
    lines = (step.get("command") or step.get("cmd") if isinstance(step, Mapping) else step for step in steps)
    texts = (shlex.join(map(str, line)) if isinstance(line, list) else line for line in lines)
    return "\n".join(text for text in texts if isinstance(text, str))


def _by_tool(call: ToolCall) -> Iterator[Access]:
    for path in call.reads:
        yield Access(path, "read", tree=not re.search(r"(?i)(?:^|_)(?:ls|glob|list)", call.name))
    for write in call.writes:
        yield Access(write.path, "delete" if write.deleted else "write", tree=write.deleted)
        if write.moved_from:
            yield Access(write.moved_from, "read", tree=True)
            yield Access(write.moved_from, "delete", tree=True)
    if call.mentions:
        yield from _by_unknown_tool(call)


def _by_unknown_tool(call: ToolCall) -> Iterator[Access]:
    """It may read or write each path, unless its name says otherwise."""
    from swarmhooks.calls.action_tools import verb_of

    name = call.name.lower()
    only_looks = verb_of(call.name) in ("read", "search")
    takes_folders = bool(re.search(r"move|rename|delete|purge|trash|rmdir", name))
    sources = (value for key, value in call.arguments.items() if re.match(r"(?i)source|src|from", str(key)))
    copied = [absolute(source, call.cwd) for source in sources if "copy" in name and isinstance(source, str)]
    for path in call.mentions:
        yield Access(path, "read")
        if not only_looks and path not in copied:
            yield Access(path, "write", tree=takes_folders)
