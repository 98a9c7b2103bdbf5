"""A linter's output as findings, each known by what it says and not by the line it stands on."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from swarmhooks.text.keys import key_of

# `a.py:3`, `a.ts(3,1)`, `"a.py", line 3`, `In a.sh line 3`, and `3:1` under the name of a file.
_PLACE = re.compile(
    r"""[^\s:("']\.?[A-Za-z]\w{0,12}(?::|\(|["',]{0,2} line )(\d{1,8})\b|^\s*(\d{1,8}):\d+\s"""
)
_UNDER_ITS_MESSAGE = re.compile(r"\s*(?:-->|[╭┌,][─-])")
_UNDER_ITS_FILE = re.compile(r"\s*\d+:\d+\s")
_QUOTED_SOURCE = re.compile(r"[\s>]*\d*\s*[|│]")
_FOLLOWS = re.compile(r"\s|(?:help|note|hint)\b|\^")
_POINTS_UP = re.compile(r"\s*(?:\^|~+$)")
_TOTAL = re.compile(r"Found \d+ errors? in ")
_NUMBER = re.compile(r"\b\d+\b")

Mark = tuple[str, str]
"""Digests of what a finding says, and of the source line that it is about."""


class Finding(NamedTuple):
    lines: list[str]
    says: str
    line: int | None = None
    """None for a title or a summary, and in output that names no places."""
    title: str = ""
    """The file that it is listed under."""

    def mark(self, source: Sequence[str]) -> Mark:
        about = source[self.line - 1] if self.line and self.line <= len(source) else ""
        return key_of(" ".join(_NUMBER.sub("0", f"{self.title} {self.says}").split())), key_of(about.strip())


def findings_in(lines: Sequence[str]) -> list[Finding]:
    found: list[Finding] = []
    title = ""
    for text, following in zip_longest(lines, lines[1:], fillvalue=""):
        place = None if _QUOTED_SOURCE.match(text) or _TOTAL.match(text) else _PLACE.search(text)
        quoted = _QUOTED_SOURCE.match(text) or _POINTS_UP.match(following)
        last = found[-1] if found else None
        if not place:
            if last and last.line is not None and (quoted or _FOLLOWS.match(text)):
                last.lines.append(text)
            else:
                found.append(Finding([text], text))
            continue
        line, heading = int(place[1] or place[2]), last.says if last and last.line is None else ""
        if heading and _UNDER_ITS_MESSAGE.match(text):
            found[-1] = Finding([heading, text], f"{heading} {text}", line)
        else:
            title = (heading or title) if _UNDER_ITS_FILE.match(text) else ""
            found.append(Finding([text], text, line, title))
    return found


def not_among(findings: Sequence[Finding], source: Sequence[str], earlier: Sequence[Mark]) -> list[Finding]:
    """Of two that say the same, the old one is that whose source line is the same."""
    same, alike = Counter(earlier), Counter(says for says, _ in earlier)
    unmatched = []
    for finding in findings:
        mark = finding.mark(source)
        if same[mark] > 0:
            same[mark] -= 1
            alike[mark[0]] -= 1
        else:
            unmatched.append((finding, mark[0]))
    new = []
    for finding, says in unmatched:
        alike[says] -= 1
        if alike[says] < 0:
            new.append(finding)
    return new


def on_lines(findings: Sequence[Finding], is_changed: Callable[[int], bool]) -> list[Finding]:
    return [finding for finding in findings if finding.line is None or is_changed(finding.line)]


def lines_of(new: Sequence[Finding], everything: Sequence[Finding]) -> list[str]:
    """Once a finding is left out, the totals and titles around the rest no longer hold."""
    placed = [finding for finding in new if finding.line is not None]
    placed_in_all = sum(finding.line is not None for finding in everything)
    if len(placed) == placed_in_all:
        return [line for finding in (everything if placed else new) for line in finding.lines]
    lines, title = [], ""
    for finding in placed:
        lines += [finding.title, *finding.lines] if finding.title not in (title, "") else finding.lines
        title = finding.title
    return lines
