"""The shared Markdown reader: a flat list of blocks, without fences, comments or front matter."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from swarmhooks.errors import SwarmError

MAX_LINES = 100_000
MAX_LINE_LENGTH = 100_000

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n){0,5}[\w\"'-]+ *[:=])")
_CONFLICT_START = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LABEL = re.compile(r"\*\*([^*]{1,80}?)[:：]?\*\*[:：]?|([^\W\d][\w ]{0,60})[:：]")
_EMPHASIS = re.compile(r"\*\*|`|^[*_]+|(?<![*_])[*_]+$")


class Block(NamedTuple):
    kind: Literal["heading", "item", "paragraph", "row"]
    text: str
    """Inline Markdown as written. Wrapped lines are separated by newlines."""
    line: int
    """1-based."""
    level: int = 0
    """A heading's level. Otherwise the number of list items that enclose the block."""
    marker: str = ""
    """An item's bullet or number, such as "-" or "3."."""
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """The header of the table that a row belongs to."""


def read_blocks(text: str, name: str) -> list[Block]:
    """Read `text`, or raise a SwarmError naming the file `name` if it is in conflict or past a limit."""
    from swarmhooks.text.markdown_parser import parse  # markdown-it is slow to import

    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _COLOUR_CODE.sub("", text).replace("\xa0", " ")  # Both come along with pasted text.
    _check_limits(text, name)
    check_conflicts(text, name)
    return parse(_without_front_matter(text), name)


def under_headings(blocks: Iterable[Block], heading: re.Pattern[str]) -> Iterator[Block]:
    """The blocks of every section whose title the pattern is found in, with those of its subsections.

    A bold line of its own, such as `**Lessons learned:**`, heads the list that follows it.
    """
    level = 0
    labelled = False
    for block in blocks:
        if block.kind == "heading":
            labelled = False
            if not level or block.level <= level:
                level = block.level if heading.search(plain(block.text)) else 0
                continue
        elif block.kind == "paragraph" and not block.level and not level:
            labelled = bool(heading.search(label(block.text.rpartition("\n")[2])))
            continue
        if level or labelled:
            yield block


def entries(blocks: Iterable[Block]) -> list[Block]:
    """Top-level bullets and table rows, each on one line. What is nested in a bullet joins its text."""
    groups: list[list[Block]] = []
    in_bullet = False
    for block in blocks:
        if in_bullet and block.level and block.kind != "heading":
            groups[-1].append(block)
            continue
        in_bullet = block.kind == "item"
        if block.kind in ("item", "row"):
            groups.append([block])
    joined = (group[0]._replace(text=_join(group)) for group in groups)
    return [entry for entry in joined if entry.text]


def unwrap(text: str) -> str:
    return text.replace("\n", " ")


def plain(text: str) -> str:
    """One line without bold or code marks: for matching titles and labels."""
    return _EMPHASIS.sub("", unwrap(text)).strip()


def label(line: str) -> str:
    """The words of a line that only introduces what follows ("**Notes:**", "Notes:"), else ""."""
    match = _LABEL.fullmatch(line)
    return (match[1] or match[2]) if match else ""


def _join(group: list[Block]) -> str:
    parts = [unwrap(block.text) for block in group if block.text]
    return "".join(
        part + (" " if part.endswith((":", ":**", ".", ";", "：", "。")) else "; ") for part in parts[:-1]
    ) + "".join(parts[-1:])


def _check_limits(text: str, name: str) -> None:
    if text.count("\n") > MAX_LINES:
        raise SwarmError(f"{name} has more than {MAX_LINES:,} lines. Move finished parts to another file.")
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise SwarmError(
                f"{name}:{number} is longer than {MAX_LINE_LENGTH:,} characters. Split the line."
            )


def check_conflicts(text: str, name: str) -> None:
    start = _CONFLICT_START.search(text) if "<<<<<<<" in text else None
    if start and "\n>>>>>>>" in text[start.end() :]:
        line = text.count("\n", 0, start.start()) + 1
        raise SwarmError(f"{name}:{line} has merge-conflict markers. Resolve the conflict.")


def _without_front_matter(text: str) -> str:
    """Blank the front matter, keeping line numbers. A leading rule with no key below it is not one."""
    opening = _FRONT_MATTER.match(text)
    end = text.find(f"\n{opening[1]}", 3) if opening else -1
    if end < 0:
        return text
    return "\n" * text.count("\n", 0, end + 1) + text[end + 4 :]
