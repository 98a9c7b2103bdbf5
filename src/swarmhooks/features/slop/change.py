"""What a rule sees: both versions of a file, narrowed to the lines that changed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from tree_sitter import Node

from swarmhooks.features.slop.comments import Comment, comments_above, comments_of, lexed_comments
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.hunks import Hunk
from swarmhooks.features.slop.source import Item, Items, Source
from swarmhooks.system.file_kinds import is_test
from swarmhooks.text.display import shortened

T = TypeVar("T")
MAX_QUOTE_CHARS = 80
_TEST_ANNOTATION = re.compile(r"cfg\(test\)|\btest\]")


class Side:
    """One version. Both sides take in the same unchanged line around each hunk, so old faults cancel."""

    def __init__(self, source: Source, changed: Sequence[range]) -> None:
        self.source = source
        self.changed = changed

    @cached_property
    def items(self) -> Items:
        return self.source.items(self.source.span(lines.start, lines.stop + 1) for lines in self.changed)

    @cached_property
    def comments(self) -> list[Comment]:
        if self.source.language.grammar:
            return comments_of(self.source, self.items["comment"])
        return lexed_comments(self.source)

    def new_comments_above(self, line: int) -> list[Comment]:
        """Only a comment that came with the edit can be the reason for it."""
        above = comments_above(self.source, line)
        return [comment for comment in above if any(comment.line - 1 in lines for lines in self.changed)]

    def finding(self, rule: str, line: int, evidence: str, **values: str | int) -> Finding:
        return Finding(rule, self.source.path, line, values, f"{rule}:{squeeze(evidence)}")


@dataclass(frozen=True)
class Change:
    before: Side
    after: Side
    hunks: Sequence[Hunk]

    @cached_property
    def new_comments(self) -> list[Comment]:
        return surplus(self.after.comments, self.before.comments, lambda comment: comment.text)


def surplus(these: Iterable[T], those: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """What is left of `these` when each of `those` has cancelled one with the same key."""
    counts = Counter(map(key, those))
    left = []
    for item in these:
        counts[key(item)] -= 1
        if counts[key(item)] < 0:
            left.append(item)
    return left


def squeeze(text: str) -> str:
    """Without the white space that a formatter may change."""
    return re.sub(r" (?!\w)|(?<!\w) ", "", " ".join(text.split()))


def quote(text: str) -> str:
    return shortened(" ".join(text.split()), MAX_QUOTE_CHARS)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def statements(body: Node) -> list[Node]:
    """A body's statements without its comments. An expression is its own only statement."""
    if not body.type.endswith(("block", "body", "statement_list")):
        return [body]
    children = [
        child for child in body.named_children if not child.is_extra and child.type != "empty_statement"
    ]
    return (
        statements(children[0]) if len(children) == 1 and children[0].type == "statement_list" else children
    )


def annotations_of(source: Source, node: Node) -> str:
    """The decorators, attributes and modifiers of a declaration."""
    found = [
        child for child in node.children if child.type.startswith(("modifier", "attribute_l", "decorator"))
    ]
    sibling = node.prev_named_sibling
    while sibling is not None and (sibling.type in ("decorator", "attribute_item") or sibling.is_extra):
        found += [] if sibling.is_extra else [sibling]
        sibling = sibling.prev_named_sibling
    return " ".join(map(source.text_of, found))


def name_of(source: Source, item: Item) -> str:
    return source.text_of(item.parts.get("name"))


def in_test_code(source: Source, node: Node) -> bool:
    if is_test(source.path):
        return True
    return b"test" in source.data and any(
        _TEST_ANNOTATION.search(annotations_of(source, holder))
        for holder in (node, *ancestors(node))
        if holder.type.endswith("_item")
    )
