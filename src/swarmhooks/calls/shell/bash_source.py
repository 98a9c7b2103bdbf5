"""Rewrites bash so that it avoids the gaps in the grammar.

The grammar loses what follows a heredoc's opener, and misses substitutions in its body and in nested
backticks. So those are lifted out, to be parsed by themselves. It also splits a word at a line
continuation, joins a line to one that starts with a backslash, and misreads `$a/b$c`, `time (...)`,
a final `==`, `for name do`, `;&` and extended globs. Those are respelled.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from swarmhooks.calls.shell.syntax import check_nesting

LIFTED = "__lifted_"

_ANYWHERE = r"""
    (?P<continuation>\\\n) | (?P<escape>\\.) | (?P<backticks>`(?:[^`\\]|\\.)*+`)
  | \$(?P<variable>[A-Za-z_]\w*|[0-9@*$?!\#-]) | (?P<open>\$\(\(|\$\(|\$\{)
"""
_IN_TEXT = re.compile(_ANYWHERE + r""" | (?P<quote>") | (?P<dollar>\$)""", re.X | re.S | re.A)
_IN_CODE = re.compile(
    _ANYWHERE
    + r"""
  | (?P<verbatim>'[^']*+'|\$'(?:[^'\\]|\\.)*+'|<<<) | (?P<quote>\$?") | (?P<dollar>\$)
  | (?P<comment>(?<![^\s;&|(])\#[^\n]*) | (?P<bracket>\(\(|[()}]) | (?P<newline>\n) | (?P<both_ways><>)
  | (?P<equals>(?<=\s)=[=~](?=[ \t]*(?:[\n;&|>)]|\Z)))
  | (?P<keyword>(?<![^\s;&|(])(?:case(?=\s)|esac(?![^\s;&|)])))
  | (?P<bare_loop>(?<![^\s;&|(])for[ \t]+\w+(?=[ \t]+do\s)) | (?P<fallthrough>;;?&)
  | (?P<extglob>[!@+*?]\([\w.*?|/-]+\))
  | (?P<timer>(?<![^\s;&|(])time(?:\ -p)?\ (?=[({]|(?:for|while|if)\ ))
  | (?P<heredoc><<(?P<dash>-?)[ \t]*(?P<delimiter>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])++))
    """,
    re.X | re.S | re.A,
)
_COMMAND_START = re.compile(r"(?:^|[\n;&|(){]|\b(?:then|do|else|if|elif|while|until))[ \t]*\Z")


class Lifted(NamedTuple):
    kind: str
    """`code`, `text` that is expanded, or `verbatim` text."""
    source: str


class Respelling:
    """`code` is the new source, in which `${__lifted_N}` stands for `lifted[N]`.

    With `as_text` the source is a heredoc's body, and `code` the inside of an equal quoted string.
    """

    def __init__(self, source: str, *, as_text: bool = False) -> None:
        self.lifted: list[Lifted] = []
        self._source = source
        self._position = 0
        self._open = ["text"] if as_text else ["code"]
        self._awaiting_body: list[tuple[int, re.Match[str]]] = []
        self.code = "".join(iter(self._next_piece, None))

    def _next_piece(self) -> str | None:
        start = self._position
        if start >= len(self._source):
            return None
        pattern = _IN_TEXT if self._open[-1] in ("text", '"') else _IN_CODE
        token = pattern.search(self._source, start)
        self._position = token.end() if token else len(self._source)
        plain = self._source[start : token.start() if token else None]
        return plain + self._respell(token) if token else plain

    def _respell(self, token: re.Match[str]) -> str:
        text, inside = token[0], self._open[-1]
        match token.lastgroup:
            case "continuation" | "timer":
                return ""
            case "comment" if inside != "${":
                return ""
            case "escape" if inside in ("code", "(", "case"):
                return '"\'"' if text[1] == "'" else f"'{text[1]}'"
            case "equals":
                return f"'{text}'"
            case "variable":
                return "${" + token["variable"] + "}"
            case "dollar":
                return "\\$"
            case "both_ways":
                return ">"
            case "backticks":
                return self._lift("code", re.sub(r"\\([\\`$])", r"\1", text[1:-1]))
            case "quote":
                return self._quote()
            case "open" | "bracket":
                self._bracket(text)
            case "bare_loop" if self._starts_a_command(token):
                return text + ";"
            case "fallthrough" if inside == "case":
                return ";;"
            case "extglob" if inside in ("code", "(") and not self._starts_a_command(token):
                return "*"
            case "keyword" if self._starts_a_command(token):
                self._case(text)
            case "heredoc" if inside != "((":
                self._awaiting_body.append((len(self.lifted), token))
                return "<" + self._lift("verbatim", "")
            case "newline":
                self._take_bodies()
        return text

    def _starts_a_command(self, token: re.Match[str]) -> bool:
        return _COMMAND_START.search(self._source, max(0, token.start() - 80), token.start()) is not None

    def _lift(self, kind: str, source: str) -> str:
        self.lifted.append(Lifted(kind, source))
        return f"${{{LIFTED}{len(self.lifted) - 1}}}"

    def _quote(self) -> str:
        if self._open[-1] == "text":
            return '\\"'
        if self._open[-1] == '"':
            self._open.pop()
        else:
            self._open.append('"')
        return '"'

    def _bracket(self, text: str) -> None:
        inside = self._open[-1]
        if text.endswith("(("):
            self._open += ["(", "(("]
        elif text.endswith("("):
            self._open.append("((" if inside == "((" and text == "(" else "(")
        elif text == "${" and inside not in ("text", '"'):
            self._open.append(text)
        elif (text == ")" and inside in ("(", "((")) or (text == "}" and inside == "${"):
            self._open.pop()
        check_nesting(len(self._open))

    def _case(self, keyword: str) -> None:
        """The bracket after a pattern closes nothing."""
        if keyword == "case":
            self._open.append(keyword)
        elif self._open[-1] == "case":
            self._open.pop()

    def _take_bodies(self) -> None:
        for index, opener in self._awaiting_body:
            delimiter = re.sub(r"""['"\\]""", "", opener["delimiter"])
            indent = r"\t*" if opener["dash"] else ""
            # Inside `$(...)` bash also accepts the bracket right after the delimiter.
            after = r"(?:\n|\Z|(?=\)))" if "(" in self._open else r"(?:\n|\Z)"
            closer = re.compile(f"^{indent}{re.escape(delimiter)}{after}", re.M)
            end = closer.search(self._source, self._position)
            body = self._source[self._position : end.start() if end else None]
            self._position = end.end() if end else len(self._source)
            expands = delimiter == opener["delimiter"] and ("$" in body or "`" in body)
            self.lifted[index] = Lifted("text" if expands else "verbatim", body)
        self._awaiting_body.clear()
