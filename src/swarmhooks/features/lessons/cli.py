"""`swarmhooks lessons`: what the project has learned."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project, show
from swarmhooks.core.meaning.ranking import COMMAND_SECONDS
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons import uses
from swarmhooks.features.lessons.learned import book, listing
from swarmhooks.features.lessons.store import promotion, retraction, sources
from swarmhooks.features.lessons.store.capture import capture, length_problem, tidy
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.meaning import lesson_vectors
from swarmhooks.features.lessons.store.noted import open_with_bullets
from swarmhooks.features.lessons.store.records import Lesson, phases, strings
from swarmhooks.features.lessons.store.search import search
from swarmhooks.features.lessons.store.writing import writing
from swarmhooks.plan import Plan, load_plan
from swarmhooks.text.display import one_line
from swarmhooks.text.secrets import redact

app = typer.Typer(help="List, add, keep, retract, restore, search and share lessons.", rich_markup_mode=None)

Reference = Annotated[str, typer.Argument(metavar="ID|TEXT", help="An id, its start, or a close quotation.")]
# A lesson pasted with its bullet starts with a hyphen.
_FREE_TEXT = {"ignore_unknown_options": True}
_SEARCH_RESULTS = 5
_MAX_CANDIDATES = 8
_ID_WIDTH = 8


@app.command("list")
def list_lessons(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Show every lesson, learned and quarantined ones too, with how it has done."""
    index = _open(root)
    lessons = [*index.lessons(), *map(listing.as_lesson, _not_kept(index))]
    given, repeated = uses.counts(index.project, uses.GIVEN), uses.counts(index.project, uses.REPEATED)
    if as_json:
        print_json(
            [_as_json(one) | {"given": given[one.id], "repeated": repeated[one.id]} for one in lessons]
        )
    else:
        show(
            "\n".join(_as_line(one) + _record_of(given[one.id], repeated[one.id]) for one in lessons)
            or 'No lessons yet. Add one with `swarmhooks lessons add "..."`.'
        )


