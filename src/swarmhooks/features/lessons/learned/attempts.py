"""The commands of a shell call that could teach how things are run here, and which one went wrong."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarmhooks.calls.checks import started_in
from swarmhooks.calls.shell.script import Command, is_known, program_name, shown
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event
from swarmhooks.features.lessons.learned.book import Call
from swarmhooks.features.lessons.learned.faults import NAMED_IN_CALL, Fault, faults_in

MAX_COMMANDS = 20
# They work alike in every project, so a slip with one says nothing about this one.
_EVERYDAY = frozenset(
    """. : [ ag awk base64 basename bat cat cd chmod column command cp curl cut date diff dirname du
    echo egrep exit export false fd file find gh git grep head jq kill less ln ls lsof man mkdir mv nc
    nl od open pgrep pkill popd printenv printf ps pushd pwd readlink realpath rg rm scp sed set sleep
    sort source ssh stat sudo swarmhooks tail tar tee test touch tr tree true type uniq unset wait wc
    wget where whereis which xargs xxd yq""".split()
)
_TESTS_RAN = r"\b[1-9]\d* (?:pass|fail)(?:ed|ing)?\b|--- (?:FAIL|PASS)|Ran [1-9]\d* tests?"
_SEEN_IN_TESTS = ("variable", "import")
# Of `gh`, only the repository's name belongs to the project.
_REPOSITORY = (
    r'(?:(?:--repo[= ]|-R |\brepos/)([\w.-]+/[\w.-]+)|repository\(owner: ?"([\w.-]+)", name: ?"([\w.-]+)")'
)
_SHELLS = ("sh", "bash", "zsh")
_NOT_SET_BY_HAND = ("OLDPWD", "PWD")
_PRIVATE_NAME = r"(?i)key|token|secret|pass|credential|auth"


class Attempt(NamedTuple):
    call: Call
    check: str
    """The kind of check that it runs, if any."""
    scope: tuple[str, ...]
    """What narrows that check."""


def attempts(event: Event, scope: Scope) -> list[Attempt]:
    commands = scope.effects(event).commands
    found, sourced = [], []
    for chain in _chains(commands) if len(commands) <= MAX_COMMANDS else ():
        outer = chain[0]
        if outer.program in ("source", "."):
            sourced.append(f"{shlex.join(_portable(word, outer, scope) for word in outer.argv)} &&")
        folder = scope.project.relative(os.path.join(outer.cwd, "_")) if is_known(outer.cwd) else None
        if outer.program == "gh" and (named := re.search(_REPOSITORY, " ".join(outer.args)[:2000])):
            repository = "/".join(filter(None, named.groups()))
            found.append(Attempt(Call(("gh", "--repo", repository)), "", ()))
        if folder is None or not _EVERYDAY.isdisjoint(one.program for one in chain):
            continue
        words = tuple(_portable(word, outer, scope) for word in outer.argv)
        call = Call(words, folder.rpartition("/")[0], (*sourced, *_variables(outer, scope)))
        check = next((one.check for one in started_in(chain, outer.text)), None)
        found.append(Attempt(call, check.kind if check else "", check.scope if check else ()))
    return list(dict.fromkeys(found))


def miscalled(tried: Sequence[Attempt], output: str) -> tuple[Attempt, Fault] | None:
    """Where tests ran the call did get going, and their output may hold any message."""
    for fault in faults_in(output) if tried else ():
        if fault.kind in NAMED_IN_CALL:
            named = [(one, word) for one in tried if (word := _word_for(fault, one.call))]
        else:
            named = [(one, fault.culprit) for one in tried]
        named = [pair for pair in named if fault.kind == "target" or pair[0].call.words[0] != "gh"]
        if len(named) == 1:
            if len(tried) == 1 and fault.kind not in _SEEN_IN_TESTS and re.search(_TESTS_RAN, output[-2000:]):
                continue
            return named[0][0], Fault(fault.kind, named[0][1])
    return None


def spelled(call: Call) -> str:
    move = [f"cd {shlex.quote(call.folder)} &&"] if call.folder else []
    return " ".join([*move, *call.setup, *map(_quoted, call.words)])


def _quoted(word: str) -> str:
    return f"~/{shlex.quote(word[2:])}" if word.startswith("~/") else shlex.quote(word)


def _word_for(fault: Fault, call: Call) -> str:
    for word in call.words:
        if fault.kind == "flag":
            if word.startswith("-") and word.partition("=")[0].lstrip("-") == fault.culprit.lstrip("-"):
                return word
        elif word == fault.culprit or (word is call.words[0] and fault.culprit.endswith(f"/{word}")):
            return word
    return ""


def _chains(commands: Sequence[Command]) -> Iterator[list[Command]]:
    """Each command with those that it starts. A shell or a time limit around one is no part of it."""
    chain: list[Command] = []
    for command in commands:
        is_frame = command.program in (*_SHELLS, "time", "env", "nohup") and command.wraps
        if command.argv and not is_frame:
            chain.append(command)
        if chain and not command.wraps:
            timed = chain[0].program == "timeout" and len(chain) > 1
            yield chain[1:] if timed else chain
            chain = []
    if chain:
        yield chain


def _variables(command: Command, scope: Scope) -> Iterator[str]:
    for name, values in command.variables.items():
        if name not in _NOT_SET_BY_HAND:
            plain = len(values) == 1 and is_known(values[0]) and not re.search(_PRIVATE_NAME, name)
            short = plain and len(values[0]) <= 80
            yield f"{name}={_quoted(_portable(values[0], command, scope)) if short else '...'}"


def _portable(word: str, command: Command, scope: Scope) -> str:
    """The same in any worktree, and without the user's name."""
    word = shown(word)
    if not word.startswith("/"):
        return word
    if os.path.normpath(word) == os.fspath(scope.project.worktree) or scope.project.relative(word):
        relative = os.path.relpath(word, command.cwd).replace(os.sep, "/")
        return f"./{relative}" if word == command.argv[0] and program_name(word) == relative else relative
    return re.sub(r"^/(?:home|Users)/[^/]+/", "~/", word)
