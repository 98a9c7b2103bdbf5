"""dark-matter.md: a checklist, or the table that opencode-swarm writes, or both."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.plan import Status
from swarmhooks.plan.marks import read_box
from swarmhooks.system.files import write_atomically
from swarmhooks.text.display import one_line
from swarmhooks.text.markdown import Block, read_blocks, unwrap

if TYPE_CHECKING:
    from swarmhooks.features.coupling.ranking import Partner

FILE_NAME = "dark-matter.md"
_HEADING = "## Files that change together"
_INTRODUCTION = (
    "No import or name links these pairs. Tick one once it is documented, removed or accepted. "
    "`swarmhooks coupling` refreshes the list, and keeps ticks and whatever you add."
)
_EVIDENCE = r"changed together in \d+ of (?:the last )?\d+ commits"
_CODE = r"(?<!`)(`+)(?!`) ?(.+?) ?\{}"
_MINED = re.compile(rf"{_CODE.format(1)} and {_CODE.format(3)}: {_EVIDENCE}")
_MAX_MINED_CHARS = 1000
_PATH = re.compile(r"[^\s`*,;:()\[\]\"'|<>]+")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Item(NamedTuple):
    text: str
    line: int
    resolved: bool
    pair: frozenset[str] = frozenset()
    """The two files of a table row, or of an item as we write it."""
    plain: bool = False
    """Nothing in it is a person's: no tick, no note."""

    @property
    def key(self) -> str:
        """Stays the same when the counts are refreshed."""
        return " ".join(sorted(self.pair)) or self.text

    @property
    def files(self) -> frozenset[str]:
        """Its pair, or any word of a person's own item that could be a path."""
        return self.pair or frozenset(word.rstrip(".") for word in _PATH.findall(self.text))


def unresolved_items(project: Project) -> tuple[Item, ...]:
    return project.files.load(project.swarm / FILE_NAME, _unresolved) or ()


def refresh_file(project: Project, pairs: Sequence[tuple[str, Partner]]) -> None:
    """Recounts open items, adds new pairs and drops untouched ones that no longer hold. Other bytes stay."""
    path = project.files.confine(project.swarm / FILE_NAME)
    blocks = project.files.load(project.swarm / FILE_NAME, _blocks)
    if blocks is None and not pairs:
        return
    old = "" if blocks is None else path.read_bytes().decode()
    new = _refreshed(old, _checklist(blocks or []), pairs)
    if new != old:
        write_atomically(path, new, durable=True)


def evidence(partner: Partner) -> str:
    record = partner.record
    return f"changed together in {record.together} of {'the last ' * record.latest}{record.commits} commits"


def _blocks(text: str) -> list[Block]:
    return read_blocks(text, FILE_NAME)


def _unresolved(text: str) -> tuple[Item, ...]:
    """A table has no boxes, so a row counts until an item names both of its files."""
    blocks = _blocks(text)
    items = _checklist(blocks)
    naming: dict[str, set[int]] = defaultdict(set)
    for item in items:
        for name in item.files:
            naming[name].add(item.line)
    rows = [row for row in _rows(blocks) if naming[min(row.pair)].isdisjoint(naming[max(row.pair)])]
    return tuple(sorted((item for item in items + rows if not item.resolved), key=lambda item: item.line))


def _checklist(blocks: list[Block]) -> list[Item]:
    items = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        box = read_box(block.text) if block.kind == "item" and not block.level else None
        if box is None or not box.rest:
            continue
        text = unwrap(box.rest)
        mined = _MINED.match(text[:_MAX_MINED_CHARS])
        pair = frozenset(mined.group(2, 4)) if mined else frozenset()
        annotated = following is not None and following.kind != "heading" and following.level > 0
        plain = bool(mined and mined[0] == box.rest and box.status is Status.PENDING and not annotated)
        items.append(Item(text, block.line, box.status in (Status.DONE, Status.SKIPPED), pair, plain))
    return items


def _rows(blocks: list[Block]) -> Iterable[Item]:
    for block in blocks:
        cells = {
            name.strip("* ").lower(): cell for name, cell in zip(block.columns, block.cells, strict=False)
        }
        one, other = (cells.get(name, "").strip("`") for name in ("file a", "file b"))
        if one and other and not one.startswith("~~"):
            count = cells.get("co-changes", "")
            text = f"{_code(one)} and {_code(other)}" + (f" ({count} co-changes)" if count.isdigit() else "")
            yield Item(text, block.line, False, frozenset((one, other)))


def _refreshed(old: str, items: list[Item], pairs: Sequence[tuple[str, Partner]]) -> str:
    mark = "\ufeff" * old.startswith("\ufeff")
    lines = _LINE.findall(old.removeprefix(mark))
    newline = "\r\n" if "\r\n" in old else "\n"
    current = {frozenset(map(one_line, (path, partner.path))): (path, partner) for path, partner in pairs}
    mined = [item for item in items if item.pair]
    for item in mined:
        line = lines[item.line - 1]
        if item.pair in current and not item.resolved:
            lines[item.line - 1] = _with_counts(line, _describe(*current[item.pair]))
        elif item.plain and line.rstrip().endswith(item.text):
            lines[item.line - 1] = ""
    added = "".join(
        f"- [ ] {_describe(*found)}{newline}"
        for pair, found in current.items()
        if not any(pair <= item.files for item in items)
    )
    if added and mined:
        # Ahead of the first item, where it cannot come between an item and its notes.
        lines.insert(mined[0].line - 1, added)
    elif added:
        lines.append(_opening("".join(lines), newline) + added)
    return mark + "".join(lines)


def _with_counts(line: str, description: str) -> str:
    written = _MINED.search(line[:_MAX_MINED_CHARS])
    return line[: written.start()] + description + line[written.end() :] if written else line


def _opening(text: str, newline: str) -> str:
    gap = "" if not text or text.endswith(newline * 2) else newline * (1 if text.endswith("\n") else 2)
    if text.rstrip().endswith(_INTRODUCTION):
        return gap
    return f"{gap}{_HEADING}{newline * 2}{_INTRODUCTION}{newline * 2}"


def _describe(path: str, partner: Partner) -> str:
    return f"{_code(path)} and {_code(partner.path)}: {evidence(partner)}"


def _code(path: str) -> str:
    """A code span that a file name cannot break out of."""
    name = one_line(path)
    fence = "`" * (1 + max(map(len, re.findall("`+", name)), default=0))
    return f"{fence} {name} {fence}" if len(fence) > 1 else f"`{name}`"
