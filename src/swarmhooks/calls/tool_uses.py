"""Tool calls whose meaning the caller has declared."""

from collections.abc import Mapping
from dataclasses import replace

from swarmhooks.calls.tools import normalise
from swarmhooks.events import ToolCall, ToolUse


def describe(
    name: str, arguments: object, cwd: str, call_id: str | None, uses: Mapping[str, ToolUse]
) -> ToolCall:
    call = normalise(name, arguments, cwd, call_id)
    if (use := uses.get(name)) is None:
        return call

    def as_our(tool: str, **keys: str | None) -> ToolCall:
        return normalise(
            tool, {ours: call.arguments.get(theirs) for ours, theirs in keys.items() if theirs}, cwd
        )

    shell = as_our("bash", command=use.command)
    return replace(
        ToolCall(name, call.arguments, call_id, cwd, command=shell.command),
        reads=as_our("read", path=use.reads).reads,
        writes=as_our("write", path=use.writes, content=use.content).writes,
    )
