"""Puts one tool call to every rule of the guard."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from swarmhooks.calls.effects import Effects, shell_code
from swarmhooks.calls.shell.script import Script, program_name
from swarmhooks.calls.shell.secret_files import may_be_secret
from swarmhooks.calls.site import Site
from swarmhooks.calls.tool_names import WORKDIR, family_of
from swarmhooks.calls.tools import Arguments
from swarmhooks.calls.touched import spellings
from swarmhooks.core.settings.schema import Config
from swarmhooks.errors import SwarmError
from swarmhooks.events import ToolCall
from swarmhooks.features.guard import guarded_files, policy
from swarmhooks.features.guard.checkouts import OtherCheckouts
from swarmhooks.features.guard.finding import Finding
from swarmhooks.features.guard.memory import Memory
from swarmhooks.features.guard.settings import GUARD, GuardConfig

MAX_PATHS = 5000
_GUARDED_PROGRAMS = ("git", "gh", "az", "gcloud", "aws", "rm", "remove-item", "printenv", "swarmhooks")


def judge(effects: Effects, config: Config, memory: Memory) -> Finding | None:
    """The first deny, else the first ask."""
    first_ask = broken = None
    for finding in _findings(effects, config, memory):
        if finding.rule == policy.BROKEN_RULE:
            broken = finding
        elif finding.rule not in config.disable:
            if finding.decision == "deny":
                return finding
            first_ask = first_ask or finding
    if broken and not first_ask:
        raise SwarmError(broken.reason)
    return first_ask


def _findings(effects: Effects, config: Config, memory: Memory) -> Iterator[Finding]:
    call, site, accesses, rules = effects.call, effects.site, effects.accesses, config[GUARD]
    by_shell = call.command is not None
    for script in effects.scripts:
        yield from _shell_findings(script, config, site, memory)
    if not by_shell:
        yield from _tool_findings(effects, config, memory)
    guards_reads = any("read" in rule.deny for rule in rules.paths)
    searches, others = None, OtherCheckouts(effects)
    if guards_reads and (by_shell or family_of(call.name) == "search"):
        from swarmhooks.features.guard.searches import Searches

        searches = Searches(call, effects.scripts, site)
    for access in accesses[:MAX_PATHS]:
        if by_shell and access.mode in ("read", "mention") and not guards_reads:
            continue
        for path in spellings(access):
            if not (searches and searches.answers_for(access)):
                yield from policy.check_path(access, path, rules.paths, site)
                for twin in others.twin_of(path) if rules.paths else ():
                    yield from policy.check_path(access, twin, rules.paths, site)
            yield from guarded_files.check(access, path, site, by_shell=by_shell)
            yield from others.check_write(access, path)
    if by_shell:
        yield from others.check_git()
    if searches and (read_rules := policy.read_rules(rules.paths, site)):
        yield from searches.check(read_rules)
    if rules.actions:
        yield from policy.check_actions(effects, rules.actions)
    if len(accesses) > MAX_PATHS:
        yield Finding("unanalysable", "ask", call.name, f"more than {MAX_PATHS:,} paths")


def _tool_findings(effects: Effects, config: Config, memory: Memory) -> Iterator[Finding]:
    call, site = effects.call, effects.site
    read = (access for access in effects.accesses[:MAX_PATHS] if access.mode == "read")
    if private := [path for one in read for path in _both_names(one.spelled) if may_be_secret(path)]:
        from swarmhooks.features.guard.rules import secrets

        shown = private if secrets.shows_lines(call) else ()
        yield from secrets.check(shown, site, lambda _: secrets.sought_by_tool(call))
    if deleted := [write.path for write in call.writes if write.deleted]:
        from swarmhooks.features.guard.stakes import files, look

        if loss := files.data_among(deleted[:MAX_PATHS], look.Look((), site, memory)):
            yield Finding("data-delete", "ask", call.name, loss=loss)
    if family_of(call.name) not in (None, "other"):
        return
    from swarmhooks.features.guard import tools

    yield from tools.check(call, site, memory)
    # A server's bare `execute` as often takes a query, so it must name its language.
    unclear = re.search(r"(?i)(?<!batch)[_-]execute$", call.name) and "language" not in call.arguments
    if not unclear and (code := shell_code(call)):
        folder = next(iter(Arguments(call.arguments, call.cwd).paths(WORKDIR)), call.cwd)
        as_shell = ToolCall(call.name, {}, call.id, folder, command=code)
        yield from _findings(Effects(as_shell, site), config, memory)


def _both_names(path: str) -> tuple[str, ...]:
    return (path, os.path.realpath(path)) if os.path.islink(path) else (path,)


def _shell_findings(script: Script, config: Config, site: Site, memory: Memory) -> Iterator[Finding]:
    from swarmhooks.features.guard import rules as built_in

    rules = config[GUARD]
    for command in script.commands:
        yield from policy.check_command(command, rules.commands, site)
    yield from built_in.check(script, site, memory, config.disable)
    if script.refusal:
        yield Finding("unanalysable", "ask", "", script.refusal)
    for text in script.unparsed:
        if name := _guarded_name(text, rules):
            yield Finding("unanalysable", "ask", name)


def _guarded_name(text: str, rules: GuardConfig) -> str | None:
    """The only look at raw text, and only at text that no grammar could read."""
    programs = [
        program_name(word) for rule in rules.commands for word in policy.prefix_words(rule.prefix)[:1]
    ]
    folders = [re.split(r"[*?\[]", rule.glob)[0].strip("/") for rule in rules.paths]
    names = "|".join(re.escape(name) for name in (*_GUARDED_PROGRAMS, *programs, *folders) if name)
    found = re.search(rf"(?<![\w.-])({names})(?![\w-])", text, re.I)
    return found[0] if found else None
