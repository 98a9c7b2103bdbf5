"""The files and commands that a tool call touches, whether it names them itself or through the shell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.events import Event

if TYPE_CHECKING:
    from swarmhooks.analysis.shell import Command

MAX_TOUCHES = 20


class Touches(NamedTuple):
    """Paths are absolute."""

    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    commands: Sequence[Command] = ()


def touches(event: Event) -> Touches:
    if (tool := event.tool) is None:
        return Touches()
    reads = [*tool.reads, *tool.mentions]
    writes = [path for write in tool.writes for path in (write.path, write.moved_from) if path]
    commands: Sequence[Command] = ()
    if tool.command:
        from swarmhooks.analysis.shell import analyse_call

        script = analyse_call(tool, event.env)
        reads += script.reads
        writes += script.writes
        commands = script.commands
    return Touches(reads[:MAX_TOUCHES], writes[:MAX_TOUCHES], commands[:MAX_TOUCHES])
