"""A test that is skipped without a reason, loses its assertions, or never had any."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from swarmhooks.features.slop.change import (
    Change,
    Side,
    ancestors,
    annotations_of,
    in_test_code,
    name_of,
    quote,
    squeeze,
    statements,
)
from swarmhooks.features.slop.comments import comments_on, gives_reason, prose
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.lexer import STRING, split
from swarmhooks.features.slop.rules.assertions import Assertion, Worth, assertions_in
from swarmhooks.features.slop.source import Item, Source
from swarmhooks.system.file_kinds import is_test

_MARKS_A_TEST = re.compile(
    r"[@\[:,] ?(?:[\w.]+\.)?"
    r"(?:(?:Parameterized|Repeated)?Test(?:Method|Case)?|(?:rs)?test|Fact|Theory)\b(?!\))"
)
_NEEDS_NO_ASSERTION = re.compile(
    r"should_panic|[eE]xpected|fixture|skip|xfail|[iI]gnore|Disabled|Skip|abstract|command"
)
_PASSES_BY_RUNNING = re.compile(
    r"(?:not|n't|no|never|without)[\W_]*(?:(?:any?|to|cause|stack)[\W_]*)?(?:rais|throw|panic|crash|fail|error|exception"
    r"|hang|break|propagat|deadlock|block)"
    r"|smoke|be able to|should pass"
    r"|ts-expect-error|compatib|compiles|context_?loads|importable|\brace\b|_race|is_?(?:send|sync)",
    re.IGNORECASE,
)
_BARE_SKIP = re.compile(
    r"x(?:it|describe|context|specify) [\"']|skip$|@(?:Ignore|Disabled)$"
    r"|\$this->markTestSkipped\(\)|GTEST_SKIP\(\);"
)


class Test(NamedTuple):
    name: str
    line: int
    item: Item
    assertions: list[Assertion]

    @property
    def worth(self) -> Worth:
        return max((assertion.worth for assertion in self.assertions), default=Worth.NOTHING)

    @property
    def trivial(self) -> int:
        return sum(assertion.worth == Worth.NOTHING for assertion in self.assertions)


def find_in(side: Side) -> Iterator[Finding]:
    """Faults that one version shows by itself."""
    source = side.source
    for skip in side.items["skip"]:
        if not _is_justified(side, skip) and _may_hold_tests(source, skip):
            line = source.line_of(skip.node)
            evidence = source.line(line) + ("" if "title" in skip.parts else source.line(line + 1))
            yield side.finding("weakened-test", line, evidence, how="skipped", name="")
    for line in _skips_without_a_tree(side):
        yield side.finding("weakened-test", line, source.line(line), how="skipped", name="")
    for test in _tests(side):
        if test.worth == Worth.NOTHING and (test.assertions or not _may_assert_nothing(source, test)):
            yield side.finding("weakened-test", test.line, test.name, how="empty", name=quote(test.name))


def find(change: Change) -> Iterator[Finding]:
    """Tests that still check something, but less than they did."""
    earlier, later = _tests(change.before), _tests(change.after)
    yield from _commented_out(change, earlier, later)
    known = {assertion.text for test in earlier for assertion in test.assertions}
    gained = [new for test in later for new in test.assertions if new.text not in known]
    for test in later:
        namesakes = [old for old in earlier if old.name == test.name]
        if len(namesakes) != 1 or sum(other.name == test.name for other in later) != 1:
            continue
        old = namesakes[0]
        if test.worth == Worth.NOTHING or any(assertion.worth == Worth.VALUE for assertion in gained):
            grew = len(test.assertions) - test.trivial > len(old.assertions) - old.trivial
            weaker = test.worth != Worth.NOTHING and test.trivial > old.trivial and not grew
        else:
            weaker = test.trivial > old.trivial or _lost_checks(change, old, test)
        if weaker or (
            _returns_at_once(change.after.source, test) and not _returns_at_once(change.before.source, old)
        ):
            yield change.after.finding(
                "weakened-test", test.line, test.name, how="weaker", name=quote(test.name)
            )


def find_again(source: Source, finding: Finding) -> Finding | None:
    whole = Side(source, [range(len(source.lines))])
    return next(
        (replace(finding, line=one.line) for one in find_in(whole) if one.values == finding.values), None
    )


def _skips_without_a_tree(side: Side) -> Iterator[int]:
    source = side.source
    for lines in side.changed if is_test(source.path) and not source.language.grammar else ():
        for line in (index + 1 for index in lines if _BARE_SKIP.match(source.line(index + 1).strip())):
            if not gives_reason(prose([*side.new_comments_above(line), *comments_on(source, line, line)])):
                yield line


def _commented_out(change: Change, earlier: list[Test], later: list[Test]) -> Iterator[Finding]:
    """A skip by other means, unless a remark leads up to it."""
    kept = {test.name for test in later}
    for test in (test for test in earlier if test.assertions and test.name not in kept):
        heading = squeeze(change.before.source.line(test.line))
        for comment in (
            comment for comment in change.new_comments if squeeze(comment.text).startswith(heading)
        ):
            above = [
                one for one in change.after.new_comments_above(comment.line) if one.text[:1] not in "@[#"
            ]
            if not gives_reason(prose(above)):
                yield change.after.finding("weakened-test", comment.line, test.name, how="skipped", name="")


def _tests(side: Side) -> list[Test]:
    source = side.source
    return [
        Test(
            name_of(source, item).strip("\"'`"),
            source.line_of(item.parts["name"]),
            item,
            assertions_in(source, item.parts["body"]),
        )
        for item in side.items["test"]
        if _is_test(source, item)
    ]


def _is_test(source: Source, item: Item) -> bool:
    if "annotated" in item.parts:
        by_name = is_test(source.path) and re.match(r"public void test\w*\(\)", source.text_of(item.node))
        return bool(by_name or _MARKS_A_TEST.search(annotations_of(source, item.node)))
    nested = any(holder.type == item.node.type != "call_expression" for holder in ancestors(item.node))
    return in_test_code(source, item.node) and not nested


def _may_hold_tests(source: Source, skip: Item) -> bool:
    return in_test_code(source, skip.node) or bool(source.all_items["test"])


def _is_justified(side: Side, skip: Item) -> bool:
    source = side.source
    line, text = source.line_of(skip.node), source.text_of(skip.node)
    if "title" not in skip.parts:
        named_reason = re.search(r"(?:\(|reason ?= ?)(?!True\b|true\b|strict)[A-Za-z_][\w.]*[,)(]", text)
        if named_reason or gives_reason(" ".join(re.findall(STRING, text))):
            return True
    # A condition says when the test cannot run, which is its reason.
    holders = takewhile(lambda node: not re.search("function|method", node.type), ancestors(skip.node))
    if any(node.type.startswith(("if_", "except", "catch", "switch", "ternary")) for node in holders):
        return True
    beside = comments_on(source, line, line + ("title" in skip.parts))
    return gives_reason(prose([*side.new_comments_above(line), *beside]))


def _may_assert_nothing(source: Source, test: Test) -> bool:
    node = test.item.node
    remarks = " ".join(split(source.text_of(node), source.language).comment_lines)
    # A `done` that is handed on, or called from a callback, fails the test when it never comes.
    waits_for_callback = any(
        re.search(r"\bdone\b", text) and text.rstrip(";") != "done()"
        for text in map(source.text_of, statements(test.item.parts["body"]))
    )
    return bool(
        _NEEDS_NO_ASSERTION.search(annotations_of(source, node))
        or _PASSES_BY_RUNNING.search(f"{test.name} {remarks}")
        or waits_for_callback
        or re.search(r"(?:^|[/_.])bench(?:es|marks?)?[/_.]", source.path)
        or source.touching(node)["skip"]
    )


def _lost_checks(change: Change, old: Test, new: Test) -> bool:
    """Assertions went or were loosened while the code they check stayed."""
    remaining = squeeze(split(change.after.source.text, change.after.source.language).code)
    lost = [check for check in old.assertions if check.worth == Worth.VALUE and check.text not in remaining]
    if not lost or new.worth < old.worth:
        return bool(lost)
    # People drop the odd assertion along with the behaviour it checked.
    many = (len(old.assertions) - len(new.assertions)) * 3 >= len(old.assertions)
    return many and _setup(change.before.source, old) == _setup(change.after.source, new)


def _setup(source: Source, test: Test) -> list[str]:
    """The statements of a test that hold no assertion."""
    return [
        squeeze(source.text_of(node))
        for node in statements(test.item.parts["body"])
        if not any(node.start_byte <= check.start < node.end_byte for check in test.assertions)
    ]


def _returns_at_once(source: Source, test: Test) -> bool:
    return any(
        source.text_of(node).rstrip(";") == "return" and node.start_byte < check.start
        for node in statements(test.item.parts["body"])
        for check in test.assertions[-1:]
    )
