"""The one place that starts git."""

import os
from pathlib import Path

from swarmhooks.errors import SwarmError

TIMEOUT_SECONDS = 3.0
# A repository's own config may name programs for these; ours must never run them.
_OVERRIDES = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "core.quotePath=false",
    "color.ui=false",
)
_FILTERING = frozenset(("status", "diff", "diff-index", "diff-files"))
_NO_FILTER = (("clean", ""), ("process", ""), ("required", "false"))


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


def git(
    cwd: str | Path,
    *args: str,
    stdin: bytes = b"",
    timeout: float = TIMEOUT_SECONDS,
    index: Path | None = None,
) -> bytes:
    """Git's standard output. `index` stands in for the repository's index file."""
    import subprocess

    env = git_env() | (_without_filters(cwd) if _FILTERING.intersection(args[:3]) else {})
    if index:
        env["GIT_INDEX_FILE"] = os.fspath(index)
    try:
        done = subprocess.run(
            git_argv(*args), cwd=cwd, env=env, input=stdin, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise GitUnavailable(f"git did not answer within {timeout:g} s") from None
    except OSError as error:
        raise GitUnavailable(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise GitError(f"git {args[0]}: {lines[0] if lines else f'exit {done.returncode}'}")
    return done.stdout


def _without_filters(cwd: str | Path) -> dict[str, str]:
    """Status and diff pass changed files through filter programs. Only the user's own may run."""
    words = os.fsdecode(git(cwd, "config", "--list", "--name-only", "--show-scope", "-z")).split("\0")
    filters = {
        key.rpartition(".")[0]
        for scope, key in zip(words[::2], words[1::2], strict=False)
        if key.startswith("filter.") and scope not in ("global", "system")
    }
    settings = [(f"{name}.{key}", value) for name in filters for key, value in _NO_FILTER]
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env
