"""Opens every brief with the user's rules and how to run the checks, and passes on new ones at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from swarmhooks.core.delivery import window
from swarmhooks.core.instructions import is_among, loaded_words
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, WINDOW, Key
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.lessons import uses
from swarmhooks.features.lessons.learned import book, seals
from swarmhooks.features.lessons.learned.book import Learned
from swarmhooks.features.lessons.settings import LESSONS

KIND = "lesson"
"""As for stored lessons, so that one that was kept is not told twice."""
MAX_RULES = 20
MAX_CHECKS = 5
MAX_OTHERS = 3
_PRIORITIES = {"rule": 88, "check": 74, "command": 54, "hearsay": 54}

_OFFERED = Key("learned:offered", int, WINDOW, __name__)
_HEARD = Key("learned:heard:", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if not (scope.briefing or (event.kind is not Kind.SYSTEM_TRANSFORM and window.carries_updates(event))):
        return None
    revision, state = book.revision(scope.project), scope.session.state
    if not revision or (state[_OFFERED] == revision and not scope.briefing):
        return None
    state[_OFFERED] = revision
    lessons = _with_retractions(book.read(scope.project), event, scope)
    return Outcome(candidates=[*offer(_chosen(lessons, event, scope), scope), *_withdrawals(lessons, scope)])


def offer(lessons: Sequence[Learned], scope: Scope) -> list[Candidate]:
    return [
        Candidate(
            KIND,
            f"- {lesson.text}",
            priority=_PRIORITIES[lesson.kind] + place / 100,
            key=lesson.id,
            heading=scope.say("lessons.learned_heading", kind=lesson.kind),
            on_sent=partial(_given, lesson, scope),
        )
        for place, lesson in enumerate(lessons)
        if lesson.kind in _PRIORITIES
    ]


def learn(lesson: Learned, scope: Scope) -> str:
    """Stores it, and gives the line for the user. The agent that was there need not hear it back."""
    book.write(scope.project, lesson)
    if lesson.reason:
        return f'did not learn "{lesson.text}", as {lesson.reason}'
    scope.session.mark_told(Candidate(KIND, lesson.text, key=lesson.id))
    scope.session.state[_HEARD.of(lesson.id)] = True
    return f'learned "{lesson.text}" Undo: swarmhooks lessons retract {lesson.id[:8]}'


def _with_retractions(lessons: Sequence[Learned], event: Event, scope: Scope) -> list[Learned]:
    """A command that was kept can be retracted through git. A user's own rule cannot."""
    from swarmhooks.features.lessons.store.index import open_index

    commands = [one.id for one in lessons if one.mistake]
    kept = open_index(scope.project, event.env, 0).by_ids(commands) if commands else []
    out = {one.id for one in kept if not one.active}
    return [one._replace(reason=book.RETRACTED) if one.id in out else one for one in lessons]


def _chosen(lessons: Sequence[Learned], event: Event, scope: Scope) -> list[Learned]:
    """The newest of each kind, but for those that the host loads by itself."""
    loaded = loaded_words(scope)
    active = [
        one._replace(kind="hearsay")
        if one.kind == "rule" and not seals.is_sealed(scope.project, event.env, one.text)
        else one
        for one in lessons
        if not (one.reason or is_among(one.text, loaded))
    ]
    count = scope.config[LESSONS].max_inject_count
    others = min(MAX_OTHERS, count)
    limits = {"rule": MAX_RULES, "check": count and MAX_CHECKS, "command": others, "hearsay": others}
    return [
        lesson
        for kind, limit in limits.items()
        if limit
        for lesson in [one for one in active if one.kind == kind][-limit:]
    ]


def _given(lesson: Learned, scope: Scope) -> None:
    scope.session.state[_HEARD.of(lesson.id)] = True
    uses.note(scope, uses.GIVEN, lesson.id)


def _withdrawals(lessons: Sequence[Learned], scope: Scope) -> Iterator[Candidate]:
    session = scope.session
    heard = session.state.items(_HEARD)
    for lesson in lessons:
        if lesson.reason and lesson.id in heard:
            del session.state[_HEARD.of(lesson.id)]
            session.forget_told(KIND, lesson.id)
            if scope.enabled("lesson-withdrawn"):
                text = scope.say("lessons.unlearned", text=lesson.text)
                yield Candidate.warning(
                    "lesson-withdrawn", text, key=f"{lesson.id} {session.state[_OFFERED]}"
                )
