"""Ranks candidates and fits them into a budget of tokens and bytes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from swarmhooks.core.delivery.fence import defuse
from swarmhooks.core.delivery.tokens import Counter
from swarmhooks.events import Candidate
from swarmhooks.values import light_dataclass

ESSENTIAL = 95
"""From this priority up, an item's shortest form is placed before anything else takes room."""
_RELEVANCE_WEIGHT = 20
_MIN_ITEM_TOKENS = 4
_MIN_CUT_TOKENS = 12
# Text that needs more bytes than this for each token is a run of one character, and slow to tokenise.
_MAX_BYTES_PER_TOKEN = 16

Fate = Literal["full", "short", "cut", "dropped"]


@dataclass
class Item:
    candidate: Candidate
    forms: list[str]
    text: str = ""
    fate: Fate = "dropped"

    @property
    def score(self) -> float:
        return round(self.candidate.priority + _RELEVANCE_WEIGHT * self.candidate.relevance, 2)

    @property
    def included(self) -> bool:
        return self.fate != "dropped"


@light_dataclass
class Delivery:
    """What one reply tells the model. `items` are in reading order, dropped ones too."""

    text: str
    items: Sequence[Item]
    budget: int
    counter: Counter
    is_brief: bool = False

    @property
    def sent(self) -> list[Candidate]:
        return [item.candidate for item in self.items if item.included]

    @property
    def tokens(self) -> int:
        """Exact where the vocabulary is already loaded, else the estimate: a log is not worth loading it."""
        return self.counter.count_cheaply(self.text)


@light_dataclass
class Room:
    tokens: int
    size: int
    """In UTF-8 bytes."""

    def __sub__(self, other: Room) -> Room:
        return Room(self.tokens - other.tokens, self.size - other.size)

    def __add__(self, other: Room) -> Room:
        return Room(self.tokens + other.tokens, self.size + other.size)

    def holds(self, other: Room) -> bool:
        return other.tokens <= self.tokens and other.size <= self.size


class Budget:
    def __init__(
        self, tokens: int, max_bytes: int | None, counter: Counter, cut_note: Callable[[], str]
    ) -> None:
        ceiling = tokens * _MAX_BYTES_PER_TOKEN
        self.limit = Room(tokens, min(max_bytes or ceiling, ceiling))
        self._counter = counter
        self._cut_note = cut_note

    def fit(self, candidates: Sequence[Candidate], opening: str, closing: str) -> tuple[str, list[Item]]:
        """The text, which is empty when nothing fits, and each candidate's fate."""
        items = [Item(one, [defuse(form) for form in (one.text, *one.shorter) if form]) for one in candidates]
        for item in items:
            item.text, item.fate = item.forms[0], "full"
        if self._fits(text := _assemble(items, opening, closing)):
            return text, items
        room = self.limit - self._measure(opening) - self._measure(closing)
        # Lines are priced one by one, and a token can span two of them, so the whole has the last word.
        while True:
            self._fill(items, room)
            text = _assemble(items, opening, closing)
            if self._fits(text):
                return text, items
            room -= Room(max(1, self._counter.count(text) - self.limit.tokens), 1)

    def take(self, text: str) -> str:
        """Sets room aside for text that must go out, such as the reason for a deny."""
        if not self._fits(text := defuse(text)):
            text = self._cut(text, self.limit)
        if text:
            cheap = len(text.encode()) * 4 < self.limit.tokens
            self.limit -= Room(len(text.encode()), len(text.encode())) if cheap else self._measure(text)
        return text

    def _fits(self, text: str) -> bool:
        size = len(text.encode())
        # No token is shorter than a byte, so short text needs no vocabulary.
        return not text or (
            size <= self.limit.size
            and (size <= self.limit.tokens or self._counter.count(text) <= self.limit.tokens)
        )

    def _measure(self, line: str) -> Room:
        if not line:
            return Room(0, 0)
        size = len(line.encode()) + 1
        return Room(size if size > self.limit.size else self._counter.count(line + "\n"), size)

    def _fill(self, items: list[Item], room: Room) -> None:
        ranked = sorted(items, key=lambda item: -item.score)
        filling = _Filling(room, self._measure)
        for item in ranked:
            item.text, item.fate = "", "dropped"
        for item in ranked:
            if item.candidate.priority >= ESSENTIAL and not filling.place(item, item.forms[-1]):
                self._place_cut(item, filling, share=0.75)
        for item in ranked:
            if filling.room.tokens < _MIN_ITEM_TOKENS:
                break
            placed = item.fate == "cut" or any(filling.place(item, form) for form in item.forms)
            if not placed and item.candidate.rule and self._is_oversized(item, room):
                self._place_cut(item, filling, share=0.75)
        for item in ranked:
            if filling.room.tokens < _MIN_CUT_TOKENS:
                break
            if not item.included and self._is_oversized(item, room):
                self._place_cut(item, filling, share=1)

    def _is_oversized(self, item: Item, room: Room) -> bool:
        return not room.holds(self._measure(item.forms[-1]) + self._measure(defuse(item.candidate.heading)))

    def _place_cut(self, item: Item, filling: _Filling, *, share: float) -> None:
        left = filling.room - filling.heading_cost(item)
        text = self._cut(item.forms[-1], Room(int(left.tokens * share), int(left.size * share)))
        if text and filling.place(item, text):
            item.fate = "cut"

    def _cut(self, text: str, room: Room) -> str:
        """The longest start of the text that fits together with a note that it was cut."""
        note = " " + defuse(self._cut_note())
        fits, too_long = 0, min(len(text), max(room.size, 0)) + 1
        while too_long - fits > 1:
            middle = (fits + too_long) // 2
            if room.holds(self._measure(text[:middle] + note)):
                fits = middle
            else:
                too_long = middle
        return text[:fits] + note if fits else ""


class _Filling:
    def __init__(self, room: Room, measure: Callable[[str], Room]) -> None:
        self.room = room
        self._measure = measure
        self._headings: set[str] = set()

    def heading_cost(self, item: Item) -> Room:
        heading = item.candidate.heading
        return self._measure("" if heading in self._headings else defuse(heading))

    def place(self, item: Item, form: str) -> bool:
        """Puts the item in, or swaps the form it already has, if there is room."""
        cost = self._measure(form) + self.heading_cost(item) - self._measure(item.text)
        if not self.room.holds(cost):
            return False
        self.room -= cost
        self._headings.add(item.candidate.heading)
        item.text, item.fate = form, "full" if form == item.forms[0] else "short"
        return True


def _assemble(items: list[Item], opening: str, closing: str) -> str:
    sections: dict[str | int, list[str]] = {}
    for index, item in enumerate(items):
        if item.included:
            heading = item.candidate.heading
            sections.setdefault(heading or index, [defuse(heading)] if heading else []).append(item.text)
    lines = [line for section in sections.values() for line in section]
    return "\n".join([opening, *lines, closing]) if lines else ""
