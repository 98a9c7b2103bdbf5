"""Offers the project's own notes: in a brief, to the summariser, and when the work turns to their subject."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import WINDOW, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Candidate, Event, Kind, Outcome

if TYPE_CHECKING:
    from swarmhooks.features.brief.written.loading import Note

MAX_IN_BRIEF = 8
MAX_UNRELATED = 5
MAX_IN_UPDATE = 3
READING_SECONDS = 0.3
_PREVIEW_SECONDS = 10.0
_KIND = "note"
_PRIORITY = 45

_TASK = Key("written_for", str, WINDOW, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    whole = scope.briefing or event.kind is Kind.COMPACTING
    if not whole and (event.kind is Kind.SYSTEM_TRANSFORM or not window.carries_updates(event)):
        return None
    task = scope.task.key if scope.task else ""
    if moved_on := (scope.session.state.find(_TASK) or "") != task:
        scope.session.state[_TASK] = task
    if not (whole or moved_on or event.kind is Kind.PROMPT) or not (notes := _notes(scope)):
        return None
    queries = [scope.session.last_prompt] if event.kind is Kind.PROMPT else []
    if whole or moved_on:
        queries = [scope.query, scope.session.last_prompt, scope.task.text if scope.task else ""]
    ranked = _ranked(scope, notes, queries)
    if whole:
        return Outcome(candidates=_offer(scope, _for_brief(scope, ranked)))
    best = [(note, score) for note, score in ranked[:MAX_IN_UPDATE] if score]
    return Outcome(
        candidates=_offer(scope, [one for one in best if not scope.session.was_told(_KIND, one[0].text)])
    )


def _notes(scope: Scope) -> list[Note]:
    from swarmhooks.features.brief.written.places import find_sources

    sources = find_sources(scope.project, scope.plan.path if scope.plan else "")
    if hidden := scope.config.unreadable:
        from swarmhooks.text.globs import matches

        sources = [one for one in sources if not any(matches(glob, one.path) for glob in hidden)]
    if not sources:
        return []
    from swarmhooks.features.brief.written.loading import load_written

    notes = load_written(scope.project, sources, _PREVIEW_SECONDS if scope.preview else READING_SECONDS)
    return _not_said_elsewhere(tuple(notes), _said_elsewhere(scope)) if notes else []


def _said_elsewhere(scope: Scope) -> str:
    from swarmhooks.core.instructions import bare_words, loaded_words

    with suppress(SwarmError):  # The `decisions` hook reports it.
        own = scope.project.files.load(scope.project.swarm / "context.md", bare_words)
        return loaded_words(scope) + (own or "")
    return loaded_words(scope)


@lru_cache(maxsize=8)
def _not_said_elsewhere(notes: tuple[Note, ...], words: str) -> list[Note]:
    from swarmhooks.core.instructions import bare_words, is_among

    first: dict[str, Note] = {}
    for note in notes:
        # We may have put a heading before the sentence that the other file has.
        if not (is_among(note.text, words) or is_among(note.text.partition(": ")[2], words)):
            first.setdefault(bare_words(note.text), note)
    return list(first.values())


def _ranked(scope: Scope, notes: list[Note], queries: list[str]) -> list[tuple[Note, float]]:
    """Each query is ranked by itself, so that a long prompt does not drown a short task."""
    from swarmhooks.core.meaning.ranking import rank

    texts = tuple(note.text for note in notes)
    rankings = [rank(scope, "written", query, texts) for query in dict.fromkeys(queries)]
    return sorted(zip(notes, map(max, zip(*rankings, strict=True)), strict=True), key=lambda pair: -pair[1])


def _for_brief(scope: Scope, ranked: list[tuple[Note, float]]) -> list[tuple[Note, float]]:
    """Where few are relevant the newest follow, but not those of a plan that this session is not on."""
    relevant = [pair for pair in ranked[:MAX_IN_BRIEF] if pair[1]]
    others = [pair for pair in ranked if not pair[1] and (scope.leads or not pair[0].source.of_plan)]
    return relevant + others[: max(0, MAX_UNRELATED - len(relevant))]


def _offer(scope: Scope, chosen: list[tuple[Note, float]]) -> list[Candidate]:
    return [
        Candidate(
            _KIND,
            f"- {note.text}",
            priority=_PRIORITY - place / 10,
            relevance=score,
            key=note.text,
            heading=scope.say("notes.written", path=note.source.path),
        )
        for place, (note, score) in enumerate(chosen)
    ]
