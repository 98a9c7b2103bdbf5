"""Git's comparison and three-way merge of one file's versions, as data."""

from __future__ import annotations

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from swarmhooks.system.git import git


class Conflict(NamedTuple):
    """Lines, with their ends."""

    ours: list[str]
    base: list[str]
    theirs: list[str]


def lines_of(text: str) -> list[str]:
    """As git splits them, each with an end."""
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def merge(ours: str, base: str, theirs: str) -> list[str | Conflict]:
    """Each merged line, or the conflict that stands in its place."""
    answer, distinct = _on_files(("merge-file", "-p", "--diff3"), ours, base, theirs)
    merged: list[str | Conflict] = []
    conflict, side = Conflict([], [], []), None
    for line in answer.splitlines():
        if line[0] == ">":
            merged.append(conflict)
            conflict, side = Conflict([], [], []), None
        elif line[0] in "<|=":
            side = "<|=".index(line[0])
        elif side is None:
            merged.append(distinct[int(line)])
        else:
            conflict[side].append(distinct[int(line)])
    return merged


def differences(old: str, new: str) -> list[tuple[range, range]]:
    """The lines that differ, from zero, as git's merge would line them up."""
    options = "--no-index", "--histogram", "--no-indent-heuristic", "--inter-hunk-context=0", "--no-ext-diff"
    # A last line without an end differs from the same line with one.
    texts = (text if text[-1:] in ("", "\n") else f"{text}\0" for text in (old, new))
    answer, _ = _on_files(("diff", *options, "--no-textconv", "--text", "-U0"), *texts)
    hunks = re.findall(r"(?m)^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", answer)
    return [(_lines(*hunk[:2]), _lines(*hunk[2:])) for hunk in hunks]


def _lines(first: str, count: str) -> range:
    start = int(first) - (count != "0")
    return range(start, start + int(count or 1))


def _on_files(command: tuple[str, ...], *texts: str) -> tuple[str, list[str]]:
    """Git's answer, and the lines by number. It sees only the numbers, so no line can pass for a marker."""
    versions = {f"version{number}": lines_of(text) for number, text in enumerate(texts)}
    distinct = list(dict.fromkeys(line for lines in versions.values() for line in lines))
    numbers = {line: f"{number}\n" for number, line in enumerate(distinct)}
    with TemporaryDirectory(prefix="swarmhooks-") as folder:
        for name, lines in versions.items():
            Path(folder, name).write_bytes("".join(map(numbers.__getitem__, lines)).encode())
        return git(folder, *command, *versions, counts=True).decode(), distinct
