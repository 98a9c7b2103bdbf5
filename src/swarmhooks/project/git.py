"""The one place that starts git."""

import os
from pathlib import Path

from swarmhooks.errors import SwarmError

TIMEOUT_SECONDS = 3.0
# A repository's own config may name programs for these; ours must never run them.
_OVERRIDES = ("core.fsmonitor=false", "log.showSignature=false", "core.quotePath=false", "color.ui=false")


class GitError(SwarmError):
    """Git is missing, hung or refused."""


class GitUnavailable(GitError):
    """Git is missing or hung, so a further call is no use."""


def git_argv(*args: str) -> list[str]:
    return ["git", "--no-pager", *(word for setting in _OVERRIDES for word in ("-c", setting)), *args]


def git_env() -> dict[str, str]:
    """Without GIT_* variables, which a calling git hook sets for another repository or index."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return env | {
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_NO_LAZY_FETCH": "1",
        "LC_ALL": "C",
    }


def git(cwd: str | Path, *args: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> bytes:
    """Git's standard output."""
    import subprocess

    try:
        done = subprocess.run(
            git_argv(*args), cwd=cwd, env=git_env(), input=stdin, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise GitUnavailable(f"git {args[0]} did not answer within {timeout:g} s") from None
    except OSError as error:
        raise GitUnavailable(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise GitError(f"git {args[0]}: {lines[0] if lines else f'exit {done.returncode}'}")
    return done.stdout
