"""The built-in shell rules. Each is a test of one simple command."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal

from swarmhooks.analysis.finding import Finding
from swarmhooks.analysis.shell.git import Git, read_git
from swarmhooks.analysis.shell.rules import global_config, own_commands
from swarmhooks.analysis.shell.script import Command, Script
from swarmhooks.calls.destructive import force_push, git_cleanup, removal
from swarmhooks.calls.site import Site

_Verdict = Literal["ask", "deny"]

_GIT_RULES: dict[str, tuple[_Verdict, Callable[[Git, Site], bool]]] = {
    "force-push": ("deny", force_push.forces),
    "git-reset-hard": ("ask", git_cleanup.resets_hard),
    "git-clean": ("ask", git_cleanup.cleans),
    "git-discard": ("ask", git_cleanup.discards),
    "git-branch-delete": ("ask", git_cleanup.deletes_unmerged_branch),
    "git-stash-drop": ("ask", git_cleanup.drops_stash),
}
_RULES: dict[str, tuple[_Verdict, Callable[[Command, Site], bool]]] = {
    "global-git-config": ("deny", global_config.writes_global_config),
    "self-approval": ("deny", own_commands.approves),
    "config-edit": ("ask", own_commands.uninstalls),
    "rm-recursive": ("ask", removal.removes_work),
}


def check(script: Script, site: Site) -> Iterator[Finding]:
    if script.leak is not None:
        yield Finding("print-token", "deny", script.leak)
    for command in script.commands:
        yield from check_command(command, site)


def check_command(command: Command, site: Site) -> Iterator[Finding]:
    if (git := read_git(command)) and not git.changes_nothing:
        yield from (
            Finding(rule, verdict, command.text)
            for rule, (verdict, test) in _GIT_RULES.items()
            if test(git, site)
        )
    yield from (
        Finding(rule, verdict, command.text)
        for rule, (verdict, test) in _RULES.items()
        if test(command, site)
    )
