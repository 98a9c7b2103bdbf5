"""A broad catch that does nothing and gives no reason. Each language's query says what is broad."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.features.slop.change import Change, Side, ancestors, in_test_code, statements
from swarmhooks.features.slop.comments import comments_above, comments_on, gives_reason, prose
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.source import Item, Source
from swarmhooks.system.file_kinds import is_test

_IDLE = re.compile(r"pass|\.\.\.|\(\)|;|undefined|void \w+;?|(?:let )?_ = \w+;?")
_DISCARDS = re.compile(r"(?:let |\w+, )?_ :?= (.+\)(?:\.await)?);?|(.+\))\.ok\(\);")
_EXCUSES = re.compile(
    r"best.effort|ignor|fail|optional|may |might |can |error|exception|throw|rais|fine|harmless|safe"
    r"|not |n't|never|forget",
    re.IGNORECASE,
)


def find_in(side: Side) -> Iterator[Finding]:
    source = side.source
    for catch in side.items["catch"]:
        # Tests provoke errors on purpose. One that hides a failed assertion is `weakened-test`.
        if _does_nothing(source, catch) and not (
            in_test_code(source, catch.node) or _is_explained(source, catch)
        ):
            line = source.line_of(catch.parts.get("start", catch.node))
            whole = catch.node.parent if _is_clause(catch) else catch.node
            yield side.finding("swallowed-error", line, source.text_of(whole))


def find(change: Change) -> Iterator[Finding]:
    """Where errors are values: a call whose error was checked, and is now thrown away."""
    before, after = change.before.source, change.after.source
    for old, new in change.hunks if after.language.name in ("go", "rust") and not is_test(after.path) else ():
        for line in (index + 1 for index in new):
            match = _DISCARDS.fullmatch(after.line(line).strip())
            call = match and (match[1] or match[2])
            removed = "\n".join(before.line(index + 1) for index in old) if call else ""
            checked = any(form in removed for form in (f"err := {call}", f"err = {call}", f"{call}?"))
            if call and checked and not gives_reason(prose(change.after.new_comments_above(line))):
                yield change.after.finding("swallowed-error", line, call)


def _is_clause(catch: Item) -> bool:
    return catch.node.type.endswith("_clause")


def _does_nothing(source: Source, catch: Item) -> bool:
    body = [source.text_of(node) for node in statements(catch.parts["body"])] if "body" in catch.parts else []
    if body == ["null"]:  # A promise's fallback value, unless nobody takes it.
        holder = next(node for node in ancestors(catch.node) if node.type != "await_expression")
        return holder.type == "expression_statement"
    # Where errors are values, leaving on one is ordinary control flow.
    return all(
        _IDLE.fullmatch(text) or (_is_clause(catch) and text.rstrip(";") in ("continue", "return"))
        for text in body
    )


def _is_explained(source: Source, catch: Item) -> bool:
    first, last = source.line_of(catch.parts.get("start", catch.node)), source.last_line_of(catch.node)
    if gives_reason(prose(comments_on(source, first, last))):
        return True
    start = source.line_of(catch.node.parent if _is_clause(catch) and catch.node.parent else catch.node)
    nearby = prose([*comments_above(source, start), *comments_on(source, start, first)])
    # A comment above a `try` is about what is tried; one above a match arm is about that arm.
    return gives_reason(nearby) and (catch.node.type == "match_arm" or bool(_EXCUSES.search(nearby)))
