"""The rules that a user or a project writes: guard.paths, guard.commands and guard.actions."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache

from swarmhooks.calls.covering import covers
from swarmhooks.calls.effects import Effects
from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.python_code import is_python
from swarmhooks.calls.shell.script import Access, Command, program_name
from swarmhooks.calls.site import Site
from swarmhooks.errors import SwarmError
from swarmhooks.features.guard.finding import Finding
from swarmhooks.features.guard.settings import ActionRule, CommandRule, PathRule
from swarmhooks.switches import is_yes
from swarmhooks.text.globs import alternatives, matches

BROKEN_RULE = "broken-rule"
"""Stands for a rule that could not be applied, so that the others still are."""

_INTERPRETERS = ("bash", "sh", "zsh", "source", ".", "python", "node", "ruby", "perl")
_TARGET_RUNNERS = ("make", "gmake", "gradle", "gradlew", "mvn", "rake")
_VALUED = re.compile(
    r"-[CcfjnpHw]|--(context|namespace|kubeconfig|workspace|filter|prefix|cwd|directory|file|config"
    r"|profile|region|project|subscription)"
)


def check_path(access: Access, path: str, rules: Sequence[PathRule], site: Site) -> Iterator[Finding]:
    mode = "read" if access.mode in ("read", "mention") else "write"
    for rule in rules:
        if mode not in rule.deny or not _in_force(rule, site):
            continue
        try:
            if any(covers(glob, path, access.tree, site) for glob in alternatives(rule.glob)):
                yield Finding("protected-path", "deny", site.below_root(path) or path, rule.reason)
        except SwarmError as error:
            yield Finding(BROKEN_RULE, "ask", rule.glob, str(error))


def read_rules(rules: Sequence[PathRule], site: Site) -> list[PathRule]:
    """Those in force that deny reading. One that cannot be applied is `check_path`'s to report."""
    usable = []
    for rule in rules:
        with suppress(SwarmError):
            if "read" in rule.deny and _in_force(rule, site):
                matches(rule.glob, "")
                usable.append(rule)
    return usable


def check_command(command: Command, rules: Sequence[CommandRule], site: Site) -> Iterator[Finding]:
    for rule in rules:
        if _in_force(rule, site) and _runs(command, prefix_words(rule.prefix)):
            yield Finding("protected-command", rule.decision, command.text, rule.reason)


def check_actions(effects: Effects, rules: Sequence[ActionRule]) -> Iterator[Finding]:
    call, site, whole = effects.call, effects.site, effects.action
    for action in (*whole.parts, whole):
        facts = {name: [value] for name, value in action.fields().items()} | {"tool": [call.name]}
        if action.resource and (relative := site.below_root(action.resource)):
            facts["resource"].append(relative)
        for rule in rules:
            wanted = rule.conditions.items()
            if _in_force(rule, site) and all(_fits(facts.get(name, []), pattern) for name, pattern in wanted):
                yield Finding("protected-action", rule.decision, action.resource or call.name, rule.reason)


@lru_cache(maxsize=512)
def prefix_words(prefix: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(prefix))
    except ValueError:
        return tuple(prefix.split())


def _in_force(rule: PathRule | CommandRule | ActionRule, site: Site) -> bool:
    return not rule.unless_env or not is_yes(site.env.get(rule.unless_env))


def _fits(values: list[str], pattern: str) -> bool:
    return any(fnmatchcase(value, option.strip()) for value in values for option in pattern.split("|"))


def _runs(command: Command, prefix: tuple[str, ...]) -> bool:
    """A script is the same command whether or not its interpreter is named."""
    if _starts_with(command, prefix):
        return True
    if _family(command.program) not in _INTERPRETERS:
        return False
    options = Options(command.args, "-c -o", in_order=True)
    return not options.has("-n") and _starts_with(command._replace(argv=tuple(options.operands)), prefix)


def _family(program: str) -> str:
    return "python" if is_python(program) else program


def _starts_with(command: Command, prefix: tuple[str, ...]) -> bool:
    """Options between the program and the prefix's next word, as in `make -j4 answers`, change nothing."""
    if not prefix or _family(command.program) != _family(program_name(prefix[0])):
        return False
    if command.program in _TARGET_RUNNERS:
        return set(prefix[1:]) <= set(command.args)
    git = read_git(command)
    args = [word.removeprefix("./") for word in ((git.subcommand, *git.args) if git else command.args)]
    position = 0
    for word in (word.removeprefix("./") for word in prefix[1:]):
        # A long option may stand anywhere, with a value or, for git, cut short.
        if word.startswith("--") and word == prefix[-1] and "=" not in word and word != "--":
            given = (name for name, _ in Options(args).given)
            return any(name == word or (git and _is_short_for(name, word)) for name in given)
        while position < len(args) and args[position] != word and _is_aside(args, position):
            position += 1
        if args[position : position + 1] != [word]:
            return False
        position += 1
    return True


def _is_short_for(name: str, option: str) -> bool:
    """`--force` is an option of its own, and `--force-w` is not."""
    return len(name) > len("--") + 1 and option.startswith(name) and option[len(name)] != "-"


def _is_aside(args: list[str], position: int) -> bool:
    """An option, a common option's value, or an assignment."""
    before = args[position - 1] if position else ""
    return args[position].startswith("-") or "=" in args[position] or bool(_VALUED.fullmatch(before))
