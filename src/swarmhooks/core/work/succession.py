"""Whose work a new session may go on with, and taking it over."""

from __future__ import annotations

import os
import time

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import MAX_SESSIONS, PREDECESSOR, Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.record import PLAN, REQUEST, TODOS, Record, load_record
from swarmhooks.core.work.typed import was_interrupted, work_tools
from swarmhooks.events import Event, Kind

MAX_AGE_SECONDS = 30 * 24 * 3600
_MAX_ASKED_FILES = 100

_MID_TURN = Key("work:mid_turn", bool, SESSION, __name__)
AFTER_CLEAR = Key("work:after_clear", str, SESSION, __name__)
"""Set in a session that a clear began, to the one that was cleared if we know it."""
TAKEN_OVER = Key("work:taken_over", bool, SESSION, __name__)
_CUT_OFF = Key("work:cut_off", bool, SESSION, __name__)
_WORKTREE = Key("work:worktree", str, SESSION, __name__)
_TRANSCRIPT = Key("work:transcript", str, SESSION, __name__)
_SUCCESSOR = Key("work:successor", str, SESSION, __name__)


def follow(event: Event, scope: Scope) -> None:
    state = scope.session.state
    if event.kind is Kind.PROMPT or (event.kind is Kind.AFTER_TOOL and not state[_MID_TURN]):
        state[_MID_TURN] = True
        state[_WORKTREE] = os.fspath(scope.project.worktree)
        state[_TRANSCRIPT] = str(event.native.get("transcript_path") or "")
        del state[_SUCCESSOR]
    elif event.kind is Kind.RUN_END and state[_MID_TURN]:
        state[_MID_TURN], state[_CUT_OFF] = False, event.failed
    elif event.kind is Kind.SESSION_START and _follows_a_clear(event):
        state[AFTER_CLEAR] = next((one.id for one in _at_rest(scope) if one.source == event.source), "")


def cleared_session(scope: Scope) -> Session | None:
    return scope.session.find(scope.session.state.find(AFTER_CLEAR))


def predecessor(scope: Scope) -> tuple[Session, Record] | None:
    """The session just cleared, else the latest that did some work, else the latest that was asked to."""
    resting = _at_rest(scope)
    cleared = scope.session.state.find(AFTER_CLEAR)
    asked = None
    for session in sorted(resting, key=lambda one: one.id != cleared):
        record = load_record(session)
        if record.shows_work or (record.request and (session.id == cleared or _was_cut_off(session))):
            return session, record
        asked = asked or ((session, record) if record.request else None)
    return asked


def is_unfinished(session: Session, record: Record, scope: Scope) -> bool:
    from swarmhooks.system.git import ask_git

    if record.open_todos or record.failing or _was_cut_off(session):
        return True
    if record.todos or not record.edited:
        return bool(record.plan and not record.todos)
    paths = (f":(literal){path}" for path in record.edited[-_MAX_ASKED_FILES:])
    return ask_git(os.fspath(scope.project.worktree), "status", "--porcelain", "--", *paths) != ""


def may_take_over(prompt: str, session: Session) -> bool:
    """Only a session that has no work of its own, where "continue" can mean nothing else."""
    from swarmhooks.text.intent import asks_to_go_on, is_slight

    if session.parent_id or session.edited_files or not is_slight(session.state[REQUEST]):
        return False
    todos, plan = session.state[TODOS], session.state[PLAN]
    return not (todos or plan) and asks_to_go_on(prompt, prompt)


def take_over(prompt: str, scope: Scope) -> tuple[Session, Record] | None:
    """The work that the prompt asks to go on with. After this no other session can have it."""
    from swarmhooks.text.intent import asks_to_go_on

    state = scope.session.state
    found = predecessor(scope)
    if found is None or not asks_to_go_on(prompt, found[1].subject):
        return None
    # With a plan, "continue" after finished work asks for the next task.
    if found[0].id != state.find(AFTER_CLEAR) and scope.task and not is_unfinished(*found, scope):
        return None
    if not found[0].state.claim(_SUCCESSOR, scope.session.id):  # Another session was quicker.
        return take_over(prompt, scope)
    state[TAKEN_OVER] = True
    replace(found[0], scope)
    return found


def replace(earlier: Session, scope: Scope) -> None:
    scope.session.state[PREDECESSOR] = earlier.id
    earlier.state[_SUCCESSOR] = scope.session.id


def _follows_a_clear(event: Event) -> bool:
    source = event.native.get("source")
    return bool(source) and any(source == tools.start_after_clear for tools in work_tools(event))


def _was_cut_off(session: Session) -> bool:
    return session.state[_MID_TURN] or session.state[_CUT_OFF]


def _is_at_work(session: Session) -> bool:
    state = session.state
    return session.live and state[_MID_TURN] and not was_interrupted(session.source, state[_TRANSCRIPT])


def _at_rest(scope: Scope) -> list[Session]:
    """Several hosts report no end of a session, so one that waits for its user counts as at rest."""
    me, here, oldest = scope.session, os.fspath(scope.project.worktree), time.time() - MAX_AGE_SECONDS
    return [
        one
        for one in me.peers(MAX_SESSIONS)
        if not one.parent_id
        and one.role == me.role
        and one.seen > oldest
        and one.state[_WORKTREE] == here
        and not one.state[_SUCCESSOR]
        and not _is_at_work(one)
    ]
