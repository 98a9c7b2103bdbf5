"""Streams commits and their changed files out of `git log`."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from swarmhooks.analysis.coupling.commits import MAX_COMMIT_FILES, Change
from swarmhooks.project.git import GitError, GitUnavailable, git_argv, git_env

MAX_COMMITS = 100_000
MAX_SILENCE_SECONDS = 60.0
_POLL_SECONDS = 0.005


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
    rest = b""
    for chunk in _output(cwd, arguments):
        whole, separator, rest = (rest + chunk).rpartition(b"\0")
        if separator:
            yield from whole.decode(errors="surrogateescape").split("\0")


def _output(cwd: Path, arguments: list[str]) -> Iterator[bytes]:
    """Goes through a file, since a read from a pipe cannot time out on every platform."""
    with tempfile.TemporaryDirectory(prefix="swarmhooks-", ignore_cleanup_errors=True) as folder:
        output, errors = Path(folder, "output"), Path(folder, "errors")
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            process = subprocess.Popen(
                git_argv(*arguments),
                cwd=cwd,
                # No transport: a partial clone would fetch with programs that its config names.
                env=git_env() | {"GIT_ALLOW_PROTOCOL": ""},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        try:
            with output.open("rb") as written:
                yield from _follow(written, process)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            cause = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise GitError(f"git log: {cause or f'exit {process.returncode}'}")


def _follow(written: IO[bytes], process: subprocess.Popen[bytes]) -> Iterator[bytes]:
    heard = time.monotonic()
    while True:
        finished = process.poll() is not None
        if chunk := written.read(1 << 18):
            yield chunk
            heard = time.monotonic()
        elif finished:
            return
        elif time.monotonic() - heard > MAX_SILENCE_SECONDS:
            raise GitUnavailable(f"git log gave nothing for {MAX_SILENCE_SECONDS:g} s")
        else:
            time.sleep(_POLL_SECONDS)
