"""Notices the plan that the user approves in a host's plan mode."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from swarmhooks.calls.tool_names import fold
from swarmhooks.calls.work_tools import Approval
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.typed import work_tools
from swarmhooks.events import Event, ToolCall

_MAX_PLAN_CHARS = 100_000
_DRAFT = Key("work:draft", Approval, SESSION, __name__)


def note_draft(event: Event, tool: ToolCall, scope: Scope) -> None:
    """Most hosts' approval does not say what was approved: it is the plan file written last."""
    for write in tool.writes:
        path = write.path.replace("\\", "/")
        if path.endswith(".md") and any(
            tools.plan_files and re.search(tools.plan_files, path) for tools in work_tools(event)
        ):
            scope.session.state[_DRAFT] = Approval((write.content or "")[:_MAX_PLAN_CHARS], write.path)


def approved_by(event: Event, tool: ToolCall, scope: Scope) -> Approval | None:
    starts = (
        start
        for tools in work_tools(event)
        for name, start in tools.approvals.items()
        if fold(name) == fold(tool.name)
    )
    if not any(re.match(start, event.text) for start in starts):
        return None
    draft = scope.session.state.find(_DRAFT) or Approval("")
    result = event.native.get("tool_response", event.parts.get("tool_output"))
    for fields in (result, tool.arguments):
        if isinstance(fields, Mapping) and isinstance(text := fields.get("plan"), str) and text:
            return Approval(text[:_MAX_PLAN_CHARS], str(fields.get("filePath") or draft.path))
    text = plan_text(draft.path) or draft.text or str(tool.arguments.get("summary") or "")
    return Approval(text, draft.path) if text else None


def approved_silently(event: Event) -> Approval | None:
    found = (tools.silent_approval(event) for tools in work_tools(event) if tools.silent_approval)
    approval = next(filter(None, found), None)
    return approval and Approval(approval.text[:_MAX_PLAN_CHARS] or plan_text(approval.path), approval.path)


def plan_text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_PLAN_CHARS)
    except OSError:
        return ""
