"""Reads a `find` command line."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from swarmhooks.calls.shell.syntax import TooComplex

MAX_MATCH_PATTERNS = 1000
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename")
_OR = ("-o", "-or")


class Find(NamedTuple):
    matches: tuple[str, ...]
    """Globs for the paths that its actions get."""
    commands: tuple[tuple[str, ...], ...]
    deletes: bool


def read_find(args: Sequence[str]) -> Find:
    args = list(dropwhile(lambda word: word in ("-H", "-L", "-P"), args))
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), args))
    tests: list[str] = []
    commands = []
    words = iter(args[len(starts) :])
    for word in words:
        if word in _RUNS:
            commands.append(tuple(takewhile(lambda part: part not in (";", "+"), words)))
        tests.append(word)
    names = _names(tests)
    if len(starts) * len(names) > MAX_MATCH_PATTERNS:
        raise TooComplex("a word with too many or too long expansions")
    matches = tuple(f"{start.rstrip('/')}/**/{name}" for start in starts or ["."] for name in names)
    return Find(matches, tuple(commands), "-delete" in tests and "-empty" not in tests)


def _names(tests: list[str]) -> list[str]:
    """One glob for each alternative, where `*` is an alternative that no name narrows."""
    names: list[str] = []
    current: list[str] = []
    for before, word, after in zip(["", *tests], tests, [*tests[1:], ""], strict=False):
        if word in _NAMES and before not in ("!", "-not"):
            current.append(after.removeprefix("./").removeprefix("*/"))
        elif word == "-prune" and after in _OR:
            # `X -prune -o Y` acts on Y alone.
            names, current = [], []
        elif word in _OR and before != "-prune":
            names, current = [*names, "/".join(current) or "*"], []
    return [*names, "/".join(current) or "*"]
