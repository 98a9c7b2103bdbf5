"""The built-in shell rules."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import partial

from swarmhooks.calls.destructive.forms import matches
from swarmhooks.calls.shell.script import Script
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.finding import Finding
from swarmhooks.features.guard.memory import Memory
from swarmhooks.features.guard.rules import global_config, own_commands

_ON_THIS_MACHINE = (
    (Finding("global-git-config", "deny", ""), global_config.writes_global_config),
    (Finding("self-approval", "deny", ""), own_commands.approves),
    (Finding("config-edit", "ask", ""), own_commands.uninstalls),
)


def check(script: Script, site: Site, memory: Memory, disabled: Container[str]) -> Iterator[Finding]:
    if script.leak is not None:
        yield Finding("print-token", "deny", script.leak)
    for command in script.commands:
        for finding, test in () if command.in_container else _ON_THIS_MACHINE:
            if test(command, site):
                yield finding._replace(place=command.text)
    found = (match for command in script.commands for match in matches(command, site))
    if matched := [match for match in found if match.rule not in disabled]:
        from swarmhooks.features.guard.stakes import weigh
        from swarmhooks.features.guard.stakes.look import Look

        look, asked = Look(script.commands, site, memory), False
        # Only a push can still turn an ask into a deny, so pushes get git's answers first.
        for match in sorted(matched, key=lambda match: match.rule != "force-push"):
            for finding in weigh(match, look) if match.rule == "force-push" or not asked else ():
                asked |= finding.rule not in disabled
                yield finding
    if script.shown:
        from swarmhooks.features.guard.rules import secrets

        yield from secrets.check(script.shown, site, partial(secrets.sought_by, script.commands))
    if any("stash" in command.args for command in script.commands):
        from swarmhooks.features.guard.rules import foreign_stash

        yield from foreign_stash.check(script, site)
