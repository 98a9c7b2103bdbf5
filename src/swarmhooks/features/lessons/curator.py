"""Stores the lessons and retractions that an agent writes down, and indexes those that others wrote."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.lessons import authorship
from swarmhooks.features.lessons.store import bullets
from swarmhooks.features.lessons.store.places import NOTED, NOTED_RETRACTIONS, find_places

if TYPE_CHECKING:
    from swarmhooks.features.lessons.store.curation import Remark
    from swarmhooks.features.lessons.store.sources import Sighting

LOCK_WAIT_SECONDS = 1.5
MAX_WARNINGS = 3
MAX_NOTICES = 5
_INDEXING_SECONDS = 0.5
_MAX_WAITING_REMARKS = 500
_QUOTED_CHARACTERS = 60
_STORING = (Kind.AFTER_TOOL, *authorship.TURN_ENDS)
_UNHEARD = (Kind.BEFORE_TOOL, Kind.SESSION_END, *authorship.TURN_ENDS)
_turn = threading.Lock()

_STAMPS = Key("bullets:stamps:", dict[str, Any], PROJECT, __name__)
_UNSTORED = Key("bullets:unstored:", list[str], PROJECT, __name__)
_AT_TURN_END = Key("bullets:at_turn_end:", list[str], PROJECT, __name__)
_RETROSPECTIVES = Key("bullets:retrospectives", list[str], PROJECT, __name__)
_BUSY = Key("curated:busy", bool, PROJECT, __name__)
_REMARKS = Key("remarks", list[dict[str, Any]], PROJECT, __name__)
_REMARKED = Key("remarked:", bool, PROJECT, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.BEFORE_TOOL and not (event.tool and authorship.may_write(event.tool, scope)):
        return None
    project, shared = scope.project, scope.project.shared
    stamps_key, unstored_key = _STAMPS.of(project.worktree), _UNSTORED.of(project.worktree)
    before, previous_look = shared[stamps_key], authorship.latest_look(scope)
    is_known = event.kind is Kind.BEFORE_TOOL and _has_the_same_plan(scope, before)
    documents = bullets.documents(project, None if is_known else scope.plan, remember=True)
    stamps = _stamps(event, scope, documents, before)
    changed = stamps != before or None in stamps.values()

    def read() -> list[Sighting]:
        paths = [*documents, *shared[_RETROSPECTIVES]]
        return bullets.read(project, scope.plan, paths, scope.report)

    if changed:
        authorship.note_seen(scope, read())
    if (look := authorship.begun_at(event, scope, previous_look)) is not None:
        _enlist(event, scope, authorship.written_since(look, event, scope, read()))
    if event.kind in authorship.TURN_ENDS and shared[later_key := _AT_TURN_END.of(project.worktree)]:
        with project.database.transaction():
            shared[unstored_key] = sorted({*shared[unstored_key], *shared[later_key]})
            del shared[later_key]
    unstored = set(shared[unstored_key] if event.kind in _STORING else ())
    if unstored and _store(event, scope, [one for one in read() if one.mark in unstored]):
        shared.update(unstored_key, lambda waiting: sorted(set(waiting) - unstored))
        changed = True
    if changed and event.kind is not Kind.BEFORE_TOOL and _note(event, scope, read()):
        shared[stamps_key] = stamps
    return None if event.kind in _UNHEARD else _pass_on_remarks(scope)


def _has_the_same_plan(scope: Scope, stamps: dict[str, Any]) -> bool:
    """Told without parsing it, which would add a third to a hook that has no resident process."""
    path = scope.config.plan.path
    stamp = bullets.stamp(scope.project.find(path))
    return next(iter(stamps), None) == path and stamp not in (None, "None") and stamp == stamps[path]


def _enlist(event: Event, scope: Scope, written: list[Sighting]) -> None:
    project = scope.project
    later = {one.mark for one in written if authorship.waits_for_turn_end(one, event, scope)}
    now = {one.mark for one in written} - later
    project.shared.update(_UNSTORED.of(project.worktree), lambda waiting: sorted({*waiting, *now}))
    project.shared.update(_AT_TURN_END.of(project.worktree), lambda waiting: sorted({*waiting, *later}))


def _stamps(event: Event, scope: Scope, documents: list[str], before: dict[str, Any]) -> dict[str, Any]:
    """Of the store too: a bullet whose line was taken out of it must be indexed again."""
    project = scope.project
    stamps: dict[str, Any] = {path: bullets.stamp(project.find(path)) for path in documents}
    stamps |= {name: bullets.stamp(path) for name, path in find_places(project, event.env).indexed.items()}
    # A new retrospective usually comes in a new folder, which shows in the time of the one above it.
    folder = stamps[bullets.EVIDENCE] = bullets.stamp(os.path.join(project.root, bullets.EVIDENCE))
    stamps["retrospectives"] = before.get("retrospectives")
    is_stale = folder != before.get(bullets.EVIDENCE) or None in (folder, stamps["retrospectives"])
    if is_stale or (folder != "None" and _may_have_retrospectives(event, scope)):
        found = bullets.retrospectives(project)
        stamps["retrospectives"] = None if None in found.values() else zlib.crc32(ascii(found).encode())
        if sorted(found) != project.shared[_RETROSPECTIVES]:
            project.shared[_RETROSPECTIVES] = sorted(found)
    return stamps


def _may_have_retrospectives(event: Event, scope: Scope) -> bool:
    """Walking the evidence folder is too slow for every event."""
    if (tool := event.tool) is None:
        return event.kind not in (Kind.SYSTEM_TRANSFORM, Kind.MESSAGES_TRANSFORM) or scope.briefing
    named = " ".join([tool.name, tool.command or "", *(write.path for write in tool.writes), *tool.mentions])
    return bool(scope.ticked or tool.delegation) or any(
        hint in named for hint in ("evidence", "retro", "phase")
    )


def _store(event: Event, scope: Scope, written: list[Sighting]) -> bool:
    """False while they have to wait, during which they are used like anyone's bullets."""
    from swarmhooks.features.lessons.store.committed import is_mid_operation
    from swarmhooks.features.lessons.store.curation import store
    from swarmhooks.features.lessons.store.index import open_index
    from swarmhooks.features.lessons.store.sources import project_name

    project = scope.project
    if is_mid_operation(project.root):
        return False
    # Once the lock has cost one event its patience, later ones only try it.
    wait = 0.0 if project.shared.find(_BUSY) else LOCK_WAIT_SECONDS
    try:
        with _one_at_a_time():
            remarks = store(
                open_index(project, event.env, wait), written, project_name(project, scope.plan), wait
            )
    except SwarmError as error:
        project.shared[_BUSY] = True
        scope.report(str(error))
        return False
    del project.shared[_BUSY]
    _queue(scope, remarks)
    return True


