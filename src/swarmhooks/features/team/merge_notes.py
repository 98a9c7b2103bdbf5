"""Joins the bullets that two sides of a merge added at one place, each under its own heading."""

from __future__ import annotations

import re

from swarmhooks.system.merging import Conflict

Sections = dict[str, list[str]]
"""Each heading's items. An item is a blank line, or a line with those that continue it."""

_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_HEADING = re.compile(r"#{1,6}(?=\s)")
_BEFORE_ANY_HEADING = ""


def join_bullets(conflict: Conflict) -> list[str] | None:
    """None unless one side only added, and what it added is bullets."""
    ours, base, theirs = conflict
    if not base:
        return _joined(ours, theirs)
    for adding, other in ((theirs, ours), (ours, theirs)):
        if adding[: len(base)] == base and _BULLET.match(base[0]):
            added = adding[len(base) :]
            # Indented lines belong to the bullet that the other side changed.
            if not "".join(added).lstrip("\r\n")[:1].isspace():
                return _joined(other, added)
        if adding[-len(base) :] == base and all(map(_BULLET.match, adding)):
            return adding[: -len(base)] + other
    return None


def _joined(first: list[str], second: list[str]) -> list[str] | None:
    ours, theirs = _sections(first), _sections(second)
    if ours is None or theirs is None:
        return None
    items = [{item for items in side.values() for item in items if item.strip()} for side in (ours, theirs)]
    if not all(map(_BULLET.match, items[0] ^ items[1])):
        return None
    order, place = list(ours), 0
    for heading, added in theirs.items():
        if heading in ours:
            ours[heading], place = _with_items(ours[heading], added), order.index(heading)
            continue
        place += 1
        while place < len(order) and _level(order[place]) >= _level(heading):
            place += 1
        order.insert(place, heading)
        ours[heading] = added
    return [text for heading in order for text in (heading, *ours[heading])]


def _with_items(items: list[str], added: list[str]) -> list[str]:
    known = {item.strip() for item in items if item.strip()}
    new = [item for item in added if item.strip() not in known]
    if not any(map(str.strip, new)):
        return items
    # What is indented continues the bullet above both sides.
    continuing = [new.pop(0)] if new[0].strip() and new[0][0].isspace() else []
    end = len(items)
    while end and not items[end - 1].strip():
        end -= 1
    closing = items[end:] if not new or new[-1].strip() else []
    opens_blank = bool(end and new and not new[0].strip() and not items[0].strip())
    if continuing and end and items[0].strip() and items[0][0].isspace():
        return [items[0], *continuing, *items[1:end], *new, *closing]
    return [*continuing, *items[:end], *new[opens_blank:], *closing]


def _sections(lines: list[str]) -> Sections | None:
    """None where a heading comes twice."""
    items: list[list[str]] = []
    sections = {_BEFORE_ANY_HEADING: items}
    for line in lines:
        if _HEADING.match(line):
            if line in sections:
                return None
            items = sections[line] = []
        elif line.strip() and line[0].isspace() and any(item[0].strip() for item in items[-2:]):
            gap = [] if items[-1][0].strip() else items.pop()
            items[-1] += [*gap, line]
        else:
            items.append([line])
    return {heading: ["".join(item) for item in items] for heading, items in sections.items()}


def _level(heading: str) -> int:
    return len(heading) - len(heading.lstrip("#"))
