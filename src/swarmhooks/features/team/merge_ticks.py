"""Carries a task's new state over to the side of a merge that left that task alone."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from swarmhooks.plan.marks import find_remark, only_status, read_box, read_symbol, symbol_status
from swarmhooks.plan.model import Status
from swarmhooks.system.merging import Conflict

_OPENING = re.compile(r"[\s>]*(?:(?:[-*+•]|\d+[.)]|#+)\s+)*")


class _Line(NamedTuple):
    words: str
    """What it says apart from its state."""
    status: Status | None


def share_ticks(conflict: Conflict) -> Conflict:
    """All three versions get each tick that nobody disputes, so that git sees no change there."""
    shared = Conflict(*map(list, conflict))
    ours, base, theirs = ([_read(line) for line in lines] for lines in conflict)
    in_ours, in_theirs = _places(base, ours), _places(base, theirs)
    for old in in_ours.keys() & in_theirs.keys():
        left, right = in_ours[old], in_theirs[old]
        our_line, old_line, their_line = conflict.ours[left], conflict.base[old], conflict.theirs[right]
        if ours[left].status != base[old].status and (
            their_line == old_line or _same_tick(our_line, their_line)
        ):
            shared.base[old] = shared.theirs[right] = our_line
        elif theirs[right].status != base[old].status and our_line == old_line:
            shared.base[old] = shared.ours[left] = their_line
    return shared


def _same_tick(one: str, other: str) -> bool:
    return one.replace("[X]", "[x]", 1) == other.replace("[X]", "[x]", 1)


def _read(line: str) -> _Line:
    text = _OPENING.sub("", line, count=1).strip()
    if text.startswith("|"):
        cells = [(cell, _cell_status(cell.strip())) for cell in text.split("|")]
        text = " ".join(cell for cell, state in cells if not state)
        status = next((state for _, state in cells if state), None)
    else:
        box = read_box(text) or read_symbol(text)
        text, status = (box.rest, box.status) if box else (text, symbol_status(text))
        if (remark := find_remark(text)) and remark.start:
            text, status = text[: remark.start], status if status is Status.DONE else remark.status
    return _Line("".join(f"{word} " for word in re.findall(r"\w+", text)), status)


def _cell_status(cell: str) -> Status | None:
    box = read_box(cell) or read_symbol(cell)
    return box.status if box and not box.rest else only_status(cell)


def _places(base: list[_Line], side: list[_Line]) -> dict[int, int]:
    """Where each line of the base is on one side, if that is beyond doubt."""
    old, new = _by_words(base), _by_words(side)
    added = sorted(new.keys() - old.keys())
    places: dict[int, int] = {}
    taken: dict[str, str] = {}
    for words in old.keys() - new.keys():
        # A tick often comes with a remark after the task's words.
        first = bisect_left(added, words)
        longer = [one for one in added[first : first + 2] if one.startswith(words)]
        if len(longer) == 1:
            taken[longer[0]] = "" if longer[0] in taken else words
    for now, was in (*((words, words) for words in old), *taken.items()):
        if was and len(old[was]) == len(new.get(now, ())):
            places.update(zip(old[was], new[now], strict=True))
    return places


def _by_words(lines: list[_Line]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for number, line in enumerate(lines):
        if line.words:
            found[line.words].append(number)
    return dict(found)
