"""The `command` handler. The command line is the definition's alone: the payload goes to stdin."""

import os
import re
from collections.abc import Mapping

from swarmhooks.features.declared.answers import Answer, read_answer
from swarmhooks.features.declared.dialects import as_json, resource_of
from swarmhooks.features.declared.model import Command, HandlerFailed, Hook, Payload
from swarmhooks.features.declared.setting import MAX_OUTPUT_BYTES, NESTED_VARIABLE, Setting
from swarmhooks.system.processes import run_command
from swarmhooks.system.programs import find_bash, find_powershell
from swarmhooks.text.display import one_line

BLOCKING_EXIT_CODE = 2
_SHOWN_CHARS = 300
_PLACEHOLDER = re.compile(r"\$\{(PLUGIN_ROOT|CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR)\}")


def run(hook: Hook, command: Command, payload: Payload, setting: Setting, seconds: float) -> Answer:
    root = os.fspath(setting.project.root)
    env = {
        **setting.env,
        **dict.fromkeys(("OPENHARNESS_WORKSPACE_ROOT", "CLAUDE_PROJECT_DIR"), root),
        "PYTHONDONTWRITEBYTECODE": "1",  # A new file among the hooks would void the user's trust.
        "PYTHONIOENCODING": "utf-8",  # Its pipes are UTF-8 whatever the locale.
        **command.environment,
        NESTED_VARIABLE: "1",
    }
    cwd = os.path.join(root, command.cwd)
    if not os.path.isdir(cwd):
        raise HandlerFailed(f"its cwd {command.cwd} is not a folder")
    argv, stdin = _argv(command, payload, cwd, env), f"{as_json(payload)}\n".encode()
    try:
        done = run_command(argv, cwd=cwd, env=env, timeout=seconds, stdin=stdin, max_output=MAX_OUTPUT_BYTES)
    except (OSError, ValueError) as error:
        raise HandlerFailed(f"it did not start: {error}") from None
    if done.timed_out:
        raise TimeoutError
    if done.exit_code == BLOCKING_EXIT_CODE:
        return Answer("deny", done.stderr.strip())
    if len(done.stdout.encode()) >= MAX_OUTPUT_BYTES:
        raise HandlerFailed(f"its output is over {MAX_OUTPUT_BYTES >> 20} MiB")
    if done.exit_code:
        raise HandlerFailed(f"exit code {done.exit_code}{_last_words(done.stderr)}")
    return read_answer(hook, done.stdout)


def _argv(command: Command, payload: Payload, cwd: str, env: Mapping[str, str]) -> list[str]:
    if command.args is not None:
        return [_PLACEHOLDER.sub(lambda found: env[found[1]], word) for word in (command.line, *command.args)]
    if command.powershell:
        line = _PLACEHOLDER.sub(r"${env:\1}", command.line)
        shell = find_powershell(env)
        # Without this, PowerShell turns a script's exit code 2 into 1.
        line += "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
        return [shell, "-NoProfile", "-NonInteractive", "-Command", line]
    bash = find_bash(env)
    if bash is None and os.name == "nt":
        return [env.get("COMSPEC", "cmd.exe"), "/d", "/c", command.line]
    shell = bash or "/bin/sh"
    if command.takes_resource and (resource := resource_of(payload, cwd)):
        return [shell, "-c", f'{command.line} "$1"', shell, resource]
    return [shell, "-c", command.line]


def _last_words(stderr: str) -> str:
    from swarmhooks.text.secrets import redact

    words = one_line(redact(stderr[-10 * _SHOWN_CHARS :]))[-_SHOWN_CHARS:]
    return words and f": {words}"
