"""The one way from source text to a tree: capped, isolated and cached."""

from __future__ import annotations

from functools import lru_cache

from swarmhooks.calls.shell.syntax import Dialect, Node, TooComplex
from swarmhooks.system.worker import ParseFailed, isolated

MAX_COMMAND_CHARS = 1_000_000


def parse(source: str, dialect: Dialect) -> Node:
    if len(source) > MAX_COMMAND_CHARS:
        raise TooComplex(f"more than {MAX_COMMAND_CHARS:,} characters")
    tree = _cached(source, dialect)
    if isinstance(tree, str):
        raise TooComplex(tree)
    return tree


@lru_cache(maxsize=64)
def _cached(source: str, dialect: Dialect) -> Node | str:
    """A failure is kept too: several hooks look at one command, and each would wait for it again."""
    try:
        return isolated(_parse, source.replace("\r\n", "\n"), dialect)
    except (ParseFailed, TooComplex) as error:
        return str(error)


def _parse(source: str, dialect: Dialect) -> Node:
    if dialect == "powershell":
        from swarmhooks.calls.shell import powershell

        return powershell.parse(source)
    from swarmhooks.calls.shell import bash

    return bash.parse(source)
