"""Finds the new calls of one worktree that another's changes would break after a clean merge."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from swarmhooks.features.team.interfaces_model import Call, Function, Surface
from swarmhooks.features.team.interfaces_reach import BY_FOLDER, defines_elsewhere, reaches
from swarmhooks.features.team.interfaces_syntax import surface
from swarmhooks.features.team.overlap_branches import Branches
from swarmhooks.system.file_kinds import is_generated
from swarmhooks.system.worker import ParseFailed, isolated
from swarmhooks.text.languages import family_of, has_grammar

MAX_SOURCES = 200
MAX_CALLS = 200


class Break(NamedTuple):
    path: str
    line: int
    name: str
    source: str
    old: str
    new: str = ""
    renamed: str = ""
    moved: str = ""
    """With none of these three, it was removed."""


def broken_calls(pair: Branches, paths: list[str]) -> Iterator[Break]:
    changed = [path for path in pair.theirs.changed_since(pair.base) if has_grammar(path)][:MAX_SOURCES]
    for path in paths:
        sources = [source for source in changed if family_of(source) == family_of(path)]
        if not sources or pair.out_of_time:
            continue
        text = pair.ours.read(path) or ""
        calls = _new_calls(pair, path, text)
        for source in sources if calls else ():
            if pair.out_of_time:
                return
            # What this agent's calls were written against is its own checkout's version.
            own = pair.ours.read(source) or ""
            named = [call for call in calls if call.name in own]
            yield from _broken_by(pair, source, own, sources, path, text, named) if named else ()


def _new_calls(pair: Branches, path: str, text: str) -> list[Call]:
    """Those on lines that neither the base nor the other worktree has."""
    old = {*(pair.original(path) or "").split("\n"), *(pair.theirs.read(path) or "").split("\n")}
    lines, found = text.split("\n"), _surface(path, text)
    return [call for call in found.calls if lines[call.line - 1] not in old][:MAX_CALLS] if found else []


def _broken_by(
    pair: Branches, source: str, own: str, sources: list[str], path: str, text: str, calls: list[Call]
) -> Iterator[Break]:
    ours, here = _surface(source, own), _surface(path, text)
    if not (ours and here):
        return
    shadowing = {(one.name, bool(one.owner)) for one in here.functions if path != source}
    used = [
        (call, function)
        for call in calls
        for function in ours.functions
        if function.name == call.name
        and function.accepts(call)
        and not (call.receiver in (None, "self", "this") and (call.name, bool(function.owner)) in shadowing)
        and reaches(call, path, text, function, source)
    ]
    their_text = pair.theirs.read(source) if used else None
    if their_text is None:
        return
    base, theirs = _surface(source, pair.original(source) or ""), _surface(source, their_text)
    if not (base and theirs):
        return
    for call, old in used:
        # Where several functions could be meant, one that still works is enough.
        meant = [function for other, function in used if other == call]
        if old not in base.functions or any(_still_works(call, one, theirs) for one in meant):
            continue
        found = Break(path, call.line, call.name, source, old.text)
        if versions := _versions(old, theirs):
            yield found._replace(new=versions[0].text)
        elif not defines_elsewhere(their_text, old.name):
            yield from _gone(pair, found, call, old, base, theirs, sources)


def _gone(
    pair: Branches,
    found: Break,
    call: Call,
    old: Function,
    base: Surface,
    theirs: Surface,
    sources: list[str],
) -> Iterator[Break]:
    """It may have moved to where the call still finds it, or have a new name."""
    home = PurePosixPath(found.source)
    for other in sources:
        text = pair.theirs.read(other) or ""
        there = _surface(other, text) if re.search(rf"\b{re.escape(old.name)}\b", text) else None
        # A method may have gone to a base class.
        moved = [one for one in there.functions if _may_be(one, old)] if there else []
        before = _surface(other, pair.original(other) or "") if moved else None
        if moved := [one for one in moved if before and one not in before.functions]:
            place = PurePosixPath(other)
            same_folder = family_of(other) in BY_FOLDER and place.parent == home.parent
            if not (
                old.owner or same_folder or home.with_suffix("") in (place.parent, place.with_suffix(""))
            ):
                yield found._replace(moved=other)
            elif not any(one.keeps(old, call) for one in moved):
                yield found._replace(new=moved[0].text)
            return
    known = {one.name for one in base.functions}
    added = [one for one in theirs.functions if one.name not in known and one[1:] == old[1:]]
    yield found._replace(renamed=added[0].name if len(added) == 1 else "")


def _may_be(function: Function, old: Function) -> bool:
    return function.name == old.name and bool(function.owner) == bool(old.owner)


def _versions(old: Function, theirs: Surface) -> list[Function]:
    return [one for one in theirs.functions if one[:2] == old[:2]]


def _still_works(call: Call, old: Function, theirs: Surface) -> bool:
    return any(one.keeps(old, call) for one in _versions(old, theirs))


@lru_cache(maxsize=128)
def _surface(path: str, text: str) -> Surface | None:
    try:
        return None if is_generated(path, text) else isolated(surface, path, text)
    except ParseFailed:
        return None
