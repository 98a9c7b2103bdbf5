"""Learned lessons as the `lessons` commands show and find them."""

from __future__ import annotations

from collections.abc import Sequence

from swarmhooks.features.lessons.learned.book import Learned
from swarmhooks.features.lessons.sameness import canonical
from swarmhooks.features.lessons.store.records import QUARANTINED, Lesson
from swarmhooks.text.terms import is_common, words

LEARNED = "learned"
_SHORTEST_ID = 6
_SHORTEST_QUOTATION = 12


def as_lesson(learned: Learned) -> Lesson:
    source = "a user's prompt" if learned.kind == "rule" else "a command that was fixed"
    status = QUARANTINED if learned.reason else LEARNED
    return Lesson(learned.id, learned.text, status, learned.reason, False, {"source_refs": [source]})


def is_meant(learned: Learned, reference: str) -> bool:
    """By its id, the start of that, or a quotation."""
    if len(reference) >= _SHORTEST_ID and learned.id.startswith(reference):
        return True
    quoted = canonical(reference).casefold()
    return len(quoted) >= _SHORTEST_QUOTATION and quoted in canonical(learned.text).casefold()


def bearing_on(lessons: Sequence[Learned], text: str) -> list[Learned]:
    """Those in use that hold at least half of the text's telling words."""
    wanted = {word for word in words(text) if not is_common(word)}
    shared = {one: len(wanted.intersection(words(one.text))) for one in lessons if not one.reason}
    return sorted((one for one in shared if 2 * shared[one] >= len(wanted) > 0), key=lambda one: -shared[one])
