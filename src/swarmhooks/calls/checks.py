"""Recognises the checks among a call's commands: tests, builds, type checks and linters."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import dropwhile, takewhile
from typing import NamedTuple

from swarmhooks.calls import check_table as table
from swarmhooks.calls.check_table import CheckKind, Runner, Tool
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.python_code import is_python
from swarmhooks.calls.shell.script import Command, Script, program_name, shown

MAX_LAUNCHER_WORDS = 24
MAX_CHECKS_A_CALL = 20
_EVERYTHING = (".", "...")
_SCRIPT_FILE = re.compile(r"[\w.-]+\.(sh|bash|ps1)|[\w-]+")


class Check(NamedTuple):
    """Two runs of one check are equal, whatever prefix, wrapper, pipe or verbosity each had."""

    kind: CheckKind
    tool: str
    """Such as `pytest`, `cargo test` or `npm lint`."""
    scope: tuple[str, ...]
    """The paths, packages and filters that narrow it, sorted. Empty for all that it covers from `cwd`."""
    cwd: str


class Started(NamedTuple):
    """A check, and how one command line runs it."""

    check: Check
    text: str
    """Its own words, with its wrapper and variables."""
    masked: bool
    """A pipe or a later command hides its exit status."""
    diverted: bool
    """Its output goes to a file or nowhere."""
    searched: bool
    """The exit status is that of a search of its output."""
    last: bool
    """Nothing that is likely to fail comes after it."""
    then_writes: Sequence[str] = ()


def _by_program() -> dict[str, list[tuple[list[str], Tool]]]:
    """The longest command first, so that `tsc --noEmit` is not taken for `tsc`."""
    rows = [(command.split(), tool) for tool in table.TOOLS for command in tool.commands.split(",")]
    found: dict[str, list[tuple[list[str], Tool]]] = {}
    for (program, *words), tool in sorted(rows, key=lambda row: -len(row[0])):
        found.setdefault(program, []).append((words, tool))
    return found


_ONLY_INFORM = frozenset(table.ONLY_INFORM.split())
_TOOLS = _by_program()
_RUNNERS = {program: runner for runner in table.RUNNERS for program in runner.programs.split()}


def started_in(commands: Sequence[Command], source: str, own: Sequence[str] = ()) -> tuple[Started, ...]:
    """`own` are the words that begin a project's further checks."""
    found: dict[Check, Started] = {}
    for at, command in enumerate(commands):
        if command.in_container:  # It is read from the words of the command that starts it there.
            continue
        cwd = posixpath.normpath(command.cwd)
        for check in _read(command.argv, cwd) or _own(command, own, cwd):
            if len(found) < MAX_CHECKS_A_CALL and not _is_of_other_code(commands, at):
                started = _started(check, commands, at, source)
                found[started.check] = started
    return tuple(found.values())


def _is_of_other_code(commands: Sequence[Command], at: int) -> bool:
    """With the work stashed, to see whether a failure was there before."""
    stashes = [one.args[1:2] for one in commands[:at] if one.argv[:2] == ("git", "stash")]
    return bool(stashes) and stashes[-1] not in (("pop",), ("apply",), ("list",), ("show",))


def _own(command: Command, own: Sequence[str], cwd: str) -> list[Check]:
    argv = [word.removeprefix("./") for word in command.argv]
    interpreted = is_python(command.program) or command.program in table.INTERPRETERS.split()
    for line in own:
        words = [
            word.strip("\"'").removeprefix("./") for word in re.findall(r""""[^"]*"|'[^']*'|\S+""", line)
        ]
        for given in (argv, argv[1:] if interpreted else []):
            if words and given[: len(words)] == words:
                rest = Options(given[len(words) :])
                return [Check("several", " ".join(words), _scope(rest, "", rest.operands), cwd)]
    return []


def _started(check: Check, commands: Sequence[Command], at: int, source: str) -> Started:
    command = outer = commands[at]
    first = at
    for wrapper in reversed(commands[max(at - 4, 0) : at]):
        tail = wrapper.argv[-len(command.argv) :]
        if not wrapper.wraps or tail[1:] != command.args or _program(tail[0]) != _program(command.argv[0]):
            break
        outer, first = wrapper, first - 1
    for wrapper in commands[first:at]:
        # `pnpm --filter web exec tsc`
        if runner := _RUNNERS.get(wrapper.program):
            own = _options(wrapper.args[: -len(command.argv)], runner.selects)
            check = check._replace(scope=tuple(sorted({*check.scope, *_scope(own, runner.selects, [])})))
    earlier = reversed(commands[max(first - 2, 0) : first])
    prepared = list(takewhile(lambda one: one.program in table.PREPARES.split(), earlier))
    begins = re.search(rf"(?<![\w/.-]){re.escape(outer.argv[0])}(?![\w/.-])", source)
    before = source[max(begins.start() - 300, 0) : begins.start()] if begins else ""
    variables = re.search(r"""(?:^|[\s(;&])((?:\w+=(?:[^\s"';&|()]|"[^"]*"|'[^']*')* +)+)$""", before)
    later = list(dropwhile(partial(_is_run_by, command), (one for one in commands[at + 1 :] if one.argv)))
    rest = re.sub(r""""[^"]*"|'[^']*'|\\\n""", "", source[begins.end() if begins else 0 :]).strip()
    programs = {one.program for one in later}
    searched = bool(later) and later[-1].program in table.SEARCHES.split() and "|" in rest
    diverted = any(one.muted or any(file.mode == "write" for file in one.files) for one in (command, outer))
    return Started(
        check,
        "".join(f"{one.text} && " for one in prepared[::-1])
        + (variables[1] if variables else "")
        + outer.text,
        masked=bool(re.search(r"[|;\n]|&$", rest)),
        diverted=diverted or rest.endswith("&"),
        searched=searched and not diverted,
        last=programs <= set(table.SELDOM_FAIL.split()),
        then_writes=Script(tuple(one for one in later if not one.wraps)).writes,
    )


