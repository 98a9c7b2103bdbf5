"""Which lesson bullets an agent wrote. Only those are stored, as storing changes a tracked file.

Each look that finds new bullets has a number. A bullet can be a call's work if it was first seen after the
call began.
"""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, SESSION, Key
from swarmhooks.events import Event, Kind, ToolCall
from swarmhooks.features.lessons.store import bullets

if TYPE_CHECKING:
    from swarmhooks.features.lessons.store.sources import Sighting

TURN_ENDS = (Kind.SUBAGENT_STOP, Kind.RUN_END)
_STARTS = (Kind.SESSION_START, Kind.SUBAGENT_START)
_SPELLED_WORDS = 8
_SENTENCE_ENDS = tuple(".!?。！？।")

_LOOK = Key("bullets:look:", int, PROJECT, __name__)
_SEEN = Key("bullets:seen:", dict[str, int], PROJECT, __name__, masked=True)
"""Digests only, and written under the lock, where redaction would hold up every other agent."""
_LAST = Key("bullets:last_look", int, SESSION, __name__)
_CALL = Key("bullets:call:", int, SESSION, __name__)


def may_write(tool: ToolCall, scope: Scope) -> bool:
    """A tool that names no file, such as a shell or an MCP tool, may write any."""
    if tool.command is not None or tool.mentions or not (tool.reads or tool.writes):
        return True
    written = [scope.project.relative(write.path) or "" for write in tool.writes]
    holders = bullets.documents(scope.project, scope.plan) if written else []
    real = {scope.project.relative(os.path.realpath(scope.project.find(path))) for path in holders}
    return any(path in holders or path in real or path.startswith(bullets.EVIDENCE) for path in written)


def latest_look(scope: Scope) -> int:
    return scope.project.shared[_LOOK.of(scope.project.worktree)]


def note_seen(scope: Scope, found: Sequence[Sighting]) -> None:
    project = scope.project
    key = _SEEN.of(project.worktree)
    with project.database.transaction():
        seen, look = project.shared[key], latest_look(scope) + 1
        now = {one.mark: seen.get(one.mark, look) for one in found}
        if now != seen:
            project.shared[key] = now
            project.shared[_LOOK.of(project.worktree)] = look


def begun_at(event: Event, scope: Scope, previous_look: int) -> int | None:
    """The last look before the work that this event ends, if anything has appeared since."""
    state, look = scope.session.state, latest_look(scope)
    if event.kind is Kind.BEFORE_TOOL and event.tool:
        state[_call_key(event.tool)] = look
        return None
    since = state.find(_LAST)
    if event.kind in _STARTS and not event.channel.carries_context:
        # The Python API starts a session at its first event, which may be the end of a call.
        state.claim(_LAST, previous_look)
    elif since != look:
        state[_LAST] = look
    if event.kind is Kind.PROMPT:
        state.clear(_CALL)
    if event.kind is Kind.AFTER_TOOL and event.tool and may_write(event.tool, scope):
        before_call = state.find(_call_key(event.tool))
        since = since if before_call is None else before_call
        del state[_call_key(event.tool)]
    elif event.kind not in TURN_ENDS:
        return None
    since = previous_look if since is None else since
    return since if since < look else None


def written_since(look: int, event: Event, scope: Scope, found: Sequence[Sighting]) -> list[Sighting]:
    """The bullets that appeared after `look`, and did not come from git."""
    from swarmhooks.features.lessons.store.committed import committed_marks

    seen = scope.project.shared[_SEEN.of(scope.project.worktree)]
    new = [one for one in found if seen.get(one.mark, 0) > look]
    if not new:
        return []
    effects = scope.effects(event)
    if effects.brings_work:
        spelled = " ".join(_words(effects.call.command or ""))
        return [one for one in new if " ".join(_words(one.text)[:_SPELLED_WORDS]) in spelled]
    commits = _commits(event, scope)
    paths = set(map(_path_of, new))
    old = {mark for path in paths for mark in committed_marks(scope.project, path, f"HEAD~{commits}")}
    return [one for one in new if one.mark not in old]


def waits_for_turn_end(bullet: Sighting, event: Event, scope: Scope) -> bool:
    """A commit is often followed by a pull, which needs a clean tree. And while a command runs that does
    not name the file, an editor may save half of a person's sentence."""
    if not (event.tool and event.tool.command):
        return False
    is_named = os.path.basename(_path_of(bullet)) in event.tool.command
    return bool(_commits(event, scope)) or not (is_named or bullet.text.endswith(_SENTENCE_ENDS))


def _commits(event: Event, scope: Scope) -> int:
    from swarmhooks.calls.shell.git import read_git

    return sum(git.subcommand == "commit" for git in map(read_git, scope.effects(event).commands) if git)


def _path_of(bullet: Sighting) -> str:
    return re.sub(r":\d+$", "", bullet.source)


def _words(text: str) -> list[str]:
    """Without the quoting and the escaped line ends that a shell needs."""
    return re.findall(r"[^\W_]+", re.sub(r"\\[nrt]|['\"`\\]", "", text))


def _call_key(tool: ToolCall) -> Key[int]:
    return _CALL.of(tool.id or zlib.crc32(ascii((tool.name, tool.arguments)).encode()))
