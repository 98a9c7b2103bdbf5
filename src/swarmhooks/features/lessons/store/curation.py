"""Carries what a file says into the store."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from swarmhooks.features.lessons.store.capture import Captured, capture, is_settled, length_problem, tidy
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.records import Lesson, strings
from swarmhooks.features.lessons.store.retraction import Meant, resolve, retract, was_applied
from swarmhooks.features.lessons.store.sources import Sighting
from swarmhooks.features.lessons.store.writing import Writer, writing
from swarmhooks.text.terms import words

Spared = Callable[[Lesson, Sighting], bool]

_MAX_CANDIDATES = 5


class Remark(NamedTuple):
    """Something that whoever wrote the bullet should hear."""

    rule: str
    sighting: Sighting
    reason: str = ""
    lessons: Sequence[Lesson] = ()


def store(index: Index, sightings: Sequence[Sighting], project_name: str, wait: float) -> list[Remark]:
    """Takes the lock only if something is new."""
    problems = {one: length_problem(tidy(one.text)) for one in sightings if not one.retracts}
    remarks = [Remark("lesson-length", one, problem) for one, problem in problems.items() if problem]
    lessons = [one for one, problem in problems.items() if not (problem or is_settled(index, one))]
    retractions = [one for one in sightings if one.retracts and one.text and not was_applied(index, one.mark)]
    if not (lessons or retractions):
        return remarks
    with writing(index, wait) as writer:
        # A correction written beside a retraction must not make that ambiguous, so it is stored after it.
        beside = {one.mark for one in lessons}

        def is_beside(lesson: Lesson, _: Sighting) -> bool:
            return lesson.noted and not beside.isdisjoint(strings(lesson.record, "sightings"))

        unmatched = [one for one in retractions if not meant_by(index, one, is_beside).groups]
        remarks += _retract_all(writer, [one for one in retractions if one not in unmatched], is_beside)
        captured = capture(writer, lessons, project_name)
        index.refresh()
        remarks += _retract_all(writer, unmatched, may_correct)
    return remarks + [remark for result in captured if (remark := remark_on(index, result))]


def _retract_all(writer: Writer, retractions: Sequence[Sighting], spared: Spared) -> list[Remark]:
    remarks = []
    for one in retractions:
        if was_applied(writer.index, one.mark):
            continue
        meant = meant_by(writer.index, one, spared)
        remarks += remarks_on_retraction(one, meant)
        if len(meant.groups) <= 1:
            retract(writer, meant.groups[0] if meant.groups else [], one.text, "architect", one.mark)
    return remarks


def meant_by(index: Index, retraction: Sighting, spared: Spared) -> Meant:
    return resolve(index, retraction.text, lambda lesson: spared(lesson, retraction))


def may_correct(lesson: Lesson, retraction: Sighting) -> bool:
    """Of a lesson that came with the retraction: it stands below it, or has all the same stems."""
    file, _, line = retraction.source.rpartition(":")
    places = (source.rpartition(":") for source in strings(lesson.record, "source_refs")[:1])
    below = any(path == file and (at + line).isdecimal() and int(at) > int(line) for path, _, at in places)
    return below or words(lesson.text) == words(retraction.text)


def remarks_on_retraction(retraction: Sighting, meant: Meant) -> list[Remark]:
    if not meant.groups:
        return [Remark("retract-unmatched", retraction)]
    if len(meant.groups) > 1 and any(lesson.active for lesson in meant.candidates):
        return [Remark("retract-ambiguous", retraction, lessons=meant.candidates[:_MAX_CANDIDATES])]
    return []


def remark_on(index: Index, result: Captured) -> Remark | None:
    if result.fate == "quarantined":
        return Remark("lesson-quarantined", result.sighting, result.reason)
    if result.lesson and result.contradicted:
        both = index.by_ids([result.lesson.id, result.contradicted.id])
        if all(lesson.active for lesson in both):
            return Remark("lesson-contradiction", result.sighting, lessons=[result.contradicted])
    return None
