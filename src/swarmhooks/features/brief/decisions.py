"""Offers the decisions and patterns of context.md: whole, most relevant first, and new ones as they come."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.core.settings.schema import NOTES_PATH
from swarmhooks.core.state import WINDOW, Key
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.system.files import is_settled, signature

if TYPE_CHECKING:
    from swarmhooks.core.notes import Notes

_MAX_IN_UPDATE = 5
_MAX_RANKED = 2000

_KNOWN = Key("notes", list[str], WINDOW, __name__)
_VERSION = Key("notes_version", str, WINDOW, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if not (scope.briefing or window.carries_updates(event)):
        return None
    session = scope.session
    found = signature(scope.project.root / NOTES_PATH)
    version = str(found) if found is None or is_settled(found) else None
    if not scope.briefing and version and session.state.find(_VERSION) == version:
        return None
    from swarmhooks.core.notes import load_notes

    if scope.briefing:
        session.state[_KNOWN] = []  # If the file cannot be read, all that it holds later is news.
    notes = load_notes(scope.project)
    known = session.state.find(_KNOWN)
    session.state[_KNOWN] = [_mark(text) for text in (*notes.decisions, *notes.patterns)]
    session.state[_VERSION] = version or ""
    if scope.briefing:
        return Outcome(candidates=ranked_notes(scope, notes))
    if known is None or _wrote_notes(event, scope):
        return None
    return Outcome(candidates=_changes(scope, notes, set(known)))


def ranked_notes(scope: Scope, notes: Notes) -> list[Candidate]:
    return [*_ranked(scope, "decision", notes.decisions, 50), *_ranked(scope, "pattern", notes.patterns, 35)]


def _ranked(scope: Scope, kind: str, texts: tuple[str, ...], priority: float) -> list[Candidate]:
    if not texts:
        return []
    from swarmhooks.core.instructions import is_among, loaded_words
    from swarmhooks.core.meaning.ranking import rank

    loaded = loaded_words(scope)
    heading = scope.say(f"notes.{kind}s", count=len(texts), path=scope.notes_path)
    newest = texts[-_MAX_RANKED:]
    # Among equals the newer wins, as it may overturn an older one.
    return [
        Candidate(kind, f"- {text}", (), priority + index / len(newest), score, _mark(text), heading=heading)
        for index, (text, score) in enumerate(
            zip(newest, rank(scope, f"{kind}s", scope.query, newest), strict=True)
        )
        if not is_among(text, loaded)
    ]


def _changes(scope: Scope, notes: Notes, known: set[str]) -> list[Candidate]:
    news = []
    for kind, texts in (("decision", notes.decisions), ("pattern", notes.patterns)):
        if added := [text for text in texts if _mark(text) not in known]:
            heading = scope.say(f"notes.new_{kind}s", count=len(added), path=scope.notes_path)
            news += [
                Candidate(kind, f"- {text}", key=_mark(text), heading=heading)
                for text in added[-_MAX_IN_UPDATE:]
            ]
    standing = set(map(_mark, notes.decisions))
    if removed := sorted(set(scope.session.told("decision")) & known - standing):
        text = scope.say("notes.removed", count=len(removed), path=scope.notes_path)
        news.append(Candidate("decisions_removed", text, key=" ".join(removed)))
    return news


def _wrote_notes(event: Event, scope: Scope) -> bool:
    """An agent need not hear back what it has just written."""
    writes = event.tool.writes if event.tool else ()
    return any(scope.project.relative(write.path) == NOTES_PATH for write in writes)


def _mark(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}{len(text):x}"
