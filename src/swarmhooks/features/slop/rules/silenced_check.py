"""A blanket lint or type suppression with neither code nor reason."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.features.slop.change import Side, quote
from swarmhooks.features.slop.comments import DOC_MARKERS, comments_on, gives_reason, prose
from swarmhooks.features.slop.findings import Finding
from swarmhooks.system.file_kinds import is_test

MIN_WORDS_OF_A_REASON_ABOVE = 4

# Whatever follows one of these in its comment is a code or a reason.
_DIRECTIVE = re.compile(
    r"\s*(?P<directive>(?:(?:flake8|ruff): ?)?noqa|(?:type|pyright|ty|pyrefly): ?ignore|#?nosec"
    r"|mypy: ?ignore-errors|pylint: ?(?:disable(?:-next)? ?= ?all|skip-file)|pyre-ignore(?:-all-errors)?"
    r"|(?:es|ox|style)lint-disable(?:-next-line|-line)?|@ts-(?:ignore|nocheck|expect-error)"
    r"|tslint:disable(?:-next-line|-line)?|deno-lint-ignore(?:-file)?|biome-ignore(?:-all)? lint"
    r"|nolint(?:nextline|begin)?(?::all)?|nosonar|nosemgrep|resharper disable all|checkstyle:off|nopmd"
    r"|(?:rubocop|swiftlint):disable(?::\w+)? all|shellcheck disable=all|noinspection all|yamllint disable"
    r"|@phpstan-ignore-(?:next-)?line|phpcs:(?:ignore(?:file)?|disable)|luacheck: ignore)(?![\w-])",
    re.IGNORECASE,
)
_NEXT_REMARK = re.compile(r"\s(?:#(?!\d)|//)")
_ANNOTATION = re.compile(
    r"#!?\[allow\((?![^\]]*reason)[^\]]*?(?:\bwarnings\b|clippy::all\b)|#!\[allow\(unused\)"
    r"|@(?:java\.lang\.|file:)?Suppress(?:Warnings)?\([^)]*\"(?i:all)\""
    r"|#?\s*pragma\s+warning\s+disable\s*(?:$|//)"
    r"|SuppressMessage\(\"\*?\", *\"\*?\"\)"
)


def find_in(side: Side) -> Iterator[Finding]:
    source = side.source
    for comment in side.comments:
        directive = _blanket(comment.text)
        # In a test, expecting a type error is the assertion.
        if directive == "@ts-expect-error" and is_test(source.path):
            continue
        if directive and not _explained(side, comment.line):
            evidence = comment.raw + (comment.code or source.line(comment.last_line + 1))
            yield side.finding("silenced-check", comment.line, evidence, directive=directive)
    for line, text in _annotations(side):
        if _ANNOTATION.match(text) and not (
            gives_reason(prose(comments_on(source, line, line))) or _explained(side, line)
        ):
            yield side.finding("silenced-check", line, text + source.line(line + 1), directive=quote(text))


def _blanket(comment: str) -> str | None:
    """One comment may hold several directives, each with its own code, and a reason for them all."""
    remarks = [(_DIRECTIVE.match(remark), remark) for remark in _NEXT_REMARK.split(comment)]
    bare = [
        match["directive"]
        for match, remark in remarks
        if match and not re.search(r"\d|\[\w", remark) and not gives_reason(remark[match.end() :])
    ]
    return (
        bare[0] if bare and not any(gives_reason(remark) for match, remark in remarks if not match) else None
    )


def _annotations(side: Side) -> Iterator[tuple[int, str]]:
    source = side.source
    for item in side.items["annotation"]:
        yield source.line_of(item.node), source.text_of(item.node).strip()
    if not source.language.grammar:
        yield from ((index + 1, source.line(index + 1).strip()) for lines in side.changed for index in lines)


def _explained(side: Side, line: int) -> bool:
    above = [comment for comment in side.new_comments_above(line) if not comment.raw.startswith(DOC_MARKERS)]
    remark = _DIRECTIVE.sub(" ", prose(above))
    is_header = re.search(r"(?i)copyright|licen[sc]e|^!/", remark)
    return len(remark.split()) >= MIN_WORDS_OF_A_REASON_ABOVE and not is_header and gives_reason(remark)
