"""One call of a hook as the resident process sees it, whichever channel brought it."""

from collections.abc import Callable
from typing import NamedTuple

Answer = tuple[str, str, int]
"""The hook's stdout, stderr and exit status."""
Afterwards = list[Callable[[], None]]


class Request(NamedTuple):
    host: str
    event: str | None
    payload: bytes
    env: dict[str, str]
    cwd: str
    id: str
