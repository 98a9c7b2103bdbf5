"""Records an agent's edits, open warnings, failing command and findings for the others."""

from __future__ import annotations

import zlib
from functools import partial

from swarmhooks.core.roles import role_of
from swarmhooks.core.scope import Scope
from swarmhooks.core.work import doings
from swarmhooks.core.work.doings import Entry, checks_work
from swarmhooks.core.work.stake import STAKE
from swarmhooks.events import Delegation, Event, Kind, Place
from swarmhooks.features.team.verdicts import post_delegated_verdict, post_own_verdict, result_of

MAX_FILES = 12
MAX_WARNINGS = 5
_ENDS = (Kind.SUBAGENT_STOP, Kind.RUN_END, Kind.SESSION_END, Kind.MODEL_REPLY)


def post_work(event: Event, scope: Scope) -> None:
    session, tool = scope.session, event.tool
    if event.kind in _ENDS and event.text and not post_own_verdict(event, scope):
        is_last_word = event.parts.get("model_response", {}).get("finishReason", "stop") == "stop"
        if is_last_word or result_of(event.text):
            doings.post(scope, session.id, role=session.role, said=doings.quotable(event.text))
    if tool and tool.delegation and not event.failed:
        _post_result(scope, tool.delegation, event.text)
    if tool and tool.command:
        failing = session.failing_command
        if failing or doings.entry_of(scope, session).get("failing"):
            told = (
                [doings.quotable(text, 200) for text in (failing.command, failing.output[-200:])]
                if failing
                else []
            )
            doings.post(scope, session.id, role=session.role, failing=told, about=session.state[STAKE].task)
    if edited := [edit.path for edit in scope.edits if not edit.path.startswith(".swarm/")]:
        # The hooks that warn about an edit run after this one.
        scope.defer(partial(_post_edits, scope, edited))


def _post_result(scope: Scope, delegation: Delegation, result: str) -> None:
    """Not every host shows a subagent's last words, but each hands them to the agent that delegated."""
    role = role_of(delegation.agent or "coder", scope.config.roles)
    if not checks_work(role) or post_delegated_verdict(scope, role, delegation.prompt, result):
        return
    children = (
        peer for peer in scope.session.peers() if peer.parent_id == scope.session.id and peer.role == role
    )
    child = next(children, None)
    if child is None or not doings.entry_of(scope, child).get("said"):
        doings.post(
            scope,
            child.id if child else f"{scope.session.id} {role}",
            role=role,
            said=doings.quotable(result),
        )


def _post_edits(scope: Scope, edited: list[str]) -> None:
    session, task = scope.session, scope.task
    entry = doings.entry_of(scope, session)
    warnings = _still_open(entry.get("warnings", []), scope)
    for raised in scope.outcome.candidates:
        if raised.rule and raised.place and raised.place.path in edited:
            warnings.append(_tied_to_its_line(scope, raised.rule, raised.place))
    files = [path for path in session.edited_files if not path.startswith(".swarm/")]
    doings.post(
        scope,
        session.id,
        role=session.role,
        task=entry.get("task", "") if scope.ticked else (task.id or "") if task else "",
        about=session.state[STAKE].task,
        files=sorted(files[-MAX_FILES:]),
        count=len(files),
        warnings=list({(one["rule"], one["path"], one["code"]): one for one in warnings}.values())[
            -MAX_WARNINGS:
        ],
    )


def _tied_to_its_line(scope: Scope, rule: str, place: Place) -> Entry:
    path = place.path
    after = next((edit.after or "" for edit in scope.edits if edit.path == path), "").split("\n")
    line = place.line if place.line <= len(after) else 0
    return {"rule": rule, "path": path, "line": line, "code": _digest(after[line - 1]) if line else 0}


def _still_open(warnings: list[Entry], scope: Scope) -> list[Entry]:
    """A warning closes when its line is gone, or with the next edit if it names none."""
    edits = {edit.path: (edit.after or "").split("\n") for edit in scope.edits}
    kept = []
    for warning in warnings:
        if warning["path"] not in edits:
            kept.append(warning)
        elif warning["line"] and warning["code"] in (codes := list(map(_digest, edits[warning["path"]]))):
            moved = codes[warning["line"] - 1 : warning["line"]] != [warning["code"]]
            kept.append(warning | {"line": codes.index(warning["code"]) + 1} if moved else warning)
    return kept


def _digest(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="replace"))
