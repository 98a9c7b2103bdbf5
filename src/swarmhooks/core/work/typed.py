"""Tells what a person typed from what a host, a hook or another agent sent as a prompt."""

from __future__ import annotations

import re

from swarmhooks.calls.work_tools import WorkTools
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event, Kind
from swarmhooks.hosts.registry import HOSTS, all_capabilities, load_adapter

_MAX_START_CHARS = 60_000
_MAX_END_CHARS = 20_000
# Our own words, which come back when we send an agent back to work, and LangChain's summary.
_NOT_TYPED = r"(?s)\A\s*Here is a summary of the conversation.*|\[swarmhooks \w+\].*?(?:\[/swarmhooks\]|\Z)"


def typed_words(event: Event, scope: Scope) -> str:
    """Empty for any event but a person's prompt. Of a huge one, the start and the end."""
    if event.kind is not Kind.PROMPT or scope.session.parent_id:
        return ""
    hosts = work_tools(event)
    text = next((tools.typed(event) for tools in hosts if tools.typed and event.native), event.text)
    if len(text) > _MAX_START_CHARS + _MAX_END_CHARS:
        start, end = text[:_MAX_START_CHARS], text[-_MAX_END_CHARS:]
        text = (start.rpartition("\n")[0] or start) + "\n" + (end.partition("\n")[2] or end)
    for added in (*(tools.not_typed for tools in hosts), _NOT_TYPED):
        text = re.sub(added, "", text) if added else text
    return text.strip().removeprefix("\ufeff")


def was_interrupted(host: str, transcript: str) -> bool:
    """Whether the person's last act there was to press Esc."""
    ask = load_adapter(host).CAPABILITIES.work.was_interrupted if host in HOSTS else None
    return bool(ask and ask(transcript))


def work_tools(event: Event) -> list[WorkTools]:
    """The host's own. A caller of the Python API may be passing on any host's."""
    if event.source in HOSTS:
        return [load_adapter(event.source).CAPABILITIES.work]
    return [host.work for host in all_capabilities()]
