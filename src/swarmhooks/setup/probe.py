"""Sends a test payload through an installed command, as its host would.

The payload belongs to a scratch project, so the real one's state and log stay as they are.
"""

import json
import os
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from swarmhooks.hosts.calls import PROBE_VARIABLE
from swarmhooks.hosts.launch import Commands
from swarmhooks.hosts.payload import text
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.setup.site import Site
from swarmhooks.system.files import write_atomically
from swarmhooks.system.processes import run_command
from swarmhooks.system.programs import find_bash, find_powershell, find_program
from swarmhooks.text.display import one_line

PROBE_SECONDS = 30
_SHOWN_CHARS = 300
_COMMAND = "swarmhooks-test-call"
_REASON = "The test call arrived."
_CONFIG = f'[[guard.commands]]\nprefix = "{_COMMAND}"\ndecision = "deny"\nreason = "{_REASON}"\n'


def probe(site: Site, cwd: Path) -> str | None:
    """What went wrong, if anything. The call before a tool must come back denied by the scratch rule."""
    host, handlers = load_adapter(site.wiring.host).CAPABILITIES, site.handlers()
    routes, guarded = host.events, host.before_tool
    if missing := [event for event in routes if handlers and event not in handlers]:
        return f"not for {', '.join(missing)}"
    # Each distinct command once, by the guarded event where that has it.
    events = {_argv(site, (handlers or {}).get(event)): event for event in (*routes, guarded)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems = pool.map(
            lambda argv: _send(argv, events[argv], events[argv] == guarded, cwd, site.env), events
        )
        return next(filter(None, problems), None)


def _send(argv: tuple[str, ...], event: str, guarded: bool, cwd: Path, env: Mapping[str, str]) -> str | None:
    """The other commands only have to reach us, so they skip the pipeline."""
    with TemporaryDirectory(prefix="swarmhooks-doctor-", ignore_cleanup_errors=True) as scratch:
        write_atomically(Path(scratch, ".swarm", "config.toml"), _CONFIG)
        # A session stays with the project that it started in, unless it enters a git worktree.
        Path(scratch, ".git").touch()
        env = _isolated(env, scratch) | ({} if guarded else {"SWARMHOOKS_OFF": "1"})
        payload = json.dumps(_payload(event, scratch)).encode()
        try:
            done = run_command(list(argv), cwd=cwd, env=env, timeout=PROBE_SECONDS, stdin=payload)
        except OSError as error:
            return f"its shell did not start ({error})"
    said = f" ({one_line(done.stderr)[-_SHOWN_CHARS:]})" if done.stderr.strip() else ""
    if done.timed_out:
        return f"{event} got no answer within {PROBE_SECONDS} s"
    if done.exit_code or (said and not guarded):
        return f"its command for {event} failed{said}"
    return (
        f"a test call that must be denied was let through{said}"
        if guarded and _REASON not in done.stdout
        else None
    )


def _argv(site: Site, handler: Mapping[str, Any] | None) -> tuple[str, ...]:
    """A file that lists no handlers finds the program the way the standard command does."""
    commands = Commands(site.wiring, site.reach)
    handler, wiring, env = handler or {"command": commands.portable()}, site.wiring, site.env
    if sys.platform != "win32":
        own = env.get("SHELL") if wiring.any_shell else None
        shell = find_program(own or wiring.posix_shell, env) or "/bin/sh"
        return shell, "-c", text(handler, "command", "bash")
    shells = {
        "bash": (find_bash(env), "-c"),
        "powershell": (find_program(find_powershell(env), env), "-NoProfile -NonInteractive -Command"),
        "cmd": (env.get("COMSPEC"), "/d /s /c"),
    }
    name = next((name for name in wiring.windows_shells if shells[name][0]), wiring.windows_shells[-1])
    program, options = shells[name]
    return program or name, *options.split(), text(handler, "commandWindows", "powershell", "command")


def _isolated(env: Mapping[str, str], scratch: str) -> dict[str, str]:
    """Without the user's own config, which may send events elsewhere, or a surrounding agent's project."""
    kept = {
        name: value
        for name, value in env.items()
        if not (name.startswith("SWARMHOOKS_") or name.endswith("_PROJECT_DIR"))
    }
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), scratch)
    return {**kept, **folders, "SWARMHOOKS_NO_SERVICE": "1", PROBE_VARIABLE: "1"}


def _payload(event: str, project: str) -> dict[str, Any]:
    """Holds the fields of every host, each of which reads only its own."""
    arguments = {"command": _COMMAND}
    return {
        "hook_event_name": event,
        "session_id": "doctor",
        "cwd": project,
        "tool_name": "Bash",
        "tool_input": arguments,
        "input": {"tool": "bash", "sessionID": "doctor"},
        "output": {"args": arguments},
        "event": {"type": event, "toolName": "bash", "input": arguments},
        "ctx": {"sessionId": "doctor"},
    }
