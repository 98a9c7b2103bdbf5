"""Withdraws a lesson, and takes that back."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse

from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.comparison import is_telling, quotes
from swarmhooks.features.lessons.sameness import is_same
from swarmhooks.features.lessons.store.capture import in_quarantine, tidy
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.indexing import MAX_INDEXED_CHARACTERS, RETRACTED, retractions
from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.places import QUARANTINE, RETRACTIONS, STORE
from swarmhooks.features.lessons.store.records import STANDINGS, Lesson, strings
from swarmhooks.features.lessons.store.search import twins
from swarmhooks.features.lessons.store.writing import Writer, timestamp
from swarmhooks.text.screening import objection
from swarmhooks.text.secrets import redact
from swarmhooks.text.terms import words

_SHORTEST_ID = 6
_MAX_COMPARED = 40
_MAX_INACTIVE_COMPARED = 500
_QUARANTINE_FIELDS = ("original_status", "quarantine_reason", "quarantined_at", "reported_by")


@dataclass(frozen=True)
class Meant:
    """What an id or a quotation may mean: one group for each distinct lesson, holding its twins."""

    groups: list[list[Lesson]]

    @property
    def candidates(self) -> list[Lesson]:
        return [group[0] for group in self.groups]


def resolve(index: Index, reference: str, spared: Callable[[Lesson], bool] = lambda _: False) -> Meant:
    """Inactive lessons count, or quoting one already retracted would strike its nearest neighbour.
    A `spared` lesson may be the correction, so only its id or its very words mean it."""
    text = tidy(reference[:MAX_INDEXED_CHARACTERS]).encode(errors="replace").decode()
    quoted = re.match(r"[\"“«「'](.{8,})[\"”»」'](?:\W|$)", text)
    found = _by_id(index, text) or twins(index, text) or (quoted and twins(index, quoted[1]))
    groups: list[list[Lesson]] = []
    for lesson in found or filterfalse(spared, _by_quotation(index, quoted[1] if quoted else text)):
        if not any(is_same(lesson.text, group[0].text) for group in groups):
            groups.append([lesson, *(twin for twin in twins(index, lesson.text) if twin.id != lesson.id)])
    return Meant(groups if found or len(groups) > 1 or is_telling(text) else [])


def was_applied(index: Index, mark: str) -> bool:
    """A RETRACT bullet acts once, so it can stay in its file after a `restore`."""
    return bool(index.rows("SELECT 1 FROM lines WHERE key=? AND +source=?", mark, RETRACTIONS))


def retraction_record(lessons: list[Lesson], text: str, reporter: str, mark: str) -> Record:
    """With no lessons, the text itself is kept out."""
    own = [lesson for lesson in lessons if lesson.record.get("tier") != "hive"]
    text = redact(lessons[0].text if lessons else tidy(text))[:MAX_INDEXED_CHARACTERS]
    return _record(text, reporter) | {
        "matched_swarm_ids": [lesson.id for lesson in own],
        "matched_hive_ids": [lesson.id for lesson in lessons if lesson.shared],
        "sightings": [mark] if mark else [],
    }


def retract(writer: Writer, lessons: list[Lesson], text: str, reporter: str, mark: str = "") -> None:
    """The record is written first, as it alone is enough."""
    writer.append(RETRACTIONS, [retraction_record(lessons, text, reporter, mark)])
    own = [lesson for lesson in lessons if lesson.record.get("tier") != "hive"]
    moved = [lesson for lesson in own if lesson.active or lesson.record.get("status") in STANDINGS]
    writer.replace(
        QUARANTINE, {lesson.id: in_quarantine(lesson.record, RETRACTED, reporter) for lesson in moved}
    )
    writer.replace(STORE, {lesson.id: None for lesson in moved})
    writer.index.refresh()


def restore(writer: Writer, lessons: list[Lesson]) -> None:
    if reason := objection(lessons[0].text):
        raise SwarmError(f"lesson {lessons[0].id} stays in quarantine, as {reason}; add it in other words")
    sound = [lesson for lesson in lessons if not objection(lesson.text)]
    own = [lesson for lesson in sound if not lesson.active and lesson.record.get("tier") != "hive"]
    writer.replace(STORE, {lesson.id: _restored(lesson.record) for lesson in own})
    writer.replace(QUARANTINE, {lesson.id: None for lesson in own})
    _undo_retractions(writer, sound)
    writer.index.refresh()


def _undo_retractions(writer: Writer, lessons: list[Lesson]) -> None:
    """opencode-swarm needs the old record gone; a merge can bring it back, so a new one cancels it too."""
    undone = writer.index.use(
        lambda database: [record for one in lessons for record in retractions(database, one.id, one.text)]
    )
    if not undone:
        return
    ids = sorted({str(record.get("id")) for record in undone})
    restoration = _record(f"restored {lessons[0].id}", "user") | {
        "restores": ids,
        "restored_ids": [lesson.id for lesson in lessons],
        "restored_lesson": lessons[0].text,
        "sightings": sorted({mark for record in undone for mark in strings(record, "sightings")}),
    }
    writer.append(RETRACTIONS, [restoration])
    writer.rewrite(RETRACTIONS, ids, lambda record: None if record in undone else record)


def _restored(record: Record) -> Record:
    status = next(
        (record[key] for key in ("status", "original_status") if record.get(key) in STANDINGS), None
    )
    kept = {key: value for key, value in record.items() if key not in _QUARANTINE_FIELDS}
    return kept | {"status": status or STANDINGS[0], "updated_at": timestamp(record.get("updated_at"))}


def _record(text: str, reporter: str) -> Record:
    # opencode-swarm hides whatever has this form, and its own leaves nothing of a non-Latin lesson.
    latin = not any(character.isalpha() and character > "\u024f" for character in text)
    normalised = re.sub(r"\W+", " ", text.lower(), flags=re.ASCII if latin else 0).strip()
    return {
        "id": str(uuid.uuid4()),
        "retracted_lesson": text,
        "normalized_lesson": normalised,
        "recorded_at": timestamp(),
        "reported_by": reporter,
        "matched_swarm_ids": [],
        "matched_hive_ids": [],
    }


def _by_id(index: Index, text: str) -> list[Lesson]:
    """The id may be cut short, and a reason may follow it."""
    first = re.match(r"(?:(?:lesson|id)\W+)?\W*([\w-]+)", text, re.IGNORECASE)
    exact = index.by_ids([text, first[1]] if first else [text])
    if exact or not first or not re.fullmatch(rf"[0-9a-f-]{{{_SHORTEST_ID},}}", prefix := first[1].lower()):
        return exact
    return index.lessons("id >= ? AND id < ?", prefix, prefix + "~")


def _by_quotation(index: Index, text: str) -> list[Lesson]:
    wanted = " OR ".join(f'"{word}"' for word in dict.fromkeys(words(text)))
    near = "number IN (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rank LIMIT ?)"
    active = index.lessons(near, wanted, _MAX_COMPARED) if wanted else []
    inactive = index.lessons("number NOT IN (SELECT id FROM search_content)")[-_MAX_INACTIVE_COMPARED:]
    return [lesson for lesson in active + inactive if quotes(text, lesson.text[:MAX_INDEXED_CHARACTERS])]