def _note(event: Event, scope: Scope, found: list[Sighting]) -> bool:
    """Whether the index is complete, so that it is known which bullets the store lacks."""
    indexed = find_places(scope.project, event.env).indexed
    if not (found or any(os.path.exists(indexed[name]) for name in (NOTED, NOTED_RETRACTIONS))):
        return True
    from swarmhooks.features.lessons.store.index import open_index
    from swarmhooks.features.lessons.store.noted import note
    from swarmhooks.features.lessons.store.sources import project_name

    with _one_at_a_time():
        index = open_index(scope.project, event.env, _INDEXING_SECONDS)
        remarks = note(index, found, project_name(scope.project, scope.plan), _INDEXING_SECONDS)
    if index.complete:
        _queue(scope, remarks)
    return index.complete


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Agents that notice one change together would each do all the work."""
    is_first = _turn.acquire(timeout=LOCK_WAIT_SECONDS)
    try:
        yield
    finally:
        if is_first:
            _turn.release()


def _queue(scope: Scope, remarks: Sequence[Remark]) -> None:
    shared = scope.project.shared
    new = [one for one in remarks if shared.claim(_REMARKED.of(f"{one.rule}:{one.sighting.mark}"))]
    if fresh := [_portable(one) for one in new if not _retracts_learned(one, scope)]:
        shared.update(_REMARKS, lambda waiting: [*waiting, *fresh][-_MAX_WAITING_REMARKS:])


def _retracts_learned(remark: Remark, scope: Scope) -> bool:
    """What fits no stored lesson may mean a learned command. A rule is the user's to lift."""
    if remark.rule != "retract-unmatched":
        return False
    from swarmhooks.features.lessons.learned import book, listing

    text = remark.sighting.text
    references = (text, *text.split()[:1])
    commands = (one for one in book.read(scope.project) if one.mistake)
    meant = [one for one in commands if any(listing.is_meant(one, said) for said in references)]
    if len(meant) == 1:
        book.write(scope.project, meant[0]._replace(reason=book.RETRACTED))
    return len(meant) == 1


def _portable(remark: Remark) -> dict[str, Any]:
    from swarmhooks.text.screening import objection

    text = remark.sighting.text[:1000]
    return {
        "rule": remark.rule,
        "place": remark.sighting.source,
        "start": ""
        if objection(text)
        else text[:_QUOTED_CHARACTERS] + "…" * (len(text) > _QUOTED_CHARACTERS),
        "reason": remark.reason,
        "lessons": [
            {"id": one.id, "text": "" if objection(one.text) else one.text} for one in remark.lessons
        ],
    }


def _pass_on_remarks(scope: Scope) -> Outcome | None:
    if not (remarks := scope.project.shared.take(_REMARKS)):
        return None
    warnings: list[Candidate] = []
    for remark in (dict(remark) for remark in remarks if scope.enabled(remark["rule"])):
        file, colon, line = remark["place"].partition(":")
        remark["place"] = scope.project.shown(file) + colon + line
        text = scope.say(f"lessons.{remark['rule'].replace('-', '_')}", remark=remark)
        tell = scope.report if len(warnings) < MAX_NOTICES else scope.project.log_error
        tell(" ".join(text.split()))
        warnings.append(Candidate.warning(remark["rule"], text))
    if len(warnings) > MAX_NOTICES:
        scope.report(f"{len(warnings) - MAX_NOTICES} more remarks on lessons are in .swarm/local/errors.log")
    return Outcome(candidates=warnings[:MAX_WARNINGS])
