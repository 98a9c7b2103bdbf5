"""`swarmhooks lessons`: what the project has learned."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project, show
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store import promotion, retraction, sources
from swarmhooks.features.lessons.store.capture import capture, length_problem, tidy
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.noted import open_with_bullets
from swarmhooks.features.lessons.store.records import Lesson, phases, strings
from swarmhooks.features.lessons.store.search import search
from swarmhooks.features.lessons.store.writing import writing
from swarmhooks.plan import Plan, load_plan
from swarmhooks.text.display import one_line
from swarmhooks.text.secrets import redact

app = typer.Typer(help="List, add, retract, restore, search and share lessons.", rich_markup_mode=None)

Reference = Annotated[str, typer.Argument(metavar="ID|TEXT", help="An id, its start, or a close quotation.")]
# A lesson pasted with its bullet starts with a hyphen.
_FREE_TEXT = {"ignore_unknown_options": True}
_SEARCH_RESULTS = 5
_MAX_CANDIDATES = 8
_ID_WIDTH = 8


@app.command("list")
def list_lessons(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Show every lesson, quarantined ones too."""
    lessons = _open(root).lessons()
    if as_json:
        print_json([_as_json(lesson) for lesson in lessons])
    else:
        show(
            "\n".join(map(_as_line, lessons))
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
    index = _open(root)
    plan = _plan(index)
    sighting = sources.Sighting(text, "lessons add", sources.current_phase(plan))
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
    with writing(index) as writer:
        lessons = _one(index, reference)
        if any(lesson.active for lesson in lessons):
            retraction.retract(writer, lessons, reference, "user")
    _report("Retracted", _again(index, lessons), as_json)


@app.command(context_settings=_FREE_TEXT)
def restore(reference: Reference, root: RootOption = None, as_json: JsonOption = False) -> None:
    """Undo a retraction."""
    index = _open(root)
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
    found = {text: search(index, text, _SEARCH_RESULTS) for text in texts}
    if as_json:
        print_json({text: [_as_json(hit.lesson) for hit in hits] for text, hits in found.items()})
        return
    for text, hits in found.items():
        show(f"{one_line(text)}:")
        show("\n".join(f"  {_as_line(hit.lesson)}" for hit in hits) or "  No relevant lesson.")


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
    index = open_with_bullets(require_project(root), os.environ)
    for problem in index.problems:
        show(f"swarmhooks: {problem}", error=True)
    return index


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
        listed = "; ".join(_named(group[0]) for group in groups[:_MAX_CANDIDATES])
        raise SwarmError(
            f"ambiguous, so nothing was changed: {len(groups)} lessons match. Give one id: {listed}"
        )
    return groups[0]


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
