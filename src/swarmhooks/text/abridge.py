"""Shortens what a person wrote by whole parts: pasted logs go first, and conditions last."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby

from swarmhooks.text.phrases import CONDITIONS, pattern

GAP = "[…]"
_GAPS = re.compile(r"\[…\]\s(?=\[…\])")
"""Text that is shortened again has gaps already."""
_SENTENCE = re.compile(r".+?(?:(?<!\d)[.!?؟।](?:\s+|$)|[。！？；]|$)\n?", re.DOTALL)
_CLAUSE = r"(?s).{1,%d}(?:[,;，、]\s*|\Z)|.{1,%d}\s+|.{1,%d}"
_FENCE = re.compile(r"\s*(?:```|~~~)")
_OUTPUT = re.compile(
    r"""\s*(?:\W?\d{4}-\d\d-\d\d | \W?\d\d:\d\d:\d\d | \W?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAIL|PASS)
    | Traceback\b | File\ " | at\ \S+(?:\ \(|[:(]) | [\w.]*(?:Error|Exception): | E\ {3} | npm\ (?:ERR|WARN)
    | (?:error|warning|panic)[:\[] | \S+:\d+[:)] | [=_~^]{3} | [{}\]$│|✓✗] | "[^"]*":\ )""",
    re.VERBOSE,
)
_LISTED = re.compile(r"\s*(?:[-*+•]|\d+[.)]|#+)\s")
_SHORTEST_LOG_LINES = 3
_REPEATED_LINES = 8


class _Worth(IntEnum):
    OPENING = 0
    CONDITION = 1
    OUTLINE = 2
    PROSE = 3
    LOG_EDGE = 4
    LOG = 5


def abridged(text: str, limit: int) -> str:
    """At most `limit` UTF-8 bytes, which cost about as many tokens in any script."""
    text = text.replace("\r\n", "\n").strip()
    if size(text) <= limit:
        return text
    parts = list(_parts(text, max(limit // 2, 20)))
    kept: set[int] = set()
    room = limit - size(GAP) - 2
    for index in sorted(range(len(parts)), key=lambda index: parts[index][0]):
        worth, part = parts[index]
        gaps = 1 - (index - 1 in kept or index == 0) - (index + 1 in kept)
        cost = size(part) + gaps * (size(GAP) + 2)
        if worth is not _Worth.LOG and cost <= room:
            kept.add(index)
            room -= cost
    pieces = []
    for is_kept, run in groupby(range(len(parts)), kept.__contains__):
        indices = list(run)
        ending = "\n" if parts[indices[-1]][1].endswith("\n") else " "
        pieces.append("".join(parts[index][1] for index in indices) if is_kept else GAP + ending)
    return _GAPS.sub("", "".join(pieces)).strip()


def prose(text: str) -> str:
    """Without what was pasted into it."""
    return "".join(line for pasted, lines in _runs(text) if not pasted for line in lines).strip()


def opens_with_output(text: str) -> bool:
    return bool(_OUTPUT.match(text[:200]))


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _parts(text: str, largest: int) -> Iterator[tuple[_Worth, str]]:
    parts: list[tuple[_Worth, str]] = []
    for pasted, lines in _runs(text):
        for number, line in enumerate(lines):
            if pasted:
                at_edge = (number < 2 or number >= len(lines) - 2) and not _FENCE.match(line)
                parts.append((_Worth.LOG_EDGE if at_edge and size(line) <= largest else _Worth.LOG, line))
            elif not line.strip() and parts:
                parts[-1] = (parts[-1][0], parts[-1][1].rstrip("\n") + "\n")
            else:
                parts += [(_worth(part), part) for part in _sentences(line, largest)]
    own = [index for index, (worth, _) in enumerate(parts) if worth < _Worth.LOG_EDGE]
    # People say what they want at the start, or after all that they pasted.
    opening, spent = set(own[-1:]), 0
    for index in own:
        if spent > largest // 3:
            break
        opening.add(index)
        spent += size(parts[index][1])
    for index, (worth, part) in enumerate(parts):
        yield _Worth.OPENING if index in opening else worth, part


def _worth(sentence: str) -> _Worth:
    if sentence.startswith("#"):
        return _Worth.OUTLINE
    if pattern(CONDITIONS).search(sentence.casefold().replace("’", "'")):
        return _Worth.CONDITION
    return _Worth.OUTLINE if re.match(r"\d+[.)]\s", sentence) else _Worth.PROSE


def _sentences(line: str, largest: int) -> Iterator[str]:
    for sentence in _SENTENCE.findall(line):
        if size(sentence) <= largest:
            yield sentence
        else:
            characters = max(1, largest * len(sentence) // size(sentence))
            yield from re.findall(_CLAUSE % ((characters,) * 3), sentence)


def _runs(text: str) -> list[tuple[bool, list[str]]]:
    """The lines, in runs that were all pasted or all written."""
    lines = text.splitlines(keepends=True)
    marks: list[bool] = []
    fenced = False
    for line in lines:
        is_fence = bool(_FENCE.match(line))
        fenced ^= is_fence and line.count("```") < 2
        indented = bool(marks) and marks[-1] and line[0] in " \t" and not _LISTED.match(line)
        marks.append(fenced or is_fence or indented or bool(_OUTPUT.match(line)))
    # A log in a format that we do not know still says one thing again and again.
    for shape, alike in groupby(range(len(lines)), lambda index: re.sub(r"\d+", "0", lines[index])[:30]):
        indices = list(alike)
        if len(indices) >= _REPEATED_LINES and not _LISTED.match(shape):
            marks[indices[0] : indices[-1] + 1] = [True] * len(indices)
    runs = ((mark, [lines[i] for i in run]) for mark, run in groupby(range(len(lines)), marks.__getitem__))
    return [(mark and len(run) >= _SHORTEST_LOG_LINES, run) for mark, run in runs]
