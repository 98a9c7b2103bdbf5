"""Puts what a server sent into the copy. It is other people's text, in whatever shape they chose."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from swarmhooks.core.team.names import BY_AGENT, Names, clone_of
from swarmhooks.core.team.store import Agent, Claim, body_text, storable
from swarmhooks.text.display import one_line
from swarmhooks.text.screening import objection, visible
from swarmhooks.text.scrubbing import scrub

_MAX_NAME_CHARS = 300
_MAX_TEXT_CHARS = 20_000
_NONE = type(None)
_RECORD = {
    **dict.fromkeys(("request?", "plan?", "plan_path?", "said?"), str),
    "edited": [str],
    "remarks?": [{"text": str}],
    "todos?": [{"text": str, "status": str}],
    "failing?": [{"command": str, "output?": str}],
    "delegated?": [{"agent": str, "task": str, "result?": str}],
}
_SHAPES: dict[str, Any] = {
    "files": {"files": [str]},
    "checks": {"state": (str, _NONE), "failing": [str]},
    "doing": {
        **dict.fromkeys(("role", "task?", "about?", "said?"), str),
        "files?": [str],
        "failing?": [str],
        "count?": int,
        "warnings?": [{"rule": str, "path": str, "line": int, "code": int}],
    },
    "work": {
        **dict.fromkeys(("holder", "worktree", "branch", "machine"), str),
        "checks": [[(str, bool)]],
        "record": _RECORD,
    },
    "verdict": dict.fromkeys(("key", "task", "role", "result", "by", "holder", "said"), str),
    "tick": {"text": str, "file": str, "machine": str},
    "reopened": {"why": str},
    "lesson": {"origin": str, "record": {}},
    "retraction": {"origin": str, "record": {}},
    "lines": {"commit": str, "base": str, "exists": bool, "changes": [[(int, str)]]},
}
"""What readers take for granted, by kind of post. A key that ends in "?" may be absent."""
_SCREENED_BY_READERS = {"lesson": ["record"], "retraction": ["record"], "learned": ["text"], "tick": ["text"]}
"""Those quarantine a lesson with its reason. A tick's text is only compared."""


def store_claim(copy: sqlite3.Connection, names: Names, fields: Sequence[Any]) -> None:
    copy.execute("REPLACE INTO claims VALUES (?,?,?,?,?,?,?,?,?)", claim_from(names, fields))


def claim_from(names: Names, fields: Sequence[Any]) -> Claim:
    claim = Claim._make(fields)
    place = names.machine_here(claim.holder.rpartition("@")[2])
    if clone_of(place):
        # The same path on another machine is another checkout.
        worktree = f"{name_from(place)}:{name_from(claim.worktree)}"
        claim = claim._replace(worktree=worktree, branch=name_from(claim.branch))
    return claim._replace(holder=names.here(claim.holder), previous=names.here(claim.previous))


def store_post(copy: sqlite3.Connection, names: Names, fields: Sequence[Any]) -> None:
    """One that makes no sense is passed over."""
    kind, key, text, at, lasting = fields
    waiting = ("post", f"{kind} {key}") if kind else ("report", key)
    if copy.execute("SELECT 1 FROM outbox WHERE verb=? AND subject=?", waiting).fetchone():
        return
    with suppress(ValueError, TypeError, RecursionError):
        body = json.loads(text)
        if not kind:
            agent = _agent_from(names, key, body)._replace(seen=at)
            copy.execute("REPLACE INTO agents VALUES (?,?,?,?,?,?,?,?,?,?)", agent)
            return
        if not _fits(body, _SHAPES.get(kind, {})):
            return
        key = names.here(key) if kind in BY_AGENT else key
        if "machine" in body:
            body["machine"] = names.machine_here(body["machine"])
        known = copy.execute("SELECT body FROM posts WHERE kind=? AND key=?", (kind, key)).fetchone()
        # What this clone wrote stays its own. Whatever else is stored here has arrived, whoever signed it.
        if known != (body_text(body),):
            spared = {key: body[key] for key in _SCREENED_BY_READERS.get(kind, ()) if key in body}
            text = body_text(_screened(body | dict.fromkeys(spared), keeps_lines=False) | spared)
            if known != (text,):
                copy.execute("REPLACE INTO posts VALUES (NULL,?,?,?,?,?,1)", (kind, key, text, at, lasting))


def name_from(text: str) -> str:
    return storable(_text_from(one_line(visible(text))[:_MAX_NAME_CHARS]))


def _agent_from(names: Names, there: str, body: Any) -> Agent:
    role, worktree, branch, host, model, parent, ended = body
    place = names.machine_here(there.rpartition("@")[2])
    words = role, worktree, place, branch, host, model, parent
    if not _fits(list(words), [str]):
        raise TypeError
    role, worktree, place, branch, host, model, parent = map(name_from, words) if clone_of(place) else words
    parent = names.here(words[-1])
    return Agent(names.here(there), role, worktree, place, branch, host, model, parent, bool(ended))


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    return isinstance(value, dict) and all(
        _fits(value[name], inner) if (name := key.rstrip("?")) in value else name != key
        for key, inner in shape.items()
    )


def _screened(value: Any, *, keeps_lines: bool) -> Any:
    """Only a work record's prose has lines. In a name or a path, a second one would pass for ours."""
    if isinstance(value, str):
        text = visible(value[:_MAX_TEXT_CHARS])
        return _text_from(text if keeps_lines or text.isprintable() else one_line(text))
    if isinstance(value, list):
        return [_screened(item, keeps_lines=keeps_lines) for item in value]
    if isinstance(value, dict):
        prose = ("request", "plan", "text", "output", "result")
        return {name: _screened(item, keeps_lines=name in prose) for name, item in value.items()}
    return value


@lru_cache(maxsize=4096)
def _text_from(text: str) -> str:
    text = scrub(text)
    return "" if objection(text) else text
