"""One lesson as we use it, and how its lines from several files and branches come to one."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.places import QUARANTINE, SHARED

QUARANTINED = "quarantined"
STANDINGS = ("candidate", "established", "promoted")
PHASES_TO_ESTABLISH = 3
_INACTIVE = ("archived", QUARANTINED)
_GROWING_LISTS = ("confirmed_by", "sightings", "source_refs")


class Lesson(NamedTuple):
    id: str
    text: str
    status: str
    reason: str
    """Why it is quarantined."""
    shared: bool
    """It is in the user's own store."""
    record: Record
    noted: bool = False
    """It is known only from a bullet or another worktree, and is in no store here."""

    @property
    def active(self) -> bool:
        return not self.status.startswith(_INACTIVE)

    @property
    def standing(self) -> float:
        """About 1: how far confirmation lifts it above a lesson that is just as relevant."""
        confidence = self.record.get("confidence")
        trust = min(1, max(0, confidence)) if isinstance(confidence, int | float) else 0.5
        return 0.9 + 0.2 * trust + 0.1 * (STANDINGS.index(self.status) if self.status in STANDINGS else 0)


def lesson_id(record: Record) -> str | None:
    """None for a record that is no lesson. One typed by hand may have no id."""
    if not isinstance(record.get("lesson"), str):
        return None
    given = record.get("id")
    usable = isinstance(given, str) and given.isprintable() and 0 < len(given) <= 200
    return str(given) if usable else derived_id(record["lesson"])


def derived_id(text: str) -> str:
    """Shaped like a random UUID, yet two branches that learn the same lesson agree on it."""
    digits = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-a{digits[15:18]}-{digits[18:30]}"


def listed(record: Record, key: str) -> list[Any]:
    value = record.get(key)
    return value if isinstance(value, list) else []


def strings(record: Record, key: str) -> list[str]:
    return [item for item in listed(record, key) if isinstance(item, str)]


def phases(record: Record) -> set[str]:
    return {
        str(entry.get("phase_number")) for entry in listed(record, "confirmed_by") if isinstance(entry, dict)
    }


def fold(versions: Sequence[tuple[str, Record]]) -> Record:
    """Each file's lines for one id. The project's newest wins, and no confirmation is lost."""
    own = [version for version in versions if version[0] != SHARED] or versions
    ordered = sorted(
        own, key=lambda version: (str(version[1].get("updated_at", "")), version[0] == QUARANTINE)
    )
    merged = {key: value for _, record in ordered for key, value in record.items()}
    source, newest = ordered[-1]
    merged["status"] = QUARANTINED if source == QUARANTINE else newest.get("status", STANDINGS[0])
    if len(ordered) > 1:
        for key in _GROWING_LISTS:
            if items := _distinct(item for _, record in ordered for item in listed(record, key)):
                merged[key] = items
        merged["status"] = earned_status(merged)
    return merged


def earned_status(record: Record) -> str:
    """Three phases establish a lesson, and a fourth promotes it. Nothing here demotes one."""
    status = record.get("status", STANDINGS[0])
    if status not in STANDINGS:
        return str(status)
    earned = min(len(STANDINGS) - 1, len(phases(record)) - PHASES_TO_ESTABLISH + 1)
    return STANDINGS[max(STANDINGS.index(status), earned)]


def _distinct(items: Iterable[Any]) -> list[Any]:
    return list({json.dumps(item, sort_keys=True): item for item in items}.values())
