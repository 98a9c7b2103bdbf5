"""Stores a lesson, confirms the one that says the same, or says why it cannot be kept."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from swarmhooks.features.lessons.comparison import contradicts
from swarmhooks.features.lessons.sameness import canonical, fingerprint, is_same, without_markup
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.indexing import RETRACTED, retractions
from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.places import QUARANTINE, STORE
from swarmhooks.features.lessons.store.records import (
    QUARANTINED,
    Lesson,
    derived_id,
    earned_status,
    listed,
    phases,
    strings,
)
from swarmhooks.features.lessons.store.search import search, twins
from swarmhooks.features.lessons.store.sources import Sighting
from swarmhooks.features.lessons.store.writing import Writer, timestamp
from swarmhooks.features.lessons.topics import category, tags
from swarmhooks.text.screening import objection, visible
from swarmhooks.text.secrets import find_secrets, redact

MIN_LENGTH = 15
MAX_LENGTH = 280
_MAX_SOURCES = 20
_COMPARED = 5
_MAX_COMPARED_IN_BATCH = 50


@dataclass(frozen=True)
class Captured:
    sighting: Sighting
    fate: Literal["added", "confirmed", "known", "quarantined", "refused"]
    lesson: Lesson | None = None
    reason: str = ""
    contradicted: Lesson | None = None


@dataclass
class _Batch:
    index: Index
    stores: bool = True
    changed: dict[str, Lesson] = field(default_factory=dict)
    added: dict[str, list[str]] = field(default_factory=dict)
    """Ids by fingerprint."""

    def twins(self, text: str) -> list[Lesson]:
        stored = [self.changed.get(lesson.id, lesson) for lesson in _stored_twins(self.index, text)]
        fresh = [self.changed[identity] for identity in self.added.get(fingerprint(text), ())]
        return stored + [lesson for lesson in fresh if is_same(lesson.text, text)]


def length_problem(text: str) -> str | None:
    """As the format counts, except that a wide character says enough to count twice towards the least."""
    units = len(text.encode("utf-16-le", "surrogatepass")) // 2
    if units > MAX_LENGTH:
        return f"it has {units:,} characters, and a lesson holds at most {MAX_LENGTH}"
    if units + sum(unicodedata.east_asian_width(character) == "W" for character in text) < MIN_LENGTH:
        return f"it is too short to act on; a lesson needs at least {MIN_LENGTH} characters"
    return None


def tidy(text: str) -> str:
    return (
        without_markup(re.sub("[\x1c-\x1f\x85]", "\x1b", text[: 20 * MAX_LENGTH])) + text[20 * MAX_LENGTH :]
    )


def is_settled(index: Index, sighting: Sighting) -> bool:
    """Whether storing it would change nothing, which can be told without the lock."""
    text = _storable(tidy(sighting.text))
    found = _standing_twin(_stored_twins(index, text), text)
    if found is None:
        return _is_retracted(index, text)
    return not found.active or sighting.mark in strings(found.record, "sightings")


def capture(writer: Writer, sightings: Sequence[Sighting], project_name: str) -> list[Captured]:
    batch = _Batch(writer.index)
    results = [_capture(batch, sighting, project_name) for sighting in sightings]
    new = {identity for identities in batch.added.values() for identity in identities}
    changed = batch.changed.values()
    writer.append(QUARANTINE, [lesson.record for lesson in changed if not lesson.active])
    writer.append(STORE, [lesson.record for lesson in changed if lesson.active and lesson.id in new])
    writer.replace(STORE, {lesson.id: lesson.record for lesson in changed if lesson.id not in new})
    return results


def draft(index: Index, sightings: Sequence[Sighting], project_name: str) -> list[Captured]:
    """What `capture` would make of each, with nothing written."""
    batch = _Batch(index, stores=False)
    return [_capture(batch, sighting, project_name) for sighting in sightings]


def in_quarantine(record: Record, reason: str, reporter: str) -> Record:
    now = timestamp(record.get("updated_at"))
    earlier = record.get("original_status") if record.get("status") == QUARANTINED else record.get("status")
    return record | {
        "status": QUARANTINED,
        "updated_at": now,
        "original_status": earlier or "candidate",
        "quarantine_reason": reason,
        "quarantined_at": now,
        "reported_by": reporter,
    }


def _capture(batch: _Batch, sighting: Sighting, project_name: str) -> Captured:
    typed = tidy(sighting.text)
    if problem := length_problem(typed):
        return Captured(sighting, "refused", reason=problem)
    text = _storable(typed)
    if twin := _standing_twin(batch.twins(text), text):
        return _confirm(batch, twin, sighting, project_name)
    if batch.stores and _is_retracted(batch.index, text):
        return Captured(sighting, "known", reason=RETRACTED)
    reason = objection(typed) or ""
    record = _sighted(_new_record(batch, text, sighting, project_name), sighting, project_name)
    record = in_quarantine(record, reason, "auto") if reason else record
    lesson = Lesson(record["id"], text, record["status"], reason, False, record)
    is_old = not batch.stores and batch.index.by_ids([lesson.id])
    contradicted = None if reason or is_old else _contradicted(batch, text)
    batch.changed[lesson.id] = lesson
    batch.added.setdefault(fingerprint(text), []).append(lesson.id)
    return Captured(sighting, "quarantined" if reason else "added", lesson, reason, contradicted)


def _stored_twins(index: Index, text: str) -> list[Lesson]:
    return [lesson for lesson in twins(index, text) if not lesson.noted]


def _storable(text: str) -> str:
    """The quarantine file is committed too, so a secret does not go even there."""
    return redact(visible(text)) if find_secrets(visible(text)) else text


def _standing_twin(found: list[Lesson], text: str) -> Lesson | None:
    """Hidden characters do not change a lesson's words, yet neither version may pass for the other."""
    alike = [one for one in found if one.text == text or not (objection(one.text) or objection(text))]
    return min(
        alike, key=lambda lesson: (not lesson.active, lesson.record.get("tier") == "hive"), default=None
    )


