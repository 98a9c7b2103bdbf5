"""Reads a Python command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.syntax import MAX_CODE_BYTES

FileMode = Literal["read", "write", "delete"]

_PROGRAM = re.compile(r"py|python[\d.]*")
_WORTH_PARSING = re.compile(r"open|environ|getenv|read_|write_|to_csv|unlink|remove")
_MAX_OWN_OPTIONS = 10


class Effects(NamedTuple):
    files: tuple[tuple[str, FileMode], ...] = ()
    printed_variables: tuple[str, ...] = ()


def is_python(program: str) -> bool:
    return _PROGRAM.fullmatch(program) is not None


def module_run(args: Sequence[str]) -> list[str]:
    """The module after `-m` with its arguments, if that is how Python is started."""
    for end in range(1, min(len(args), _MAX_OWN_OPTIONS) + 1):
        options = _options(args[:end])
        if options.operands or options.values("-c"):
            break
        if any(options.values("-m")):
            return [*options.values("-m"), *args[end:]]
    return []


def effects_of(args: Sequence[str], stdin: str) -> Effects:
    """Of code given with `-c` or on standard input."""
    options = _options(args)
    code = next(iter(options.values("-c")), stdin if options.operands[:1] in ([], ["-"]) else "")
    if len(code) > MAX_CODE_BYTES or not _WORTH_PARSING.search(code):
        return Effects()
    from swarmhooks.calls.shell.python_effects import read_effects

    return Effects(*read_effects(code))


def _options(args: Sequence[str]) -> Options:
    return Options(args, "-c -m -X -W", in_order=True)
