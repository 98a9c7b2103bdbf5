"""One version of a file: its lines, its syntax tree, and what the language's query finds in it."""

from __future__ import annotations

import importlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node, QueryCursor, Tree

from swarmhooks.analysis.slop.hunks import Hunk
from swarmhooks.analysis.slop.languages import Language


class Item(NamedTuple):
    """A match of the query: the node captured as `@kind`, and those captured as `@kind.part`."""

    node: Node
    parts: dict[str, Node]


Items = defaultdict[str, list[Item]]


@cache
def _grammar(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(importlib.import_module(module), function)())
    folder = Path(__file__).with_name("queries")
    query = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in language.queries.split())
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, query)


class Source:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path = path
        self.text = text
        self.language = language
        self.data = text.encode()
        self.lines = self.data.split(b"\n")
        self.offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._inside: dict[int, Items] = {}

    @cached_property
    def tree(self) -> Tree:
        return _grammar(self.language)[0].parse(self.data)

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
        tree = _grammar(self.language)[0].parse(self.data, tree)
        # Error recovery depends on what was reused, so a broken file is parsed afresh.
        if not tree.root_node.has_error:
            self.tree = tree

    def items(self, spans: Iterable[tuple[int, int]], root: Node | None = None) -> Items:
        """The matches that touch any of these byte spans, by kind and in the order of the file."""
        found: dict[tuple[str, int], Item] = {}
        for start, end in spans if self.language.grammar else ():
            cursor = QueryCursor(_grammar(self.language)[1])
            cursor.set_byte_range(start, end)
            for _, captures in cursor.matches(root or self.tree.root_node):
                _collect(captures, found)
        items: Items = defaultdict(list)
        for (kind, _), item in sorted(found.items(), key=lambda entry: entry[1].node.start_byte):
            items[kind].append(item)
        return items

    def all_items(self) -> Items:
        return self.items([(0, len(self.data) + 1)])

    def inside(self, node: Node) -> Items:
        if node.id not in self._inside:
            self._inside[node.id] = self.items([(node.start_byte, node.end_byte)], node)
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


def _collect(captures: dict[str, list[Node]], found: dict[tuple[str, int], Item]) -> None:
    for kind, nodes in captures.items():
        if "." not in kind and kind[0] != "_":
            item = found.setdefault((kind, nodes[0].id), Item(nodes[0], {}))
            if len(captures) > 1:
                item.parts.update(
                    (name.partition(".")[2], part[0]) for name, part in captures.items() if "." in name
                )