def _is_retracted(index: Index, text: str) -> bool:
    return bool(index.use(lambda database: retractions(database, "", text)))


def _confirm(batch: _Batch, twin: Lesson, sighting: Sighting, project_name: str) -> Captured:
    if not twin.active or sighting.mark in strings(twin.record, "sightings"):
        return Captured(sighting, "known", twin, twin.reason)
    record = _sighted(twin.record, sighting, project_name)
    if record.get("tier") == "hive":
        record |= {"tier": "swarm", "project_name": project_name}
    if record != twin.record:
        record |= {"updated_at": timestamp(record.get("updated_at"))}
        twin = batch.changed[twin.id] = twin._replace(status=record["status"], record=record)
    return Captured(sighting, "confirmed", twin)


def _new_record(batch: _Batch, text: str, sighting: Sighting, project_name: str) -> Record:
    identity = derived_id(text if objection(text) else canonical(text))
    while identity in batch.changed or any(not one.noted for one in batch.index.by_ids([identity])):
        identity = derived_id(identity + text)
    now = timestamp()
    return {
        "id": identity,
        "tier": "swarm",
        "lesson": text,
        "category": category(text),
        "tags": tags(text),
        "scope": "global",
        "confidence": 0.5,
        "status": "candidate",
        "confirmed_by": [],
        "retrieval_outcomes": {"applied_count": 0, "succeeded_after_count": 0, "failed_after_count": 0},
        "schema_version": 1,
        "created_at": now,
        "updated_at": now,
        "project_name": project_name,
        "auto_generated": bool(sighting.mark),
    }


def _sighted(record: Record, sighting: Sighting, project_name: str) -> Record:
    record = dict(record)
    sources = listed(record, "source_refs")
    if sighting.source not in sources and len(sources) < _MAX_SOURCES:
        record["source_refs"] = [*sources, sighting.source]
    if sighting.mark:
        record["sightings"] = [*listed(record, "sightings"), sighting.mark]
    if str(sighting.phase) in phases(record):
        return record
    confirmation = {"phase_number": sighting.phase, "confirmed_at": timestamp(), "project_name": project_name}
    record["confirmed_by"] = [*listed(record, "confirmed_by"), confirmation]
    earned = (5 + min(3, len(phases(record))) + (record.get("auto_generated") is False)) / 10
    before = record.get("confidence")
    record["confidence"] = max(earned, before) if isinstance(before, int | float) else earned
    record["status"] = earned_status(record)
    return record | ({"phases_alive": 0} if "phases_alive" in record else {})


def _contradicted(batch: _Batch, text: str) -> Lesson | None:
    near = [hit.lesson for hit in search(batch.index, text, _COMPARED, by_meaning=False)]
    near += list(batch.changed.values())[-_MAX_COMPARED_IN_BATCH:]
    return next((lesson for lesson in near if lesson.active and contradicts(lesson.text, text)), None)
