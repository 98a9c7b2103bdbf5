"""Reads bash and PowerShell into a flat list of the simple commands they could run. Nothing is executed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType

from swarmhooks.analysis.shell.script import UNKNOWN, Command, Script
from swarmhooks.analysis.shell.syntax import Dialect
from swarmhooks.events import ToolCall

__all__ = ["Command", "Script", "analyse", "analyse_call"]

# The analysis uses these control codes as marks of its own, and no file name holds a lone surrogate.
_RESERVED = re.compile("[\x00-\x06\ud800-\udfff]")
_latest: tuple[ToolCall, Mapping[str, str], Script] | None = None


def analyse(
    command: str, *, shell: Dialect = "bash", cwd: str = "", env: Mapping[str, str] = MappingProxyType({})
) -> Script:
    """`env` is the host's: it gives the home and temporary folders, and which credentials are set."""
    from swarmhooks.analysis.shell.expansion import Shell
    from swarmhooks.analysis.shell.walk import Walk

    source, folder = _RESERVED.sub(UNKNOWN, command), cwd.replace("\\", "/") or "."
    walk = Walk()
    script = walk.script(source, Shell(folder, shell, env))
    if shell == "powershell" or not walk.met_powershell:
        return script
    # A tool's name does not always tell its shell, so what reads like PowerShell is read both ways.
    other = Walk().script(source, Shell(folder, "powershell", env))
    if other.unparsed or other.refusal:
        return script
    return other._replace(
        commands=other.commands + tuple(own for own in script.commands if own not in other.commands[:100]),
        leak=other.leak or script.leak,
    )


def analyse_call(call: ToolCall, env: Mapping[str, str]) -> Script:
    """The hooks of one event share one result. A later event needs its own, as files come and go."""
    global _latest
    if call.command is None:
        return Script()
    latest = _latest
    if latest is None or latest[0] is not call or latest[1] is not env:
        latest = _latest = call, env, analyse(call.command, shell=call.shell, cwd=call.cwd, env=env)
    return latest[2]
