"""Learns from a command that failed for the way it was called, and the one that then did its job."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from swarmhooks.calls.check_results import results
from swarmhooks.calls.shell.script import program_name
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.keeping import shows_private_file
from swarmhooks.events import Event, Outcome
from swarmhooks.features.lessons import uses
from swarmhooks.features.lessons.learned import book, purpose, telling
from swarmhooks.features.lessons.learned.attempts import Attempt, attempts, miscalled, spelled
from swarmhooks.features.lessons.learned.book import Call, Learned
from swarmhooks.features.lessons.learned.faults import NAMED_IN_CALL, Fault
from swarmhooks.features.lessons.learned.learning import MAX_QUIET_FAILURE_CHARS, OPEN
from swarmhooks.system.file_kinds import is_code

MAX_OPEN = 4
MAX_CALLS_BETWEEN = 10
MAX_COMMAND_CHARS = 125
_UNFINISHED = r"(?i)running (?:with session ID|in (?:the )?background)|timed out"
_TROUBLE = r"(?i)\b(?:error|err_\w+|fatal|failed|traceback|usage|not found|cannot|denied)\b"

_ANNOUNCED = Key("learned:again:", bool, SESSION, __name__)


def observe(event: Event, scope: Scope) -> Outcome | None:
    state = scope.session.state
    stored = state[OPEN]
    waiting = [one for one in map(_Miss.revived, stored) if not _edited_away(one, scope)]
    outcome = None
    if event.tool and event.tool.command:
        tried = attempts(event, scope)
        waiting = [one for one in waiting if one.grow_older()]
        if any(purpose.changes_tools(one.call) for one in tried) or scope.effects(event).brings_work:
            waiting = [one for one in waiting if purpose.changes_tools(one.attempt.call)]
        suspect = event.failed or len(event.text) <= MAX_QUIET_FAILURE_CHARS
        if suspect and not shows_private_file(event, scope) and (found := miscalled(tried, event.text)):
            miss = _Miss(*found)
            outcome = _went_wrong(miss, scope)
            waiting = [*(one for one in waiting if one.attempt != miss.attempt), miss][-MAX_OPEN:]
        elif tried and _worked(event, scope):
            outcome = _went_well(tried, waiting, scope)
    if stored or waiting:
        state[OPEN] = [one.stored() for one in waiting]
    return outcome


class _Miss:
    def __init__(self, attempt: Attempt, fault: Fault, age: int = 0) -> None:
        self.attempt, self.fault, self.age = attempt, fault, age

    @classmethod
    def revived(cls, stored: Any) -> _Miss:
        (call, check, scope), fault, age = stored
        return cls(Attempt(Call.revived(call), check, tuple(scope)), Fault(*fault), age)

    def stored(self) -> list[Any]:
        return [self.attempt, self.fault, self.age]

    def grow_older(self) -> bool:
        """Whether a later command may still be its cure."""
        self.age += 1
        return self.age <= MAX_CALLS_BETWEEN

    @property
    def mistake(self) -> str:
        kind, culprit = self.fault
        program = "" if kind == "program" else program_name(self.attempt.call.words[0])
        return f"{kind} {program} {culprit.partition('=')[0]}"


def _edited_away(miss: _Miss, scope: Scope) -> bool:
    """Whether an edit may be what makes the next command work."""
    if miss.fault.kind not in (*NAMED_IN_CALL, "folder"):
        return bool(scope.edits)
    words = miss.attempt.call.words
    # No change to a file that it was merely given makes a program start or take a flag.
    involved = words if miss.fault.kind == "folder" else (*words[:3], miss.fault.culprit)
    named = {PurePosixPath(word).stem for word in involved if not word.startswith("-")}
    paths = (edit.path for edit in scope.edits if not edit.path.endswith(".md"))
    return any(not is_code(path) or PurePosixPath(path).stem in named for path in paths)


def _worked(event: Event, scope: Scope) -> bool:
    call = event.tool
    if event.failed or call is None or call.arguments.get("run_in_background"):
        return False
    if re.search(_UNFINISHED, event.text[:400]) or re.search(r"(?<![&>])&(?![&>])", call.command or ""):
        return False
    if started := scope.effects(event).started_checks():
        return set(results(started, event.text, event.failed)) == {"passed"}
    return not re.search(_TROUBLE, event.text[-MAX_QUIET_FAILURE_CHARS:])


def _went_wrong(miss: _Miss, scope: Scope) -> Outcome:
    notices, known = [], []
    for lesson in _fixes(scope):
        if _is_own_command(lesson, miss):
            notices.append(_withdraw(lesson, book.BROKE, scope))
        elif lesson.mistake == miss.mistake:
            uses.note(scope, uses.REPEATED, lesson.id)
            if scope.session.state.claim(_ANNOUNCED.of(lesson.id)):
                scope.session.forget_told(telling.KIND, lesson.id)
            known.append(lesson)
    return Outcome(
        notices=notices, candidates=telling.offer(known, scope) if scope.enabled("lessons") else ()
    )


def _is_own_command(lesson: Learned, miss: _Miss) -> bool:
    works, call, (kind, culprit) = lesson.works, miss.attempt.call, miss.fault
    if kind == "import" or (kind == "variable" and miss.attempt.check):
        # Code that is being written fails in these ways too, however it is called.
        return call == works and lesson.mistake.endswith(f" {culprit}")
    if kind not in NAMED_IN_CALL:
        return call == works
    same_place = (call.folder, call.setup) == (works.folder, works.setup)
    return same_place and call.words[: len(works.words)] == works.words and culprit in works.words


def _went_well(tried: Sequence[Attempt], waiting: list[_Miss], scope: Scope) -> Outcome:
    calls = [one.call for one in tried]
    notices = [_withdraw(lesson, book.MENDED, scope) for lesson in _fixes(scope) if _is_mended(lesson, calls)]
    for worked in tried:
        cured = [one for one in waiting if _cures(worked, one)]
        waiting[:] = [one for one in waiting if one not in cured and one.attempt.call != worked.call]
        # The first try is the one that the next agent would make too.
        if cured and (lesson := _lesson(cured[0], worked, scope)):
            notices.append(telling.learn(lesson, scope))
    return Outcome(notices=notices)


def _is_mended(lesson: Learned, calls: Sequence[Call]) -> bool:
    """A variable or a module may be there in one shell and not in the next, so those prove nothing."""
    if lesson.mistake.startswith(("variable", "import")):
        return False
    whole_program = lesson.mistake == f"program  {' '.join(lesson.failed.words)}"
    heads = [call._replace(words=call.words[:1]) for call in calls] if whole_program else calls
    return lesson.failed in heads


def _cures(worked: Attempt, miss: _Miss) -> bool:
    pair = miss.attempt.call, miss.fault, worked.call
    renamed = purpose.other_program(*pair) or purpose.other_launcher(*pair)
    return bool(renamed) or purpose.same_purpose(miss.attempt, miss.fault, worked)


def _lesson(miss: _Miss, worked: Attempt, scope: Scope) -> Learned | None:
    old, new = miss.attempt.call, worked.call
    if purpose.other_program(old, miss.fault, new) and not worked.check:
        old, new = Call(old.words[:1]), Call(new.words[:1])
    elif not purpose.same_purpose(miss.attempt, miss.fault, worked):
        old, new = purpose.other_launcher(old, miss.fault, new) or (old, new)
    failed, works = spelled(old), spelled(new)
    if any(len(one) > MAX_COMMAND_CHARS or "`" in one or not one.isprintable() for one in (failed, works)):
        return None
    text = scope.say("lessons.fixed", failed=failed, works=works, fault=miss.fault).strip()
    if len(text) > book.MAX_CHARACTERS or purpose.uses_scratch(old) or purpose.uses_scratch(new):
        return None
    lesson = book.screened(text, "check" if worked.check else "command")
    for known in book.read(scope.project):
        # What the user has retracted stays out.
        if known.reason not in (book.BROKE, book.MENDED) and (
            known.id == lesson.id
            or known.mistake == miss.mistake
            or (known.works == new and not known.reason)
        ):
            return None
    return lesson._replace(mistake=miss.mistake, failed=old, works=new)


def _fixes(scope: Scope) -> list[Learned]:
    return [one for one in book.read(scope.project) if one.mistake and not one.reason]


def _withdraw(lesson: Learned, reason: str, scope: Scope) -> str:
    book.write(scope.project, lesson._replace(reason=reason))
    return f'withdrew "{lesson.text}", as {reason}. Undo: swarmhooks lessons restore {lesson.id[:8]}'
