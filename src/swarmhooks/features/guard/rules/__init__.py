"""The built-in shell rules. Each is a test of one simple command."""

from __future__ import annotations

from collections.abc import Iterator

from swarmhooks.calls.shell.git import Git, read_git
from swarmhooks.calls.shell.script import Command, Script
from swarmhooks.calls.site import Site
from swarmhooks.core.feature import resolve
from swarmhooks.features.guard import COMMAND_RULES, GIT_RULES, Rules
from swarmhooks.features.guard.finding import Finding


def check(script: Script, site: Site) -> Iterator[Finding]:
    if script.leak is not None:
        yield Finding("print-token", "deny", script.leak)
    for command in script.commands:
        yield from check_command(command, site)
    if any("stash" in command.args for command in script.commands):
        from swarmhooks.features.guard.rules import foreign_stash

        yield from foreign_stash.check(script, site)


def check_command(command: Command, site: Site) -> Iterator[Finding]:
    if (git := read_git(command)) and not git.changes_nothing:
        yield from _broken(GIT_RULES, git, command.text, site)
    yield from _broken(COMMAND_RULES, command, command.text, site)


def _broken(rules: Rules, subject: Git | Command, text: str, site: Site) -> Iterator[Finding]:
    for rule, (decision, test) in rules.items():
        if resolve(test)(subject, site):
            yield Finding(rule, decision, text)
