"""What each agent has been doing, in a form fit to show to another."""

from __future__ import annotations

import time
from typing import Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import PROJECT, Key

MAX_AGENTS = 40
MAX_WORDS_CHARACTERS = 600

Entry = dict[str, Any]

_DOING = Key("doing:", Entry, PROJECT, __name__)
_CHANGES = Key("doings", int, PROJECT, __name__)


def post(scope: Scope, name: str, **facts: Any) -> None:
    """Updates an agent's entry. The count of changes lets every other event skip reading the entries."""
    shared = scope.project.shared
    entry = shared[_DOING.of(name)]
    if all(entry.get(key) == value for key, value in facts.items()):
        return
    with scope.project.database.transaction():
        shared.update(_DOING.of(name), lambda latest: {**latest, **facts, "at": time.time()})
        shared.update(_CHANGES, lambda count: count + 1)
        if not entry:
            for oldest in list(entries(scope))[MAX_AGENTS:]:
                del shared[_DOING.of(oldest)]


def entries(scope: Scope) -> dict[str, Entry]:
    """By session id, the latest first."""
    return dict(sorted(scope.project.shared.items(_DOING).items(), key=lambda item: -item[1]["at"]))


def entry_of(scope: Scope, session: Session) -> Entry:
    return scope.project.shared[_DOING.of(session.id)]


def changes(scope: Scope) -> int:
    return scope.project.shared[_CHANGES]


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
