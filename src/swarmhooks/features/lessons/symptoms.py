"""Finds the lessons that are about an error, from the output that shows it."""

from __future__ import annotations

import re

from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.records import Lesson
from swarmhooks.features.lessons.store.search import search

MAX_READ_CHARS = 6000
MAX_LINES = 4
_COMPARED = 5
_QUOTED_WORDS = 3
_COMPLAINT = (
    r"(?i)error|exception|fatal|panic|\bERR|cannot|can't|could not|unable|refused|denied|not found|failed"
)
_CODE = r"\b(?:[A-Z]\w+(?:Error|Exception)|E[A-Z]{5,}|ERR_\w+|[A-Z]{1,4}\d{3,5})\b"
# So many faults raise these that the name alone says nothing.
_GENERAL = frozenset(
    """AssertionError TypeError ValueError KeyError RuntimeError AttributeError SyntaxError ERRORS
    ELIFECYCLE""".split()
)
_SLIGHT = frozenset(
    "a an and are at be by error failed for in is it no not of on or test tests the to with".split()
)


def about_error(index: Index, output: str, limit: int) -> list[Lesson]:
    """A lesson has to name the error's code, or to quote a few of its words in a row."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", output[-MAX_READ_CHARS:]).splitlines()
    telling = [line[:300] for line in lines if re.search(_COMPLAINT, line) or re.search(_CODE, line)]
    found: dict[str, Lesson] = {}
    for line in list(dict.fromkeys(telling or lines))[-MAX_LINES:]:
        codes, phrases = set(re.findall(_CODE, line)) - _GENERAL, _phrases(line[:300])
        for query in (*sorted(codes)[:2], line[:300], line[:300].rpartition(": ")[2]):
            for lesson, _ in search(index, query, _COMPARED):
                if codes.intersection(re.findall(_CODE, lesson.text)) or phrases & _phrases(lesson.text):
                    found[lesson.id] = lesson
    return list(found.values())[:limit]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[\w./'-]*\w", text.lower().replace("'", ""))
    runs = (tuple(words[at : at + _QUOTED_WORDS]) for at in range(len(words) - _QUOTED_WORDS + 1))
    return {run for run in runs if sum(word not in _SLIGHT for word in run) >= 2}
