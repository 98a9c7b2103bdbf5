"""One version of a file: its lines, its syntax tree, and what the language's query finds in it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, count
from operator import add
from pathlib import Path
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node, QueryCursor, Tree

from swarmhooks.features.slop.hunks import Hunk
from swarmhooks.text.languages import Language
from swarmhooks.text.syntax import grammar_of, parser_of


class Item(NamedTuple):
    """A match of the query: the node captured as `@kind`, and those captured as `@kind.part`."""

    node: Node
    parts: dict[str, Node]


Items = defaultdict[str, list[Item]]
_SECOND_HALF = ";; Sought only inside a function."


@cache
def _query(language: Language, inside: bool) -> tree_sitter.Query:
    """A query file has two halves, since most edits never need the second, which matches far more often."""
    files = (Path(__file__).with_name("queries") / f"{name}.scm" for name in language.queries.split())
    halves = (file.read_text("utf-8").partition(_SECOND_HALF) for file in files)
    return tree_sitter.Query(grammar_of(language), "\n".join(half[2 if inside else 0] for half in halves))


class Source:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path = path
        self.text = text
        self.language = language
        self.data = text.encode()
        self.lines = self.data.split(b"\n")
        self.offsets = [0, *map(add, accumulate(map(len, self.lines)), count(1))]
        self._inside: dict[int, Items] = {}

    @cached_property
    def tree(self) -> Tree:
        return parser_of(self.language).parse(self.data)

    def parse_from(self, earlier: Source, hunks: Sequence[Hunk]) -> None:
        """Parse only what changed since an earlier version."""
        if "tree" in vars(self) or not (self.text.endswith("\n") and earlier.text.endswith("\n")):
            return
        tree = earlier.tree.copy()
        for old, new in hunks:
            start = self.offsets[new.start]
            old_end = start + earlier.offsets[old.stop] - earlier.offsets[old.start]
            points = (new.start, 0), (new.start + len(old), 0), (new.stop, 0)
            tree.edit(start, old_end, self.offsets[new.stop], *points)
        tree = parser_of(self.language).parse(self.data, tree)
        # Error recovery depends on what was reused, so a broken file is parsed afresh.
        if not tree.root_node.has_error:
            self.tree = tree

    def items(self, spans: Iterable[tuple[int, int]]) -> Items:
        """The matches that touch any of these byte spans, by kind and in the order of the file."""
        matches = []
        for start, end in spans if self.language.grammar else ():
            cursor = QueryCursor(_query(self.language, inside=False))
            cursor.set_byte_range(start, end)
            matches += cursor.matches(self.tree.root_node)
        return _by_kind(matches)

    @cached_property
    def all_items(self) -> Items:
        return self.items([(0, len(self.data) + 1)])

    def touching(self, node: Node) -> Items:
        return self.items([(node.start_byte, node.end_byte)])

    def inside(self, node: Node) -> Items:
        """Locals, calls and assertions."""
        if node.id not in self._inside:
            self._inside[node.id] = _by_kind(QueryCursor(_query(self.language, inside=True)).matches(node))
        return self._inside[node.id]

    def node_at(self, start: int, end: int) -> Node:
        return self.tree.root_node.named_descendant_for_byte_range(start, end) or self.tree.root_node

    def text_of(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def line_at(self, offset: int) -> int:
        """One-based, as are all line numbers outside a hunk."""
        return bisect_right(self.offsets, offset)

    def line_of(self, node: Node) -> int:
        return self.line_at(node.start_byte)

    def last_line_of(self, node: Node) -> int:
        return self.line_at(max(node.start_byte, node.end_byte - 1))

    def line(self, number: int) -> str:
        return self.lines[number - 1].decode() if 0 < number <= len(self.lines) else ""

    def span(self, first_line: int, last_line: int) -> tuple[int, int]:
        return self.offsets[max(first_line - 1, 0)], self.offsets[min(last_line, len(self.lines))]


def _by_kind(matches: Iterable[tuple[int, dict[str, list[Node]]]]) -> Items:
    """Several patterns may each add parts to the same item."""
    found: dict[tuple[int, str, int], Item] = {}
    for _, captures in matches:
        parts = {name.partition(".")[2]: nodes[0] for name, nodes in captures.items() if "." in name}
        for kind, (node, *_) in captures.items():
            if "." not in kind and kind[0] != "_":
                found.setdefault((node.start_byte, kind, node.id), Item(node, {})).parts.update(parts)
    items: Items = defaultdict(list)
    for key in sorted(found):
        # A span can touch the name that a function is given without touching the function.
        if key[1] != "function" or "body" in found[key].parts:
            items[key[1]].append(found[key])
    return items
