"""Learns from prompts and tool results. Most hold nothing, and for those nothing more is imported."""

from __future__ import annotations

import re
from typing import Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.features.lessons.learned import book

MAX_QUIET_FAILURE_CHARS = 1500
"""A pipe hides the exit status, but a call that never got going says little."""
OPEN = Key("learned:open", list[Any], SESSION, __name__)
"""The miscalled commands that wait for their cure. `fixing` writes it."""

_COMPLAINS = r"(?i)\b(?:not?|unknown|unrecogni|unexpected|invalid|illegal|missing|denied|can(?:no|')t|none)"
_STARTS_AN_AGENT = (
    r"(?<![\w.-])(?:claude|codex|gemini|opencode|copilot|swarmhooks(?:-hook|\s+hook))(?![\w./-])"
)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.PROMPT:
        from swarmhooks.features.lessons.learned.listening import listen

        return listen(event, scope)
    if event.tool is None:
        return None
    command = event.tool.command
    if event.kind is Kind.BEFORE_TOOL:
        if event.tool.delegation or (command and re.search(_STARTS_AN_AGENT, command)):
            from swarmhooks.features.lessons.learned.relayed import note_relayed

            note_relayed(scope, event.tool.delegation.prompt if event.tool.delegation else command or "")
        return None
    may_teach = command and (
        event.failed
        or (len(event.text) <= MAX_QUIET_FAILURE_CHARS and re.search(_COMPLAINS, event.text))
        or book.revision(scope.project)
    )
    if may_teach or ((command or scope.edits) and scope.session.state[OPEN]):
        from swarmhooks.features.lessons.learned.fixing import observe

        return observe(event, scope)
    return None
