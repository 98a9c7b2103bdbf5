"""Carries what a file says into the store."""

from collections.abc import Sequence
from typing import NamedTuple

from swarmhooks.project.knowledge.capture import Captured, capture, is_settled, length_problem, tidy
from swarmhooks.project.knowledge.index import Index
from swarmhooks.project.knowledge.records import Lesson
from swarmhooks.project.knowledge.retraction import resolve, retract, was_applied
from swarmhooks.project.knowledge.sources import Sighting
from swarmhooks.project.knowledge.writing import Writer, writing

_MAX_CANDIDATES = 5
_FEW_BULLETS = 30
_STORED_MARKS = """SELECT mark.value
FROM lessons, json_each(iif(json_valid(lesson), lesson, '[]'), '$[#-1].sightings') AS mark"""


class Remark(NamedTuple):
    """Something that whoever wrote the bullet should hear."""

    rule: str
    sighting: Sighting
    reason: str = ""
    lessons: Sequence[Lesson] = ()


def store(index: Index, sightings: Sequence[Sighting], project_name: str, wait: float) -> list[Remark]:
    """Takes the lock only if something is new."""
    sightings = _not_yet_stored(index, sightings)
    problems = {one: length_problem(tidy(one.text)) for one in sightings if not one.retracts}
    remarks = [Remark("lesson-length", one, problem) for one, problem in problems.items() if problem]
    lessons = [one for one, problem in problems.items() if not (problem or is_settled(index, one))]
    retractions = [one for one in sightings if one.retracts and one.text and not was_applied(index, one.mark)]
    if not (lessons or retractions):
        return remarks
    with writing(index, wait) as writer:
        # A correction written beside a retraction must not make that ambiguous, so it is stored after it.
        unmatched = [one for one in retractions if not resolve(index, one.text).groups]
        remarks += _retract_all(writer, [one for one in retractions if one not in unmatched])
        captured = capture(writer, lessons, project_name)
        index.refresh()
        remarks += _retract_all(writer, unmatched)
    return remarks + [remark for result in captured if (remark := _remark_on(index, result))]


def _not_yet_stored(index: Index, sightings: Sequence[Sighting]) -> Sequence[Sighting]:
    """For many bullets, one pass over the store is far quicker than looking each one up."""
    if len(sightings) <= _FEW_BULLETS:
        return sightings
    stored = {mark for (mark,) in index.rows(_STORED_MARKS)}
    return [one for one in sightings if one.retracts or one.mark not in stored]


def _retract_all(writer: Writer, retractions: Sequence[Sighting]) -> list[Remark]:
    remarks = []
    for one in retractions:
        if was_applied(writer.index, one.mark):
            continue
        meant = resolve(writer.index, one.text)
        if len(meant.groups) > 1:
            if any(lesson.active for lesson in meant.candidates):
                remarks.append(Remark("retract-ambiguous", one, lessons=meant.candidates[:_MAX_CANDIDATES]))
            continue
        retract(writer, meant.groups[0] if meant.groups else [], one.text, "architect", one.mark)
        if not meant.groups:
            remarks.append(Remark("retract-unmatched", one))
    return remarks


def _remark_on(index: Index, result: Captured) -> Remark | None:
    if result.fate == "quarantined":
        return Remark("lesson-quarantined", result.sighting, result.reason)
    if result.lesson and result.contradicted:
        both = index.by_ids([result.lesson.id, result.contradicted.id])
        if all(lesson.active for lesson in both):
            return Remark("lesson-contradiction", result.sighting, lessons=[result.contradicted])
    return None
