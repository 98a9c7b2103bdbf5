"""The one place that starts git."""

import os
import re
import shlex
from contextlib import suppress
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
_USERS_CONFIG = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_NO_FILTER = (("clean", ""), ("process", ""), ("required", "false"))


class GitError(SwarmError):
    """Git is missing, hung or refused."""


class GitUnavailable(GitError):
    """Git is missing or hung, so a further call is no use."""


class NoRepository(GitError):
    """The folder is not in one."""


class ObjectsMissing(GitError):
    """A partial clone has not fetched what was asked for, and we never fetch."""


def git_argv(*args: str) -> list[str]:
    settings = (*_OVERRIDES, *_safe_directories())
    return ["git", "--no-pager", *(word for setting in settings for word in ("-c", setting)), *args]


def _safe_directories() -> list[str]:
    """Those that the user's environment names, as in a container. `git_env` drops its other settings."""
    settings = [
        f"{os.environ[name]}={os.environ.get(name.replace('KEY', 'VALUE'), '')}"
        for name in sorted(os.environ)
        if name.startswith("GIT_CONFIG_KEY_")
    ]
    with suppress(ValueError):
        settings += shlex.split(os.environ.get("GIT_CONFIG_PARAMETERS", ""))
    return [setting for setting in settings if setting.lower().startswith("safe.directory=")]


def git_env() -> dict[str, str]:
    """Without GIT_* variables, which a calling git hook sets for another repository or index."""
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _USERS_CONFIG}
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
    counts: bool = False,
) -> bytes:
    """Git's standard output. `index` stands in for the repository's index file.

    With `counts`, the exit status is a number of conflicts or differences, and no failure.
    """
    from swarmhooks.system.processes import capture

    env = git_env() | (_without_filters(cwd) if _FILTERING.intersection(args[:3]) else {})
    if index:
        env["GIT_INDEX_FILE"] = os.fspath(index)
    try:
        done = capture(git_argv(*args), timeout, cwd=cwd, env=env, input=stdin)
    except TimeoutError:
        raise GitUnavailable(f"git did not answer within {timeout:g} s") from None
    except OSError as error:
        raise GitUnavailable(f"git cannot be run: {error.strerror}") from None
    said = done.stderr.decode(errors="replace").strip()
    # Newer versions only warn, and go on as if the file did not exist.
    if "lazy fetching disabled" in said or (done.returncode and "promisor remote" in said):
        raise ObjectsMissing(f"git {args[0]}: this partial clone has not fetched the files it needs")
    if done.returncode and not (counts and 0 < done.returncode < 128):
        raise _failure(args[0], said or f"exit {done.returncode}")
    return done.stdout


def _failure(subcommand: str, said: str) -> GitError:
    if remedy := re.search(r"git config --global --add safe\.directory .*", said):
        return GitError(
            f"git refuses this repository, as another user owns it; if you trust it, run `{remedy[0]}`"
        )
    kind = NoRepository if said.startswith("fatal: not a git repository") else GitError
    return kind(f"git {subcommand}: {said.splitlines()[0]}")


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


def ask_git(cwd: str, *args: str) -> str | None:
    """A quick question, whose failure is an answer too."""
    try:
        return git(cwd, *args, timeout=1.0).decode(errors="replace").strip()
    except (GitError, UnicodeError):
        return None
