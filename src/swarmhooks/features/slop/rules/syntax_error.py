"""A file that parsed before the edit and no longer does."""

from __future__ import annotations

import json
import re
import tomllib
import warnings
from collections.abc import Iterator
from dataclasses import replace

from swarmhooks.features.slop.change import Change, Side, quote
from swarmhooks.features.slop.findings import Finding
from swarmhooks.features.slop.lexer import split
from swarmhooks.features.slop.source import Source
from swarmhooks.text.languages import family_of

MAX_PIECES = 8

_FENCE = "```"  # JavaScript's grammar takes fenced code for a template string.
_LENIENT_JSON = re.compile(r"[tj]sconfig|\.vscode/|devcontainer|(?:^|/)\.\w+rc\.|settings|opencode")
_DEFINITION = re.compile(rb"def |async def |class |@")
# The project's Python may be newer than ours. On these lines only the grammar's word counts.
_NEWER_PYTHON = re.compile(
    r"^\s*(?:type \w+|(?:async )?def \w+\[|class \w+\[|except\*? (?:[\w.]*[A-Z]\w*, *)+[\w.]*[A-Z]\w*:|lazy )"
    r"|\b(?i:r?[ft]r?)[\"'].*\{|\b[tT][\"']"
)
# Valid code that a grammar does not know yet, beside a spelling that it does know.
_GRAMMAR_GAPS = {
    "javascript": (
        (r"\bexport type \*", "export *"),
        (r"\bimport\([\"'][^\"'\n]*[\"']\)", "m"),
        (r"(?<=[<,]) ?(?:in out|in|out) (?=[A-Z])", ""),
        (r"(?<=static )accessor |(?<=import )defer ", ""),
        (r"(?<=[\"']) (?:assert|with) ?\{[^{}\n]*\}", ""),
        (r"(?<!&)&(?![&=])", "|"),
        (r"(?<=\s)(?:class|for|in|default|if|else|case|new|delete|this|with)(?==[{\"']|\s*/?>)", "a"),
        (r"\n(?=[ \t]+<[A-Z][^>]*>\(|[ \t]+<\n)", ";\n"),
    ),
    "rust": ((r"\bsafe (?=fn|static)", ""),),
    "java": (
        (r"(?<=import )module ", ""),
        (r"(?:(?<=case )|(?<=instanceof ))(?:\w+\.)+(?=\w+\()|, \w+ _\b", ""),
    ),
    "go": ((r"\bnew\(", "f("),),
}


def find(change: Change) -> Iterator[Finding]:
    before, after = change.before.source, change.after.source
    if not before.text.strip() or (after.language.grammar and _is_plainly_sound(change)):
        return
    error = first_error(after)
    if error and not first_error(before):
        line, detail = error
        changed = change.after.changed
        # The grammar often gives up at the top of whatever holds the mistake.
        if not detail and line <= changed[0].start:
            line = changed[0].start + 1
        line = min(line, len(after.lines))
        yield change.after.finding("syntax-error", line, after.path + after.line(line), detail=quote(detail))


def find_again(source: Source, finding: Finding) -> Finding | None:
    if not (error := first_error(source)):
        return None
    line, detail = error
    # Where the grammar only gives up, the line of the edit is the better guess.
    line = min(line if detail else max(line, finding.line), len(source.lines))
    return replace(finding, line=line, values={"detail": quote(detail)})


def first_error(source: Source) -> tuple[int, str] | None:
    if not source.language.grammar:
        return _data_error(source)
    if source.text.startswith(_FENCE):
        return 1, "a Markdown fence"
    if source.language.name == "python":
        error = _python_error(source.text)
        if error is None:
            return None
        line = error.lineno or 1
        if not _NEWER_PYTHON.search(source.line(line)) and not error.msg.startswith("f-string"):
            return line, error.msg
        if re.match(r"\s*(?:type|def|async def|class) \w+\[[^\]]*=|\s*lazy ", source.line(line)):
            return None  # Newer than the grammar, too.
    return _grammar_error(source)


def _data_error(source: Source) -> tuple[int, str] | None:
    """Some tools allow comments in JSON, and a few a comma at the end of a list."""
    try:
        if source.path.endswith(".toml"):
            tomllib.loads(source.text)
        elif source.language.name == "json" and source.text.strip():
            code = split(source.text, source.language).code
            lenient = _LENIENT_JSON.search(source.path) or code != source.text
            json.loads(re.sub(r",(?=\s*+[}\]])", "", code) if lenient else code)
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        return int(line[1]) if line else len(source.lines), re.sub(r":? \(?(?:at )?line \d.*", "", str(error))
    return None


def _grammar_error(source: Source) -> tuple[int, str] | None:
    if not source.tree.root_node.has_error:
        return _unmatched_tag(source)
    text = source.text
    for gap, spelling in _GRAMMAR_GAPS.get(family_of(source.path), ()):
        text = re.sub(gap, spelling, text)
    source = source if text == source.text else Source(source.path, text, source.language)
    node = source.tree.root_node
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return source.line_of(node), f"missing {node.type}" if node.is_missing else ""


def _unmatched_tag(source: Source) -> tuple[int, str] | None:
    """The grammar lets any tag close any element."""
    for element in source.all_items["element"] if b"</" in source.data else ():
        opened, closed = (source.text_of(element.parts[part]) for part in ("open", "close"))
        return source.line_of(element.parts["close"]), f"<{opened}> is closed by </{closed}>"
    return None


def _python_error(text: str) -> SyntaxError | None:
    """The grammar accepts some Python that Python rejects, such as a bad indent. Compiling runs nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<edit>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def _is_plainly_sound(change: Change) -> bool:
    """Spares compiling a whole Python file when the pieces that hold the changes compile."""
    source = change.after.source
    if source.text.startswith(_FENCE):
        return False
    if source.tree.root_node.has_error or source.language.name != "python":
        return not source.tree.root_node.has_error and not change.after.items["element"]
    if len(change.hunks) > MAX_PIECES:
        return False
    pieces = {_piece_around(change.after, lines) for lines in change.after.changed}
    texts = (b"\n".join(source.lines[first - 1 : last]).decode() for first, last in pieces)
    return not any(_python_error(f"class _:\n{text}" if text[:1] in " \t" else text) for text in texts)


def _piece_around(side: Side, lines: range) -> tuple[int, int]:
    """The first and last line of the function that holds a change, or else of the definitions around it."""
    source = side.source
    for function in side.items["function"]:
        first, last = source.line_of(function.node), source.last_line_of(function.node)
        # With its last line untouched, the edit cannot have left the code after it hanging.
        if first <= lines.start and lines.stop < last:
            return first, last
    earlier = (n for n in range(lines.start, 0, -1) if _DEFINITION.match(source.lines[n - 1]))
    later = (n for n in range(lines.stop + 1, len(source.lines)) if _DEFINITION.match(source.lines[n]))
    return next(earlier, 1), next(later, len(source.lines))
