"""Reads bash and PowerShell into a flat list of the simple commands they could run. Nothing is executed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType

from swarmhooks.calls.paths import is_on_windows, with_drive
from swarmhooks.calls.shell.script import UNKNOWN, Script, program_name
from swarmhooks.calls.shell.syntax import Dialect

# The analysis uses these control codes as marks of its own, and no file name holds a lone surrogate.
_RESERVED = re.compile("[\x00-\x07\ud800-\udfff]")
_VERB_NOUN = re.compile(r"(?:^|[({|;=])\s{0,9}[A-Z][a-z]{1,15}-[A-Z][a-z]")


def analyse(
    command: str, *, shell: Dialect = "bash", cwd: str = "", env: Mapping[str, str] = MappingProxyType({})
) -> Script:
    """`env` is the host's: it gives the home and temporary folders, and which credentials are set."""
    from swarmhooks.calls.shell.expansion import Shell
    from swarmhooks.calls.shell.walk import Walk

    source, folder = _RESERVED.sub(UNKNOWN, command), with_drive(cwd, cwd).replace("\\", "/") or "."
    walk = Walk()
    script = walk.script(source, Shell(folder, shell, env))
    if shell == "powershell" or not (walk.met_powershell or _may_be_powershell(source, script, folder, env)):
        return script
    # A tool's name does not always tell its shell, so what reads like PowerShell is read both ways.
    other = Walk().script(source, Shell(folder, "powershell", env))
    if other.unparsed or other.refusal:
        return script
    return other._replace(
        commands=other.commands + tuple(own for own in script.commands if own not in other.commands[:100]),
        leak=other.leak or script.leak,
        shown=other.shown or script.shown,
    )


def _may_be_powershell(source: str, as_bash: Script, cwd: str, env: Mapping[str, str]) -> bool:
    """Some hosts call their tool "bash" whichever shell the user has. These signs show a difference."""
    from swarmhooks.calls.shell.cmdlets import is_alias

    if not (is_on_windows(cwd) or program_name(env.get("SHELL", "")) == "pwsh"):
        return any(map(_VERB_NOUN.search, as_bash.unparsed))
    return bool(as_bash.unparsed) or "\\" in source or any(is_alias(one.program) for one in as_bash.commands)
