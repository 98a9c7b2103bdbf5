"""Streams commits and their changed files out of `git log`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from swarmhooks.features.coupling.commits import MAX_COMMIT_FILES, Change
from swarmhooks.system.git import GitError, GitUnavailable, git_argv, git_env
from swarmhooks.system.processes import stream

MAX_COMMITS = 100_000
MAX_SILENCE_SECONDS = 60.0


class Entry(NamedTuple):
    time: int
    author: str
    has_parent: bool
    changes: list[Change]


def selection(revisions: str) -> list[str]:
    return ["--no-merges", f"--max-count={MAX_COMMITS}", revisions, "--"]


def log_arguments(revisions: str, *, exact_renames: bool = False) -> list[str]:
    """Spells out each option that a repository's config could turn to another format or a program."""
    return [
        *("log", "-z", "--name-status", "--reverse", "--root", "--format=%at %p%n%an <%ae>"),
        *("--no-ext-diff", "--no-textconv", "--no-relative", "--no-notes", "--encoding=UTF-8"),
        *("-M100%" if exact_renames else "-M", "-l1000"),
        *selection(revisions),
    ]


def read_log(cwd: Path, arguments: list[str]) -> Iterator[Entry]:
    entry = None
    fields = _fields(cwd, arguments)
    for field in fields:
        if field[:1].isdigit():
            if entry:
                yield entry
            entry = _header(field)
        elif entry and field:
            _add(entry.changes, field.lstrip("\n"), fields)
    if entry:
        yield entry


def _header(field: str) -> Entry:
    line, _, author = field.partition("\n")
    seconds, _, parents = line.partition(" ")
    return Entry(int(seconds), author, bool(parents), [])


def _add(changes: list[Change], status: str, fields: Iterator[str]) -> None:
    if status.startswith("R"):
        old, new = next(fields, ""), next(fields, "")
        changes.append(Change(new, renamed_from=old, edited=status != "R100"))
        return
    path = next(fields, "")
    # Past the limit only renames matter, which bounds the memory that a vendoring commit takes.
    if len(changes) <= MAX_COMMIT_FILES or not changes[-1].edited:
        changes.append(Change(path, status == "A"))


def _fields(cwd: Path, arguments: list[str]) -> Iterator[str]:
    # No transport: a partial clone would fetch with programs that its config names.
    env, rest = git_env() | {"GIT_ALLOW_PROTOCOL": ""}, b""
    try:
        for chunk in stream(git_argv(*arguments), cwd, env, MAX_SILENCE_SECONDS):
            whole, separator, rest = (rest + chunk).rpartition(b"\0")
            if separator:
                yield from whole.decode(errors="surrogateescape").split("\0")
    except TimeoutError:
        raise GitUnavailable(f"git log gave nothing for {MAX_SILENCE_SECONDS:g} s") from None
    except ChildProcessError as said:
        raise GitError(f"git log: {said}") from None
