"""Tells comments from strings and code without a grammar. Every pattern runs in linear time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from swarmhooks.text.languages import Language

_COMMENTS = {
    "#": r"#(?<![^\s;]#)(?!\[)[^\n]*",
    "//": r"//(?<![:\\]//)[^\n]*",
    "--": r"--[^\n]*",
    "/*": r"/\*.*?(?:\*/|\Z)",
    "<!--": r"<!--.*?(?:-->|\Z)",
}
STRING = (
    r'""".*?(?:"""|\Z)|' + r"'''.*?(?:'''|\Z)"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'(?:[^'\\\n]++|\\.){0,40}+'"
    r"|`(?:[^`\\]++|\\.)*+`?"
)
_HEREDOC = r"<<[-~<]?['\"]?(?P<tag>[A-Z_]{2,30})\b.*?(?:\n[ \t]*(?P=tag)\b|\Z)"


class Split(NamedTuple):
    code: str
    """The text without its comments and docstrings."""
    bare: str
    """That, without its strings too, and with every line where it was."""
    comment_lines: tuple[str, ...]


@cache
def _scanner(language: Language) -> re.Pattern[str]:
    comments = "|".join(_COMMENTS[marker] for marker in language.comments.split())
    heredoc = f"|{_HEREDOC}" if "#" in language.comments and not language.grammar else ""
    return re.compile(rf"(?=[-#/<\"'`])(?:(?P<comment>{comments})|{STRING}{heredoc})", re.DOTALL)


def comment_spans(text: str, language: Language) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _scanner(language).finditer(text) if match["comment"])


@lru_cache(maxsize=16)
def split(text: str, language: Language) -> Split:
    code: list[str] = []
    bare: list[str] = []
    comments: list[str] = []
    position = 0
    for match in _scanner(language).finditer(text):
        between, token = text[position : match.start()], match[0]
        is_comment = match["comment"] or _is_docstring(token, between, at_start=not position or not code[-1])
        code += between, "" if is_comment else token
        bare += between, "\n" * token.count("\n")
        if is_comment:
            comments += filter(None, map(str.strip, token.split("\n")))
        position = match.end()
    return Split("".join(code) + text[position:], "".join(bare) + text[position:], tuple(comments))


def _is_docstring(token: str, between: str, at_start: bool) -> bool:
    if not token.startswith(('"""', "'''")):
        return False
    lead = between.rstrip()
    return (lead.endswith(":") and "\n" in between[len(lead) :]) or (at_start and not lead)
