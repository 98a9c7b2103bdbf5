"""Comments as prose: where they are, and whether they give a reason."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from swarmhooks.features.slop.lexer import comment_spans
from swarmhooks.features.slop.source import Item, Source

DOC_MARKERS = ("/**", "///", "//!", "#:", "#!")
_MARKERS = re.compile(r"^[ \t]*(?:/\*+!?|\*+(?!/)|//+!?|#+|--+|<!--)|\*/$|-->$", re.MULTILINE)
_WORD = re.compile(r"[^\W\d_]+")
_DIRECTIVE = re.compile(
    r"\b(?:noqa|nosec|nolint|nosonar|pragma|pylint|type|eslint-[\w-]+)\b(?::[ ]?(?:no cover|[\w=\[\],-]+))?",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"ignor\w*|swallow\w*|silent\w*|suppress\w*|skip\w*|disabl\w*|errors?|err|exceptions?|failures?|do|does"
    r"|nothing|no|op|noop|nop|empty|pass|continue|todo|fixme|xxx|hack|handle|fix|later|it|this|that|the|a|an"
    r"|any|all|and|for|now|just|here|to|on|catch|block|fails?|left|blank|tests?|temp\w*|wip|auto|generated"
)


class Comment(NamedTuple):
    line: int
    last_line: int
    raw: str
    text: str
    """Without markers, on one line."""
    code: str
    """The code before it on its line."""


def comments_of(source: Source, items: Iterable[Item]) -> list[Comment]:
    return [_comment(source, item.node.start_byte, item.node.end_byte) for item in items]


@lru_cache(maxsize=4)
def lexed_comments(source: Source) -> list[Comment]:
    # Latin-1 gives one character a byte, so that the lexer's offsets are the source's.
    spans = comment_spans(source.data.decode("latin-1"), source.language)
    return [_comment(source, start, end) for start, end in spans]


def comments_on(source: Source, first_line: int, last_line: int) -> list[Comment]:
    if source.language.grammar:
        found = comments_of(source, source.items([source.span(first_line, last_line)])["comment"])
    else:
        found = lexed_comments(source)
    start = bisect_left(found, first_line, key=lambda comment: comment.last_line)
    return found[start : bisect_right(found, last_line, key=lambda comment: comment.line)]


def comments_above(source: Source, line: int, reach: int = 3) -> list[Comment]:
    """The comments on lines of their own that lead straight up to a line."""
    leading: list[Comment] = []
    for comment in reversed(comments_on(source, line - reach, line - 1) if line > 1 else []):
        if comment.last_line < line - 1 or comment.code not in ("", "{"):
            break
        leading.insert(0, comment)
        line = comment.line
    return leading


def prose(comments: Iterable[Comment]) -> str:
    return " ".join(comment.text for comment in comments)


def gives_reason(text: str) -> bool:
    """Whether a remark says more than "ignore this"."""
    words = _WORD.findall(_DIRECTIVE.sub("", text).lower())
    return any(not _SAYS_NOTHING.fullmatch(word) for word in words) or bool(re.search(r"#\d", text))


def _comment(source: Source, start: int, end: int) -> Comment:
    raw = source.data[start:end].decode(errors="replace").rstrip()
    line = source.line_at(start)
    code = source.data[max(source.offsets[line - 1], start - 400) : start].decode(errors="replace").strip()
    return Comment(line, line + raw.count("\n"), raw, " ".join(_MARKERS.sub("", raw).split()), code)
