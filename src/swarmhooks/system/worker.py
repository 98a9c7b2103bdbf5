"""Runs native parsers where a crash, a stall or a runaway allocation costs only that one call."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# The worst parse we know of is quadratic, and takes some tens of milliseconds at this size.
DIRECT_MAX_CHARS = 3000
DIRECT_MAX_BRACKETS = 150
DIRECT_MAX_HEREDOCS = 3

_always_isolated = False


class ParseFailed(Exception):
    """The parser crashed, or ran past its time or memory limit."""


def keep_isolated() -> None:
    """From now on parse nothing in this process. For whatever lives longer than one event."""
    global _always_isolated
    _always_isolated = True


def is_long_lived() -> bool:
    return _always_isolated


def isolated(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a module-level function in a worker; arguments and result must pickle.

    Each module has workers of its own, so a slow source file never delays a shell command. A process
    that serves one event spares itself the worker's start when the input is too plain to do harm.
    """
    if not _always_isolated and _is_tame("".join(map(_text_of, (*args, *kwargs.values())))):
        try:
            return function(*args, **kwargs)
        except RecursionError as error:
            raise ParseFailed("the input is nested too deeply") from error
    return in_worker(function, *args, **kwargs)


def in_worker(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """The same, for a call that is never safe to make in this process."""
    from swarmhooks.system.worker_pool import pool_for

    # A forked child must not share its parent's pipes, hence the process id.
    result: T = pool_for(os.getpid(), function.__module__).call(function, args, kwargs)
    return result


def _text_of(argument: object) -> str:
    if isinstance(argument, bytes):
        return argument.decode("latin-1")
    return argument if isinstance(argument, str) else repr(argument)


def _is_tame(text: str) -> bool:
    # Scanners keep open heredocs in a fixed buffer, and index C's ctype tables by code point.
    return (
        len(text) <= DIRECT_MAX_CHARS
        and text.isascii()
        and sum(map(text.count, "([{`")) <= DIRECT_MAX_BRACKETS
        and text.count("<<") <= DIRECT_MAX_HEREDOCS
    )
