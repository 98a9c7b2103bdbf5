"""Whether a call does what a rule forbids."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.script import Command, joined, program_name
from swarmhooks.calls.touched import spellings
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event
from swarmhooks.features.lessons.learned.bans import Ban, bans_in
from swarmhooks.features.lessons.learned.book import Learned
from swarmhooks.system.folders import home_dir
from swarmhooks.system.git_head import branch_of
from swarmhooks.text.globs import matches

_MODES = {"edit": ("write", "delete"), "delete": ("delete",), "read": ("read",)}
_SAME_FLAGS = {"--force": ("-f", "--force-with-lease"), "install": ("i",)}


def breaks(rule: Learned, event: Event, scope: Scope) -> bool:
    commands = scope.effects(event).commands
    return any(
        _runs(ban, rule, commands, scope) if ban.verb == "run" else _touches(ban, event, scope)
        for ban in bans_in(rule.text)
    )


def retracts(rule: Learned, commands: Sequence[Command]) -> bool:
    """The rule is the user's to lift."""
    from swarmhooks.features.lessons.learned.listing import is_meant

    return any(
        command.program.startswith("swarmhooks")
        and "retract" in command.args
        and any(is_meant(rule, word) for word in command.args[command.args.index("retract") + 1 :])
        for command in commands
    )


def _touches(ban: Ban, event: Event, scope: Scope) -> bool:
    (named,) = ban.words
    if named.startswith(("/", "~/")):
        whole = named.replace("~", home_dir(event.env).as_posix(), 1) if named[0] == "~" else named
        if any(f"{path}/".startswith(f"{whole.rstrip('/')}/") for path, _ in _touched(ban, event, scope)):
            return True
        named = scope.project.relative(whole) or named
    glob = named.strip("/").replace("[", r"\[")
    for path, with_contents in _touched(ban, event, scope):
        relative = scope.project.relative(path)
        if relative and (
            matches(f"**/{glob}", relative) or (with_contents and glob.startswith(f"{relative}/"))
        ):
            return True
    return False


def _touched(ban: Ban, event: Event, scope: Scope) -> Iterator[tuple[str, bool]]:
    effects = scope.effects(event)
    if ban.verb == "add":
        for command in effects.commands:
            if command.program == "git" and {"add", "commit"} & {*command.args}:
                yield from ((os.path.normpath(joined(command.cwd, word)), False) for word in command.args)
        return
    for access in effects.accesses:
        if access.mode in _MODES[ban.verb]:
            yield from ((path, access.tree and access.mode == "delete") for path in spellings(access))


def _runs(ban: Ban, rule: Learned, commands: Sequence[Command], scope: Scope) -> bool:
    said = rule.text.replace("`", " ").split()
    for at, command in enumerate(commands):
        # "Never run pytest directly, use uv run pytest."
        launcher = commands[at - 1] if at and commands[at - 1].wraps else None
        if launcher and launcher.program in said:
            continue
        if _is_command(ban, command) and (not ban.branch or _reaches(ban, command, scope)):
            return True
    return False


def _is_command(ban: Ban, command: Command) -> bool:
    if not ban.words or not command.argv:
        return False
    first, *rest = ban.words
    if first.startswith("-"):
        return all(_given(word, command.args) for word in ban.words)
    if program_name(first).rstrip("3") != command.program.rstrip("3"):
        interpreted = command.program in ("sh", "bash", "node", "python", "python3") and command.args
        return bool(interpreted) and "." in first and program_name(command.args[0]) == program_name(first)
    if (git := read_git(command)) and rest and not rest[0].startswith("-"):
        return git.subcommand == rest[0] and all(_given(word, git.args) for word in rest[1:])
    return all(_given(word, command.args) for word in rest)


def _given(word: str, args: Sequence[str]) -> bool:
    if any(arg.partition("=")[0] in (word, *_SAME_FLAGS.get(word, ())) or arg == word for arg in args):
        return True
    letters = {letter for arg in args if arg[:1] == "-" and arg[1:].isalpha() for letter in arg[1:]}
    return word[:1] == "-" and word[1:].isalpha() and set(word[1:]) <= letters


def _reaches(ban: Ban, command: Command, scope: Scope) -> bool:
    git = read_git(command)
    targets = git.options.operands[1:] if git and git.subcommand == "push" else []
    names = [target.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for target in targets]
    current = branch_of(scope.project.worktree)
    return ban.branch in [current if name == "HEAD" else name for name in names or ["HEAD"]]
