"""Git's three-way merge of one file's versions, with the conflicts as data."""

from __future__ import annotations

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
    versions = dict(zip(Conflict._fields, map(lines_of, (ours, base, theirs)), strict=True))
    # Numbers stand for the lines, so that none can pass for a marker.
    distinct = list(dict.fromkeys(line for lines in versions.values() for line in lines))
    numbers = {line: f"{number}\n" for number, line in enumerate(distinct)}
    with TemporaryDirectory(prefix="swarmhooks-") as folder:
        for name, lines in versions.items():
            Path(folder, name).write_bytes("".join(map(numbers.__getitem__, lines)).encode())
        answer = git(folder, "merge-file", "-p", "--diff3", *versions, counts=True)
    merged: list[str | Conflict] = []
    conflict, side = Conflict([], [], []), None
    for line in answer.decode().splitlines():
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
