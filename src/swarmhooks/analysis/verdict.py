"""Puts one tool call to every rule of the guard."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.analysis import guarded_files, policy
from swarmhooks.analysis.finding import Finding, Site
from swarmhooks.analysis.shell import Script, analyse_call
from swarmhooks.analysis.shell.script import program_name
from swarmhooks.analysis.tool_names import family_of
from swarmhooks.analysis.touched import spellings, touched
from swarmhooks.config.guard import GuardConfig
from swarmhooks.config.schema import Config
from swarmhooks.errors import SwarmError
from swarmhooks.events import ToolCall

MAX_PATHS = 5000
_GUARDED_PROGRAMS = ("git", "gh", "az", "gcloud", "aws", "rm", "remove-item", "printenv", "swarmhooks")


def judge(call: ToolCall, config: Config, site: Site) -> Finding | None:
    """The first deny, else the first ask."""
    first_ask = broken = None
    for finding in _findings(call, config.guard, site):
        if finding.rule == policy.BROKEN_RULE:
            broken = finding
        elif finding.rule not in config.disable:
            if finding.decision == "deny":
                return finding
            first_ask = first_ask or finding
    if broken and not first_ask:
        raise SwarmError(broken.reason)
    return first_ask


def _findings(call: ToolCall, rules: GuardConfig, site: Site) -> Iterator[Finding]:
    script = analyse_call(call, site.env)
    by_shell = call.command is not None
    scripts = _with_aliases(script, site) if by_shell else []
    for part in scripts:
        yield from _shell_findings(part, rules, site)
    accesses = list(dict.fromkeys(touched(call, script)))
    guards_reads = any("read" in rule.deny for rule in rules.paths)
    searches = None
    if guards_reads and (by_shell or family_of(call.name) == "search"):
        from swarmhooks.analysis.searches import Searches

        searches = Searches(call, scripts, site)
    for access in accesses[:MAX_PATHS]:
        if by_shell and access.mode in ("read", "mention") and not guards_reads:
            continue
        for path in spellings(access):
            if not (searches and searches.answers_for(access)):
                yield from policy.check_path(access, path, rules.paths, site)
            yield from guarded_files.check(access, path, site, by_shell=by_shell)
    if searches and (read_rules := policy.read_rules(rules.paths, site)):
        yield from searches.check(read_rules)
    if rules.actions:
        yield from policy.check_actions(call, rules.actions, site)
    if len(accesses) > MAX_PATHS:
        yield Finding("unanalysable", "ask", call.name, f"more than {MAX_PATHS:,} paths")


def _with_aliases(script: Script, site: Site) -> list[Script]:
    from swarmhooks.analysis.shell.git_aliases import expand_aliases

    return [script, *expand_aliases(script, site)]


def _shell_findings(script: Script, rules: GuardConfig, site: Site) -> Iterator[Finding]:
    from swarmhooks.analysis.shell import rules as built_in

    for command in script.commands:
        yield from policy.check_command(command, rules.commands, site)
    yield from built_in.check(script, site)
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
