"""Tells an agent the lessons that bear on its work, takes back retracted ones, and asks for new ones."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.calls.effects import MAX_FOLLOWED
from swarmhooks.core.delivery import window
from swarmhooks.core.instructions import is_among, loaded_words
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import FAILING
from swarmhooks.core.settings.schema import NOTES_PATH
from swarmhooks.core.state import PROJECT, SESSION, WINDOW, Key
from swarmhooks.core.work.checks import failing_checks
from swarmhooks.events import Candidate, Event, Kind, Outcome
from swarmhooks.features.lessons import uses
from swarmhooks.features.lessons.settings import LESSONS
from swarmhooks.features.lessons.store.index import Index, open_index
from swarmhooks.features.lessons.store.records import Lesson

if TYPE_CHECKING:
    from swarmhooks.features.lessons.store.search import Hit

INDEXING_SECONDS = 0.5
BRIEF_INDEXING_SECONDS = 1.0
MAX_IN_UPDATE = 3
FAILURES_BEFORE_ASKING = 2
MAX_COMMAND_ASKS = 3
WANTED = "lesson-wanted"
WITHDRAWN = "lesson-withdrawn"
_STILL_INDEXING = (
    "lessons are still being indexed, so more may follow the brief as updates; "
    "`swarmhooks lessons list` finishes the index at once"
)
_KIND = "lesson"
_RECENT_FILES = 3
_MAX_NAMING_CHARS = 20_000
_PRIORITY = 55


class _Struggle(NamedTuple):
    command: str
    failures: int


_SEARCHED = Key("lessons_for", list[object], WINDOW, __name__)
_HEARD = Key("lesson:", str, SESSION, __name__)
_STRUGGLE = Key("struggle", _Struggle, SESSION, __name__)
_ASKED = Key("asked:", bool, SESSION, __name__)
_PHASE_ASKED = Key("asked:", bool, PROJECT, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.SYSTEM_TRANSFORM and not scope.briefing:
        return None
    if scope.preview:
        from swarmhooks.features.lessons.store.noted import open_with_bullets

        index = open_with_bullets(scope.project, event.env)
    else:
        index = open_index(scope.project, event.env, INDEXING_SECONDS)
    if not index.complete and (scope.briefing or event.kind is Kind.PROMPT):
        index.hurry(scope.query, BRIEF_INDEXING_SECONDS if scope.briefing else INDEXING_SECONDS)
    if not index.complete:
        scope.defer(partial(_index_further, index))
        if scope.briefing:
            scope.report(_STILL_INDEXING)
    for problem in index.problems:
        scope.report(problem)
    if scope.briefing and not index.is_empty:
        from swarmhooks.core.meaning.ranking import patience
        from swarmhooks.features.lessons.store.meaning import lesson_vectors

        lesson_vectors(index, patience(scope))  # To be ready by the first prompt.
    candidates = list(_asks(event, scope)) if scope.enabled(WANTED) else []
    if scope.briefing or window.carries_updates(event):
        candidates += _news(event, scope, index)
    return Outcome(candidates=candidates) if candidates else None


def _index_further(index: Index) -> None:
    index.refresh(INDEXING_SECONDS)


def _news(event: Event, scope: Scope, index: Index) -> list[Candidate]:
    session, task = scope.session, scope.task
    limit = scope.config[LESSONS].max_inject_count
    now = [index.revision, task.key if task else "", zlib.crc32(ascii(session.assignment).encode())]
    before = session.state.find(_SEARCHED)
    if before != now:
        session.state[_SEARCHED] = now
    withdrawals = _withdrawals(scope, index) if before is None or before[0] != index.revision else []
    if index.is_empty or not limit:
        return withdrawals
    found: list[tuple[Lesson, float]] = []
    if event.kind is Kind.AFTER_TOOL:
        found += ((lesson, 1.0) for lesson in _touched(event, scope, index, limit))
        found += ((lesson, 1.0) for lesson in _about_error(event, scope, index, limit))
    if event.kind is Kind.PROMPT or scope.briefing or (before and before[1:] != now[1:]):
        found += ((lesson, 1.0) for lesson in _about_named_files(event, scope, index, limit))
    if scope.briefing:
        found += _relevant(scope, index, _about_work(scope, with_files=True), limit)
    elif before and before != now and not _wrote_notes(event, scope, same_task=before[1:] == now[1:]):
        found += _relevant(scope, index, _about_work(scope, with_files=False), _room(scope, limit))
    elif event.kind is Kind.PROMPT:
        found += _relevant(scope, index, [event.text], _room(scope, limit))
    return withdrawals + _offer(scope, found)[: limit if scope.briefing else None]


def _room(scope: Scope, limit: int) -> int:
    """An update is short, unless the brief came before the work was known and left its share unused."""
    return min(limit, max(MAX_IN_UPDATE, limit - len(scope.session.told(_KIND))))


def _about_work(scope: Scope, *, with_files: bool) -> list[str]:
    """Searched one by one, so that a long prompt does not drown a short task."""
    session, task = scope.session, scope.task
    texts = [session.last_prompt, session.assignment.get("text", "")]
    if task and "text" not in session.assignment:
        texts += [task.text, "\n".join((task.text, *task.details, *task.files, task.acceptance or ""))]
    return texts + ([" ".join(session.edited_files[-_RECENT_FILES:])] if with_files else [])


def _wrote_notes(event: Event, scope: Scope, *, same_task: bool) -> bool:
    """An agent need not hear back the lesson that it has just written."""
    own = (NOTES_PATH, scope.plan.path if scope.plan else "")
    writes = scope.effects(event).writes[:MAX_FOLLOWED]
    return same_task and any(scope.project.relative(path) in own for path in writes)


def _relevant(scope: Scope, index: Index, texts: list[str], limit: int) -> list[Hit]:
    from swarmhooks.features.lessons.store.search import search, varied_hits

    rankings = [search(index, text, limit, scope.session.role) for text in texts if text.strip()]
    # Each text's best comes before any text's second best.
    in_turn = (ranking[place] for place in range(limit) for ranking in rankings if place < len(ranking))
    return varied_hits(in_turn, limit)


def _touched(event: Event, scope: Scope, index: Index, limit: int) -> list[Lesson]:
    from swarmhooks.features.lessons.mentions import command_keys, path_keys
    from swarmhooks.features.lessons.store.search import named_by

    effects = scope.effects(event)
    paths = [
        scope.project.relative(path)
        for path in (*effects.reads[:MAX_FOLLOWED], *effects.writes[:MAX_FOLLOWED])
    ]
    keys: set[str] = set()
    for command in effects.commands[:MAX_FOLLOWED]:
        keys |= command_keys(command.program, command.args)
        paths += (word.removeprefix("./").partition("::")[0] for word in command.argv[:8] if _is_path(word))
    for path in {*paths, *(edit.path for edit in scope.edits[:20])}:
        # Every agent is told to keep these files, so touching them says nothing about its work.
        if path and not path.startswith(".swarm/"):
            keys |= path_keys(path)
    return named_by(index, keys, limit) if keys else []


def _about_named_files(event: Event, scope: Scope, index: Index, limit: int) -> list[Lesson]:
    """A file that the request or the task names may be written without being read first."""
    from swarmhooks.features.lessons.mentions import named_paths, path_keys
    from swarmhooks.features.lessons.store.search import named_by

    text = event.text[:_MAX_NAMING_CHARS] if event.kind is Kind.PROMPT else ""
    paths = named_paths(f"{text}\n{scope.query}".replace("@", " "))[:MAX_FOLLOWED]
    keys = {key for path in paths if not path.startswith(".swarm/") for key in path_keys(path)}
    return named_by(index, keys, limit) if keys else []


def _about_error(event: Event, scope: Scope, index: Index, limit: int) -> list[Lesson]:
    if not (event.failed or (scope.ran_check and failing_checks(scope.session))):
        return []
    from swarmhooks.features.lessons.symptoms import about_error

    lessons = about_error(index, event.text, min(limit, MAX_IN_UPDATE))
    for lesson in lessons:
        uses.note(scope, uses.REPEATED, lesson.id)
    return lessons


def _is_path(word: str) -> bool:
    return (
        len(word) < 200
        and ("/" in word or "." in word)
        and " " not in word
        and not word.startswith(("-", "/"))
    )


def _offer(scope: Scope, found: list[tuple[Lesson, float]]) -> list[Candidate]:
    distinct = {lesson.id: (lesson, relevance) for lesson, relevance in found}.values()
    fresh = [pair for pair in distinct if scope.briefing or not scope.session.was_told(_KIND, pair[0].id)]
    loaded = loaded_words(scope) if fresh else ""
    fresh = [pair for pair in fresh if not is_among(pair[0].text, loaded)]
    heading = scope.say("lessons.heading") if fresh else ""
    return [
        Candidate(
            _KIND,
            f"- {' '.join(lesson.text.split())}",
            priority=_PRIORITY - place / 10,
            relevance=relevance,
            key=lesson.id,
            heading=heading,
            on_sent=partial(_given, lesson, scope),
        )
        for place, (lesson, relevance) in enumerate(fresh)
    ]


def _given(lesson: Lesson, scope: Scope) -> None:
    scope.session.state[_HEARD.of(lesson.id)] = lesson.text
    uses.note(scope, uses.GIVEN, lesson.id)


def _withdrawals(scope: Scope, index: Index) -> list[Candidate]:
    """What was heard is kept past compaction, as the summary may repeat it."""
    session = scope.session
    heard = session.state.items(_HEARD)
    withdrawals = []
    for lesson in index.by_ids(heard) if heard else ():
        if not lesson.active:
            del session.state[_HEARD.of(lesson.id)]
            session.forget_told(_KIND, lesson.id)
            text = scope.say("lessons.withdrawn", text=heard[lesson.id])
            withdrawals.append(Candidate.warning(WITHDRAWN, text, key=f"{lesson.id} {index.revision}"))
    return withdrawals if scope.enabled(WITHDRAWN) else []


def _asks(event: Event, scope: Scope) -> Iterator[Candidate]:
    if phase := _finished_phase(scope):
        yield Candidate.warning(
            WANTED, scope.say("lessons.wanted_for_phase", phase=phase, notes=scope.notes_path)
        )
    if event.tool and event.tool.command and (fixed := _fixed_command(event, scope)):
        command, failures = fixed
        text = scope.say(
            "lessons.wanted_for_command", command=command, failures=failures, notes=scope.notes_path
        )
        yield Candidate.warning(WANTED, text)


def _finished_phase(scope: Scope) -> str | None:
    """Of all the agents that see a phase end, the first is asked."""
    if (changes := scope.plan_changes) is None:
        return None
    claim = scope.project.shared.claim
    finished = [
        title for title in changes.phases_ended if claim(_PHASE_ASKED.of(f"{changes.plan.path}:{title}"))
    ]
    return finished[-1] if finished else None


def _fixed_command(event: Event, scope: Scope) -> tuple[str, int] | None:
    state = scope.session.state
    if event.failed:
        failing = scope.session.failing_command
        if failing and failing.failures >= FAILURES_BEFORE_ASKING:
            state[_STRUGGLE] = _Struggle(failing.command, failing.failures)
        return None
    struggle = state.find(_STRUGGLE)
    if not struggle or any(entry.command == struggle.command for entry in state[FAILING]):
        return None
    from swarmhooks.text.secrets import redact

    del state[_STRUGGLE]
    asks = len(state.items(_ASKED)) < MAX_COMMAND_ASKS and state.claim(_ASKED.of(struggle.command))
    return (redact(struggle.command).partition("\n")[0][:120], struggle.failures) if asks else None
