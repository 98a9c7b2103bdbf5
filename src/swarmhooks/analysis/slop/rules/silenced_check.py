"""A blanket lint or type suppression with neither code nor reason."""

from __future__ import annotations

import re
from collections.abc import Iterator

from swarmhooks.analysis.slop.change import Side, quote
from swarmhooks.analysis.slop.comments import comments_above, comments_on, gives_reason, prose
from swarmhooks.analysis.slop.findings import Finding
from swarmhooks.analysis.slop.source import Source

MIN_WORDS_OF_A_REASON_ABOVE = 4

# Whatever follows one of these in its comment is a code or a reason.
_DIRECTIVE = re.compile(
    r"(?:^|#\s*|//\s*)(?P<directive>(?:(?:flake8|ruff): ?)?noqa|(?:type|pyright|ty|pyrefly): ?ignore|#?nosec"
    r"|mypy: ?ignore-errors|pylint: ?(?:disable(?:-next)? ?= ?all|skip-file)|pyre-ignore(?:-all-errors)?"
    r"|(?:es|ox|style)lint-disable(?:-next-line|-line)?|@ts-(?:ignore|nocheck|expect-error)"
    r"|tslint:disable(?:-next-line|-line)?|deno-lint-ignore(?:-file)?|biome-ignore(?:-all)? lint"
    r"|nolint(?:nextline|begin)?(?::all)?|nosonar|nosemgrep|resharper disable all|checkstyle:off|nopmd"
    r"|(?:rubocop|swiftlint):disable(?::\w+)? all|shellcheck disable=all|noinspection all"
    r"|@phpstan-ignore-(?:next-)?line|phpcs:(?:ignore(?:file)?|disable)|luacheck: ignore|yamllint disable)(?![\w-])",
    re.IGNORECASE,
)
_ANNOTATION = re.compile(
    r"#!?\[allow\((?![^\]]*reason)[^\]]*?(?:\bwarnings\b|clippy::all\b)"
    r"|@(?:java\.lang\.)?Suppress(?:Warnings)?\([^)]*\"(?i:all)\""
    r"|#\s*pragma\s+warning\s+disable\s*(?:$|//)"
    r"|SuppressMessage\(\"\*?\", *\"\*?\"\)"
)


def find(side: Side) -> Iterator[Finding]:
    source = side.source
    for comment in side.comments:
        match = _DIRECTIVE.search(comment.text)
        rest = _DIRECTIVE.sub(" ", comment.text) if match else ""
        if match and not (
            re.search(r"\d|\[\w", rest) or gives_reason(rest) or _explained(source, comment.line)
        ):
            evidence = comment.raw + (comment.code or source.line(comment.last_line + 1))
            yield side.finding("silenced-check", comment.line, evidence, directive=match["directive"])
    for annotation in side.items["annotation"]:
        text, line = source.text_of(annotation.node).strip(), source.line_of(annotation.node)
        if _ANNOTATION.match(text) and not (
            gives_reason(prose(comments_on(source, line, line))) or _explained(source, line)
        ):
            yield side.finding("silenced-check", line, text + source.line(line + 1), directive=quote(text))


def _explained(source: Source, line: int) -> bool:
    above = [
        comment
        for comment in comments_above(source, line)
        if not comment.raw.startswith(("/**", "///", "//!"))
    ]
    remark = _DIRECTIVE.sub(" ", prose(above))
    is_header = re.search(r"(?i)copyright|licen[sc]e|^!/", remark)
    return len(remark.split()) >= MIN_WORDS_OF_A_REASON_ABOVE and not is_header and gives_reason(remark)
