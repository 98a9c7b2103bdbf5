"""Puts the bullets that no store holds into the index, by way of untracked files that mirror them."""

import json
from collections.abc import Mapping, Sequence

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store import bullets, lines, sources
from swarmhooks.features.lessons.store.capture import draft
from swarmhooks.features.lessons.store.curation import (
    Remark,
    may_correct,
    meant_by,
    remark_on,
    remarks_on_retraction,
)
from swarmhooks.features.lessons.store.index import PATIENT_SECONDS, Index, open_index
from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.places import NOTED, NOTED_RETRACTIONS
from swarmhooks.features.lessons.store.records import Lesson, strings
from swarmhooks.features.lessons.store.retraction import retraction_record, was_applied
from swarmhooks.features.lessons.store.sources import Sighting
from swarmhooks.plan import load_plan
from swarmhooks.system.files import write_atomically

# They would make every line a new one for the index, each time.
_TIMES = ("created_at", "updated_at", "quarantined_at", "recorded_at", "confirmed_by")


def open_with_bullets(project: Project, env: Mapping[str, str]) -> Index:
    """For showing lessons where no event has brought the index up to date."""
    index, config = open_index(project, env), project.config(env)
    try:
        plan = load_plan(project, config.plan.path)
    except SwarmError:
        plan = None
    paths = [*bullets.documents(project, plan), *bullets.retrospectives(project)]
    found = [] if "curator" in config.disable else bullets.read(project, plan, paths, lambda _: None)
    note(index, found, sources.project_name(project, plan), PATIENT_SECONDS)
    return index


def note(index: Index, sightings: Sequence[Sighting], project_name: str, seconds: float) -> list[Remark]:
    """`sightings` are all that the files hold now, so a bullet that is gone or reworded leaves nothing."""
    results = draft(index, [one for one in sightings if not one.retracts], project_name)
    new = [one.lesson.record for one in results if one.lesson and one.fate in ("added", "quarantined")]
    _mirror(index, NOTED, new, seconds)
    remarks = [Remark("lesson-length", one.sighting, one.reason) for one in results if one.fate == "refused"]
    remarks += _note_retractions(index, [one for one in sightings if one.retracts and one.text], seconds)
    return remarks + [remark for result in results if (remark := remark_on(index, result))]


def _note_retractions(index: Index, retractions: Sequence[Sighting], seconds: float) -> list[Remark]:
    """One that has found its lesson keeps to it, or a later correction would make it ambiguous."""
    content = lines.read_content(index.places.path(NOTED_RETRACTIONS))
    known = (lines.parse(line)[1] or {} for line in content.splitlines())
    earlier = {mark: record for record in known for mark in strings(record, "sightings")}
    records: list[Record] = []
    remarks: list[Remark] = []
    for one in retractions:
        if was_applied(index, one.mark):
            continue
        if one.mark in earlier:
            records.append(earlier[one.mark])
            continue
        meant = meant_by(index, one, _is_noted_correction)
        remarks += remarks_on_retraction(one, meant)
        if len(meant.groups) == 1 and index.complete:
            records.append(retraction_record(meant.groups[0], one.text, "user", one.mark) | {"id": one.mark})
    _mirror(index, NOTED_RETRACTIONS, records, seconds)
    return remarks


def _is_noted_correction(lesson: Lesson, retraction: Sighting) -> bool:
    return lesson.noted and may_correct(lesson, retraction)


def _mirror(index: Index, name: str, records: Sequence[Record], seconds: float) -> None:
    path = index.places.path(name)
    timeless = ({key: value for key, value in record.items() if key not in _TIMES} for record in records)
    content = "".join(f"{json.dumps(record)}\n" for record in timeless).encode()
    if content == lines.read_content(path):
        return
    try:
        write_atomically(path, content)
    except OSError as error:
        raise SwarmError(f"new lesson bullets cannot be indexed: {error.strerror}") from None
    index.refresh(seconds)
