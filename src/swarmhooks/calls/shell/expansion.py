"""Turns a word into the arguments it may stand for."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product

from swarmhooks.calls.shell.credentials import HARMLESS_CHARS, names_a_secret
from swarmhooks.calls.shell.script import SECRET, UNKNOWN
from swarmhooks.calls.shell.syntax import (
    Dialect,
    Items,
    Node,
    Substitution,
    Text,
    TooComplex,
    Variable,
    Word,
)

MAX_EXPANSIONS = 1000
MAX_WORD_CHARS = 2_000_000

TEMP_VARIABLES = ("TMPDIR", "TEMP", "TMP", "RUNNER_TEMP")
_HOST_FOLDERS = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", *TEMP_VARIABLES)
_WINDOWS_FOLDERS = ("USERPROFILE", "APPDATA", "LOCALAPPDATA")
# Characters that are special only outside quotes are swapped for these until the word is whole.
_OPEN, _COMMA, _CLOSE, _BREAK = "\x03\x04\x05\x06"
_UNQUOTED = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_RESTORED = str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_BRACES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}{_COMMA}]*+{_COMMA}[^{_OPEN}{_CLOSE}]*+){_CLOSE}")
_SLICE = re.compile(r":[^:]*:\s*(\d{1,4})|:[ (]+-(\d{1,4})\)?")


@dataclass
class Shell:
    """The state of one shell process, as far as it can be known beforehand."""

    cwd: str
    dialect: Dialect
    env: Mapping[str, str]
    variables: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Replaced and never changed, so each command can keep the one it saw."""
    functions: Mapping[str, Node] = field(default_factory=dict)
    in_container: bool = False

    def child(self) -> Shell:
        return replace(self)

    def assign(self, name: str, values: tuple[str, ...]) -> None:
        if len(self.variables) > MAX_EXPANSIONS or len(values) > MAX_EXPANSIONS:
            raise TooComplex(f"more than {MAX_EXPANSIONS:,} variables or values of one")
        self.variables = {**self.variables, name: values}

    def lookup(self, name: str) -> tuple[str, ...] | None:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return (self.cwd,)
        if name in (*_HOST_FOLDERS, *_WINDOWS_FOLDERS) and self.env.get(name):
            return (self.env[name],)
        if name in _HOST_FOLDERS:
            home = self.env.get("HOME") or self.env.get("USERPROFILE") or "~"
            below_home = {"HOME": "", "XDG_CONFIG_HOME": "/.config", "XDG_STATE_HOME": "/.local/state"}
            return (home + below_home[name] if name in below_home else "/tmp",)
        if name == "NULL" and self.dialect == "powershell":
            return ("/dev/null",)
        return (SECRET,) if names_a_secret(name) else None


class Expander:
    def __init__(self, shell: Shell, capture: Callable[[Node], str]) -> None:
        self._shell = shell
        self._capture = capture

    def arguments(self, words: tuple[Word, ...]) -> tuple[str, ...]:
        found = (piece for word in words for value in self._values(word) for piece in _split(value))
        return tuple(piece.translate(_RESTORED) for piece in found)

    def unsplit(self, word: Word) -> tuple[str, ...]:
        """As on the right of an assignment."""
        return tuple(value.replace(_BREAK, " ").translate(_RESTORED) for value in self._values(word))

    def _values(self, word: Word) -> list[str]:
        choices = [self._part(part) for part in self._with_home(word)]
        count = math.prod(map(len, choices))
        if (
            count > MAX_EXPANSIONS
            or count * sum(max(map(len, c), default=0) for c in choices) > MAX_WORD_CHARS
        ):
            raise TooComplex("a word with too many or too long expansions")
        return ["".join(parts) for parts in product(*choices)]

    def _with_home(self, word: Word) -> Word:
        word = tuple(part for part in word if part != Text("")) or word
        first = word[0] if word else None
        expands = isinstance(first, Text) and (not first.quoted or self._shell.dialect == "powershell")
        if isinstance(first, Text) and expands and first.text[:2] in ("~", "~/", "~\\"):
            return (Variable("HOME"), first._replace(text=first.text[1:]), *word[1:])
        return word

    def _part(self, part: Text | Variable | Substitution | Items) -> tuple[str, ...]:
        if isinstance(part, Text):
            return (part.text if part.quoted else part.text.translate(_UNQUOTED),)
        if isinstance(part, Items):
            return self.arguments(part.words)
        values = self._variable(part) if isinstance(part, Variable) else self._output(part)
        if part.quoted or (isinstance(part, Substitution) and part.as_file):
            return values
        if self._shell.dialect == "powershell":
            return tuple(line for value in values for line in value.split("\n"))
        return tuple(re.sub(r"\s+", _BREAK, value) or _BREAK for value in values)

    def _output(self, part: Substitution) -> tuple[str, ...]:
        output = self._capture(part.body).rstrip("\n")
        # The file's name carries its content, for a reader such as `cat` or `source` to find.
        return (f"/dev/fd/{output}" if part.as_file else output,)

    def _variable(self, part: Variable) -> tuple[str, ...]:
        values, operand = self._shell.lookup(part.name), self.unsplit(part.operand)
        match part.operator:
            case "" | "?" | ":?" | "%/":
                return (UNKNOWN,) if values is None else values
            case "-" | ":-" | "=" | ":=":
                return values if values and any(values) else operand
            case "+" | ":+":
                return operand
            case "indirect":
                return tuple(
                    found for name in values or ("",) for found in self._shell.lookup(name) or (UNKNOWN,)
                )
        few = _SLICE.fullmatch(part.operator)
        hidden = part.operator == "length" or (few and int(few[1] or few[2]) <= HARMLESS_CHARS)
        return (SECRET if not hidden and any(SECRET in value for value in values or ()) else UNKNOWN,)


def _split(value: str) -> list[str]:
    pending = [piece for piece in reversed(value.split(_BREAK)) if piece] if value else [""]
    done: list[str] = []
    spent = 0
    while pending:
        word = pending.pop()
        if braces := _BRACES.search(word):
            options = braces[1].split(_COMMA)
            spent += len(options) * len(word)
            if spent > MAX_WORD_CHARS or len(done) > MAX_EXPANSIONS:
                raise TooComplex("a word with too many or too long expansions")
            pending += (
                word[: braces.start()] + option + word[braces.end() :] for option in reversed(options)
            )
        else:
            done.append(word)
    return done
