"""What each agent has been doing, in a form fit to show to another."""

from __future__ import annotations

from typing import Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.team.store import storable

MAX_AGENTS = 40
MAX_WORDS_CHARACTERS = 600

Entry = dict[str, Any]

_DOING = "doing"


def post(scope: Scope, name: str, **facts: Any) -> None:
    """Updates an agent's entry. The count of changes lets every other event skip reading the entries."""
    team = scope.project.team
    known = team.find(_DOING, name)
    if not scope.preview:
        team.post(_DOING, name, {**(known.body if known else {}), **facts})


def entries(scope: Scope) -> dict[str, Entry]:
    """Of the other agents, by session id, the latest first."""
    me, posts = storable(scope.session.id), scope.project.team.posts(_DOING)[-MAX_AGENTS:]
    return {post.key: {**post.body, "at": post.at} for post in reversed(posts) if post.key != me}


def entry_of(scope: Scope, session: Session) -> Entry:
    known = scope.project.team.find(_DOING, session.id)
    return dict(known.body) if known else {}


def changes(scope: Scope) -> int:
    return scope.project.team.latest(_DOING)


def quotable(text: str, limit: int = MAX_WORDS_CHARACTERS) -> str:
    """One agent's words for another: whole sentences on one line, with no secret or override."""
    from swarmhooks.text.screening import objection, visible
    from swarmhooks.text.secrets import redact

    if not text:
        return ""
    line = " ".join(redact(visible(text[: 4 * limit])).split())
    if len(line) > limit:
        end = max(line.rfind(stop, 0, limit) for stop in (". ", "; ", "! ", "? ", "。"))
        line = line[: end + 1 if end > limit // 3 else limit] + " […]"
    return "" if objection(line) else line


def checks_work(role: str) -> bool:
    return role in ("reviewer", "test_engineer") or role.startswith("critic")