def _is_run_by(command: Command, one: Command) -> bool:
    """What `docker exec` or `mise run` is given is listed as a command of its own."""
    return one.in_container or (command.wraps and one.argv == command.argv[-len(one.argv) :])


def _read(argv: Sequence[str], cwd: str) -> list[Check]:
    if not argv or not _ONLY_INFORM.isdisjoint(argv):
        return []
    program, args = _program(argv[0]), argv[1:]
    if found := _known(program, args, cwd):
        return found
    if _launches(program, args):
        words = list(takewhile(lambda word: word not in ("install", "add"), args[:MAX_LAUNCHER_WORDS]))
        inner = (_known(_program(word), args[after:], cwd) for after, word in enumerate(words, 1))
        return next(filter(None, inner), [])
    if is_python(program) or program in table.INTERPRETERS.split():
        words = Options(args, "-c -m -e", in_order=True).operands
        return (_known(_program(words[0]), words[1:], cwd) or _script_file(words, cwd)) if words else []
    return _script_file(argv, cwd) if "/" in argv[0] and not argv[0].startswith(("/usr/", "/bin/")) else []


def _program(word: str) -> str:
    """Without the version that `npx` and `uvx` take."""
    return program_name(word).partition("@")[0]


def _launches(program: str, args: Sequence[str]) -> bool:
    verbs = table.LAUNCHING_VERBS.get(program, "").split()
    return program in table.LAUNCHERS.split() or any(verb in args[:6] for verb in verbs)


def _known(program: str, args: Sequence[str], cwd: str) -> list[Check]:
    for words, tool in _TOOLS.get(program, ()):
        options = _options(args, f"{tool.selects} {tool.valued}")
        # Cargo takes its toolchain, and Xcode its settings, as operands.
        operands = [word for word in options.operands if not re.match(r"\+|[A-Z_]+=", word)]
        verbs = [word for word in words if not word.startswith("-")]
        if operands[: len(verbs)] == verbs and all(word in args for word in words[len(verbs) :]):
            targets = operands[len(verbs) :]
            scope = _scope(options, tool.selects, targets, tool.bare)
            name = " ".join((program, *(verb for verb in verbs if verb not in ("run", "discover"))))
            return [Check(tool.kind, name, scope, cwd)]
    return list(_scripts(program, _RUNNERS[program], args, cwd)) if program in _RUNNERS else []


def _scripts(program: str, runner: Runner, args: Sequence[str], cwd: str) -> Iterator[Check]:
    options = _options(args, f"{runner.selects} {runner.valued}")
    words = [word for word in options.operands if "=" not in word and not word.isdigit()]
    package = []
    if words[:1] == ["workspace"]:
        package, words = words[1:2], words[2:]
    if words and words[0] in runner.verbs.split():
        words = words[1:]
    elif words and words[0] in runner.own.split():
        return
    if not words and program in table.BARE_BUILDS.split():
        yield Check("build", program, _scope(options, runner.selects, []), cwd)
    # `yarn jest` runs the tool itself.
    if words and not runner.many and words[0] in _TOOLS.keys() - _RUNNERS.keys():
        at = args.index(words[0])
        narrowed = _scope(_options(args[:at], runner.selects), runner.selects, package)
        for check in _known(words[0], args[at + 1 :], cwd):
            yield check._replace(scope=tuple(sorted({*check.scope, *narrowed})))
        return
    names, targets = (words, []) if runner.many else (words[:1], words[1:])
    scope = _scope(options, runner.selects, package + targets)
    for name in (table.SHORT_FOR.get(name, name) for name in names):
        if "/" not in name and (kind := _kind_of(name)):
            yield Check(kind, f"{program} {name}", scope, cwd)


def _script_file(argv: Sequence[str], cwd: str) -> list[Check]:
    """A project's own `scripts/test.sh`. A source file with "test" in its name is as often a scratch file."""
    name = argv[0].replace("\\", "/").rpartition("/")[2]
    kind = _kind_of(name) if _SCRIPT_FILE.fullmatch(name) else None
    options = Options(argv[1:])
    return [Check(kind, name, _scope(options, "", options.operands), cwd)] if kind else []


def words_of(script: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", script[:200])}


def _kind_of(script: str) -> CheckKind | None:
    words = words_of(script)
    if not words.isdisjoint(table.NOT_A_CHECK.split()):
        return None
    kinds = (kind for kind, names in table.SCRIPT_WORDS.items() if not words.isdisjoint(names.split()))
    return next(kinds, None)


def _options(args: Sequence[str], valued: str) -> Options:
    """Go, Maven and Xcode spell long options with one dash. What follows `--` goes to the same check."""
    names, words = valued.split(), []
    for word in args:
        name, equals, value = word.partition("=")
        if name in names:
            words += [name, value] if equals else [name]
        elif word != "--":
            words.append(f"-{word}" if re.fullmatch(r"-[A-Za-z]{3,}", name) else word)
    return Options(words, valued)


def _scope(options: Options, selects: str, targets: list[str], bare: tuple[str, ...] = ()) -> tuple[str, ...]:
    paths = {posixpath.normpath(shown(target)) for target in targets} or set(bare)
    whole = any(path in _EVERYTHING and path not in bare for path in paths)
    filters = {f"{name} {shown(value)}" for name, value in options.given if name in selects.split()}
    return tuple(sorted(filters if whole else filters | paths))
