"""Shares a lesson with the user's other projects, through opencode-swarm's store for that."""

from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.places import SHARED, STORE
from swarmhooks.features.lessons.store.records import STANDINGS, Lesson
from swarmhooks.features.lessons.store.writing import timestamp, writing

_PROJECT_ONLY = ("project_name", "sightings", "source_refs")


def promote(index: Index, lesson: Lesson) -> None:
    if not lesson.active:
        raise SwarmError(f"lesson {lesson.id} is {lesson.status}; restore it before sharing it")
    if lesson.record.get("tier") == "hive":
        return
    with writing(index) as writer:
        record = next(iter(index.by_ids([lesson.id])), lesson).record
        if record["status"] in STANDINGS[:-1]:
            record = record | {"status": STANDINGS[-1], "updated_at": timestamp(record.get("updated_at"))}
            writer.replace(STORE, {lesson.id: record})
    shared = {key: value for key, value in record.items() if key not in _PROJECT_ONLY}
    origin = record.get("project_name") or index.project.root.name
    with writing(index, shared=True) as writer:
        writer.replace(
            SHARED, {lesson.id: shared | {"id": lesson.id, "tier": "hive", "source_project": origin}}
        )


def unshare(index: Index, lessons: list[Lesson]) -> None:
    with writing(index, shared=True) as writer:
        writer.replace(SHARED, {lesson.id: None for lesson in lessons})
