"""The small tree that both shells' grammars are reduced to. It is plain data, so a worker can return it."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

Dialect = Literal["bash", "powershell"]

MAX_CODE_BYTES = 100_000
"""Of one script, leaving out the bodies of its heredocs."""
MAX_NESTING = 100
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.S)


class TooComplex(Exception):
    """The command is past one of the limits of the analysis."""


class Text(NamedTuple):
    text: str
    quoted: bool = True


class Variable(NamedTuple):
    name: str
    quoted: bool = True
    operator: str = ""
    """Such as `:-` in `${name:-fallback}`, or `length` for `${#name}`."""
    operand: Word = ()


class Substitution(NamedTuple):
    body: Node
    quoted: bool = True
    as_file: bool = False
    """`<(body)`, which stands for a file name."""


class Items(NamedTuple):
    """An array."""

    words: tuple[Word, ...]


Word = tuple[Text | Variable | Substitution | Items, ...]


class Redirect(NamedTuple):
    kind: Literal["read", "write", "text", "duplicate"]
    """`text` is a heredoc or here-string."""
    target: Word
    descriptor: int = 1


class Call(NamedTuple):
    words: tuple[Word, ...] = ()
    assignments: tuple[tuple[str, Word], ...] = ()


class Pipeline(NamedTuple):
    stages: tuple[Node, ...]


class Block(NamedTuple):
    steps: tuple[Node, ...] = ()
    subshell: bool = False
    conditional: bool = False
    """It may not run, so what it assigns adds to a variable's possible values."""


class Redirected(NamedTuple):
    body: Node
    redirects: tuple[Redirect, ...]


class Loop(NamedTuple):
    variable: str
    values: tuple[Word, ...]
    body: Node


class Function(NamedTuple):
    name: str
    body: Node


class Unparsed(NamedTuple):
    text: str


Node = Call | Pipeline | Block | Redirected | Loop | Function | Unparsed


def literal(text: str) -> Word:
    return (Text(text),)


def decode_escapes(text: str) -> str:
    """Backslash escapes as `$'...'` and `printf` read them."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in "01234567":
            return chr(int(code, 8))
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t"}.get(code, code)

    return _C_ESCAPE.sub(character, text)


def check_size(code: bytes) -> None:
    if len(code) > MAX_CODE_BYTES:
        raise TooComplex(f"more than {MAX_CODE_BYTES:,} bytes of shell code")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise TooComplex(f"more than {MAX_NESTING} levels of nesting")
