"""What the families' tables are made of, and how a command is looked up in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from typing import NamedTuple

from swarmhooks.calls.destructive import FAMILIES
from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.script import Command, program_name
from swarmhooks.calls.site import Site


class Form(NamedTuple):
    """One way to call a tool. Spaces separate items, and an item is wildcards with `|` between."""

    programs: str
    words: str = ""
    """Its first operands, in any letter case. `..` stands for any number of others."""
    needs: str = ""
    """Each item is among the arguments."""
    unless: str = ""
    test: str = ""
    """`module:function` in this package. It takes the command, or git's reading of it, and the site."""


Rules = dict[str, tuple[Form, ...]]


class Match(NamedTuple):
    rule: str
    command: Command
    """Without what launched it."""
    detail: str = ""
    """What the form's test had to say, such as the statement at fault."""


# These run the tool that their first operand names, as in `php artisan` or `yarn prisma`.
_LAUNCHERS = "python py php node tsx ts-node ruby java yarn pnpm bun sail symfony ddev lando spring"
_DRY_RUNS = """--help|-help|--dry-run|--dry-run=[cst]*|--dryrun|--pretend|--preview-only|--what-if
    |-[Ww]hat[Ii]f|--generate-cli-skeleton*"""
# Their value is never a subcommand, even where it reads like one, as in `kubectl delete -n ns pod web`.
_VALUED = ("--namespace", "--context", "--profile", "--project", "--project-name", "--filter", "--name")
_SHORT_VALUED = {"kubectl": ("-n", "-l"), "oc": ("-n", "-l"), "docker": ("-p",), "docker-compose": ("-p",)}
_MAX_LAUNCHERS = 3


def matches(command: Command, site: Site) -> Iterator[Match]:
    if git := read_git(command):
        forms = () if git.changes_nothing else _by_program()["git"]
        for rule, form in forms:
            if _fits(form, "git", (git.subcommand, *git.args)) and _passes(form, git, site):
                yield Match(rule, command)
        return
    for _ in range(_MAX_LAUNCHERS):
        tool = tool_name(command.program)
        # A script called git.py is not git.
        for rule, form in _by_program().get(tool, ()) if tool != "git" else ():
            fits = _fits(form, tool, command.args) and not _only_tries(tool, command.args)
            if fits and (found := _passes(form, command, site)):
                yield Match(rule, command, found if isinstance(found, str) else "")
        if tool not in _LAUNCHERS.split() or command.wraps:
            return
        command = command._replace(argv=_launched(command.args))


def destroys(command: Command, site: Site) -> bool:
    """Whatever is at stake. Removing single files, or build output, is an ordinary write."""
    for match in matches(command, site):
        if match.rule == "rm-recursive":
            from swarmhooks.calls.destructive.removal import removes_work

            return removes_work(command, site)
        if match.rule != "data-delete":
            return True
    return False


def tool_name(program: str) -> str:
    """Without a version or a kind, as in `prisma@5`, `python3.12`, `mkfs.ext4` and `manage.py`."""
    name = program.partition("@")[0].partition(".")[0].partition("==")[0]
    if name.startswith(("python", "php", "bfg-", "newfs_")):
        return name.partition("_")[0].rstrip("-0123456789")
    return name


@cache
def _by_program() -> dict[str, list[tuple[str, Form]]]:
    index: dict[str, list[tuple[str, Form]]] = {}
    for family in FAMILIES:
        for rule, forms in import_module(f"{__package__}.{family}").RULES.items():
            for form in forms:
                for program in form.programs.split():
                    index.setdefault(program, []).append((rule, form))
    return index


def _launched(args: Sequence[str]) -> tuple[str, ...]:
    for index, word in enumerate(args):
        if tool_name(program_name(word)) in _by_program() and word != "workspace":
            return tuple(args[index:])
        before = args[index - 1] if index else ""
        if not (word.startswith("-") or before.startswith("-") or {word, before} & {"run", "workspace"}):
            break
    return ()


def _fits(form: Form, tool: str, args: Sequence[str]) -> bool:
    return (
        _starts_with(args, form.words.split(), (*_VALUED, *_SHORT_VALUED.get(tool, ())))
        and all(_among(item, args) for item in form.needs.split())
        and not any(_among(item, args) for item in form.unless.split())
    )


def _passes(form: Form, subject: object, site: Site) -> object:
    if not form.test:
        return True
    module, _, name = form.test.partition(":")
    return getattr(import_module(f"{__package__}.{module}"), name)(subject, site)


def _only_tries(tool: str, args: Sequence[str]) -> bool:
    """`-h` before another word names a host."""
    asks_help = args[-1:] == ("-h",) or (tool == "aws" and args[-1:] == ("help",))
    return asks_help or _among("".join(_DRY_RUNS.split()), args)


def _starts_with(args: Sequence[str], items: list[str], valued: tuple[str, ...]) -> bool:
    """Which options take a value is not known, so a word after one may be its value."""
    for before, word in zip(("", *args), args, strict=False):
        if not items:
            break
        if word.startswith("-") or before in valued:
            continue
        skips = items[0] == ".."
        if _among(items[skips], (word.lower(),)):
            items = items[1 + skips :]
        elif not (skips or (before.startswith("-") and "=" not in before)):
            return False
    return not items


def _among(item: str, words: Sequence[str]) -> bool:
    return any(
        any(fnmatchcase(word, one) for word in words) if "*" in one or "[" in one else one in words
        for one in item.split("|")
    )