@app.command(context_settings=_FREE_TEXT)
def add(
    text: Annotated[str, typer.Argument(help="One sentence of 15 to 280 characters.")],
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a lesson, or confirm the one that says the same."""
    if text.startswith("--") and " " not in text:
        raise SwarmError(f"no such option: {text}")
    if problem := length_problem(tidy(text)):
        raise SwarmError(f"the lesson was not stored: {problem}")
    _store(_open(root), text, "lessons add", as_json)


@app.command(context_settings=_FREE_TEXT)
def keep(reference: Reference, root: RootOption = None, as_json: JsonOption = False) -> None:
    """Move a learned lesson into knowledge.jsonl, where git shares it."""
    index = _open(root)
    learned = _one_learned(index, reference)
    if learned is None:
        raise SwarmError(
            f'no learned lesson matches "{reference[:80]}"; `swarmhooks lessons list` shows their ids'
        )
    if learned.reason:
        raise SwarmError(f"lesson {learned.id} was not kept, as {learned.reason}")
    _store(index, learned.text, "lessons keep", as_json)


def _store(index: Index, text: str, source: str, as_json: bool) -> None:
    plan = _plan(index)
    sighting = sources.Sighting(text, source, sources.current_phase(plan))
    with writing(index) as writer:
        (result,) = capture(writer, [sighting], sources.project_name(index.project, plan))
    if result.lesson is None:
        raise SwarmError(f"the lesson was not stored: {result.reason} (see knowledge-retractions.jsonl)")
    if result.contradicted:
        show(
            f"swarmhooks: this may contradict {_named(result.contradicted)}; retract the wrong one",
            error=True,
        )
    verb = "Not used" if result.fate == "known" else result.fate.capitalize()
    _report(
        verb,
        result.lesson,
        as_json,
        result=result.fate,
        contradicts=result.contradicted and result.contradicted.id,
    )


@app.command(context_settings=_FREE_TEXT)
def retract(reference: Reference, root: RootOption = None, as_json: JsonOption = False) -> None:
    """Withdraw a lesson from this project. Agents that were told it hear so."""
    index = _open(root)
    if _mark_learned(index, reference, book.RETRACTED, "Retracted", as_json):
        return
    with writing(index) as writer:
        lessons = _one(index, reference)
        if any(lesson.active for lesson in lessons):
            retraction.retract(writer, lessons, reference, "user")
    _report("Retracted", _again(index, lessons), as_json)


@app.command(context_settings=_FREE_TEXT)
def restore(reference: Reference, root: RootOption = None, as_json: JsonOption = False) -> None:
    """Undo a retraction."""
    index = _open(root)
    if _mark_learned(index, reference, "", "Restored", as_json):
        return
    with writing(index) as writer:
        lessons = _one(index, reference, prefer_inactive=True)
        retraction.restore(writer, lessons)
    _report("Restored", _again(index, lessons), as_json)


@app.command("search", context_settings=_FREE_TEXT)
def search_lessons(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Each is searched by itself.")],
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the five lessons that bear most on each text, or fewer where fewer do."""
    index = _open(root)
    lesson_vectors(index, COMMAND_SECONDS)
    found = {text: _search(index, text) for text in texts}
    if as_json:
        print_json({text: [_as_json(hit) for hit in hits] for text, hits in found.items()})
        return
    for text, hits in found.items():
        show(f"{one_line(text)}:")
        show("\n".join(f"  {_as_line(hit)}" for hit in hits) or "  No relevant lesson.")


@app.command(context_settings=_FREE_TEXT)
def promote(
    reference: Reference,
    undo: Annotated[bool, typer.Option("--undo", help="Stop sharing it.")] = False,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Share a lesson with your other projects."""
    index = _open(root)
    lessons = _one(index, reference)
    if undo:
        promotion.unshare(index, lessons)
    else:
        promotion.promote(index, next((lesson for lesson in lessons if lesson.shared), lessons[0]))
    _report("No longer shared" if undo else "Shared", _again(index, lessons), as_json)


def _open(root: Path | None) -> Index:
    project = require_project(root)
    project.team.refresh()
    index = open_with_bullets(project, os.environ)
    for problem in index.problems:
        show(f"swarmhooks: {problem}", error=True)
    return index


def _not_kept(index: Index) -> list[book.Learned]:
    learned = book.read(index.project)
    kept = {lesson.id for lesson in index.by_ids([one.id for one in learned])}
    return [one for one in learned if one.id not in kept]


def _search(index: Index, text: str) -> list[Lesson]:
    learned = map(listing.as_lesson, listing.bearing_on(_not_kept(index), text))
    return [*learned, *(hit.lesson for hit in search(index, text, _SEARCH_RESULTS))][:_SEARCH_RESULTS]


def _one_learned(index: Index, reference: str) -> book.Learned | None:
    meant = [one for one in book.read(index.project) if listing.is_meant(one, reference)]
    if len(meant) > 1:
        raise _ambiguous([listing.as_lesson(one) for one in meant])
    return meant[0] if meant else None


def _mark_learned(index: Index, reference: str, reason: str, verb: str, as_json: bool) -> bool:
    """Whether that was all: one that was kept is in knowledge.jsonl too."""
    learned = _one_learned(index, reference)
    if learned is None:
        return False
    stored = retraction.resolve(index, reference).candidates
    if others := [one for one in stored if one.id != learned.id]:
        raise _ambiguous([listing.as_lesson(learned), *others])
    if not reason and learned.reason not in book.UNDOABLE:
        raise SwarmError(f"lesson {learned.id} stays in quarantine, as {learned.reason}")
    if learned.reason in book.UNDOABLE:
        learned = learned._replace(reason=reason)
        book.write(index.project, learned)
    if not stored:
        _report(verb, listing.as_lesson(learned), as_json)
    return not stored


def _plan(index: Index) -> Plan | None:
    """It gives only the phase and the project's name, which is no reason to refuse a lesson."""
    try:
        return load_plan(index.project, index.project.config(os.environ).plan.path)
    except SwarmError as error:
        show(f"swarmhooks: {error}", error=True)
        return None


def _one(index: Index, reference: str, *, prefer_inactive: bool = False) -> list[Lesson]:
    """The lesson meant, with any others that say the same."""
    groups = retraction.resolve(index, reference).groups
    if prefer_inactive:
        groups = [group for group in groups if not group[0].active] or groups
    if not groups:
        raise SwarmError(f'no lesson matches "{reference[:80]}"; `swarmhooks lessons list` shows their ids')
    if len(groups) > 1:
        raise _ambiguous([group[0] for group in groups])
    return groups[0]


def _ambiguous(lessons: list[Lesson]) -> SwarmError:
    listed = "; ".join(map(_named, lessons[:_MAX_CANDIDATES]))
    return SwarmError(
        f"ambiguous, so nothing was changed: {len(lessons)} lessons match. Give one id: {listed}"
    )


def _again(index: Index, lessons: list[Lesson]) -> Lesson:
    index.refresh()
    return next(iter(index.by_ids([lessons[0].id])), lessons[0])


def _report(verb: str, lesson: Lesson, as_json: bool, **more: Any) -> None:
    if as_json:
        print_json(_as_json(lesson) | more)
    else:
        show(f"{verb}: {_as_line(lesson, whole_id=True)}")


def _named(lesson: Lesson) -> str:
    return f'{lesson.id} "{one_line(redact(lesson.text))}"'


def _as_line(lesson: Lesson, *, whole_id: bool = False) -> str:
    notes = [note for note in (lesson.reason, "shared" if lesson.shared else "") if note]
    identity = lesson.id if whole_id or len(lesson.id) != 36 else lesson.id[:_ID_WIDTH]
    text = one_line(redact(lesson.text) if lesson.reason else lesson.text)
    return f"{identity}  {lesson.status:<11}  {text}" + (f" ({one_line('; '.join(notes))})" if notes else "")


def _record_of(given: int, repeated: int) -> str:
    again = f"its mistake came again in {repeated}" if repeated else "no repeat seen"
    return f" [given in {given} session{'' if given == 1 else 's'}, {again}]" if given or repeated else ""


def _as_json(lesson: Lesson) -> dict[str, Any]:
    return {
        "id": lesson.id,
        "lesson": redact(lesson.text) if lesson.reason else lesson.text,
        "status": lesson.status,
        "reason": lesson.reason or None,
        "shared": lesson.shared,
        "phases": len(phases(lesson.record)),
        "sources": strings(lesson.record, "source_refs"),
    }
