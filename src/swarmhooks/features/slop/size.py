"""The three size rules. They add up the agent's own edits, so other changes to a file never count."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from swarmhooks.features.slop.findings import Edit, Finding
from swarmhooks.features.slop.hunks import common_ends
from swarmhooks.features.slop.lexer import split
from swarmhooks.features.slop.settings import SlopConfig
from swarmhooks.text.languages import Language, language_of

MAX_CLASSES_NAMED = 6
MAX_DISTINCT_LINES = 5000

_CLASS = re.compile(
    r"^[ \t]*(?:(?:[a-z]+(?:\([a-z]+\))?|@\w+) +){0,6}?"
    # What follows the name tells a declaration from `for record in rows` and `struct stat info;`.
    r"(?:class|struct|record(?= +(?:class |struct )?[A-Z]\w*+ *[(<{:]))(?: class| struct)? +(\w++)"
    r"(?=[ \t]*(?:[({<\[:;]|$|(?:extends|implements|with|where|final|permits|private"
    r"|internal|constructor)\b))"
    r"|^[ \t]*(?:type +)?(\w+)(?:\[[^\]\n]*\])? +struct *\{",
    re.MULTILINE,
)
_MAY_DECLARE_CLASS = re.compile("class |struct|record ")
_MAY_HOLD_COMMENT = re.compile(r"#|//|/\*|^\*|--|\"\"\"|'''", re.MULTILINE)
_MAY_BE_CODE_OR_MARK = re.compile(r"[;{}]$|^\W*\w[\w.]*(?:\(.*\)| = .*)$|noqa|type: ignore|eslint-|@ts-")

Net = dict[str, int]
"""How many of each thing were added, less those removed. What was only moved comes to nothing."""


@dataclass
class Tally:
    lines: Net = field(default_factory=dict)
    lines_of_deleted_files: int = 0
    classes: Net = field(default_factory=dict)
    comments: Net = field(default_factory=dict)
    stripped: Net = field(default_factory=dict)
    """Comment lines removed by edits that did nothing else."""

    def add(self, edit: Edit, config: SlopConfig) -> list[Finding]:
        """Counts an edit. Returns a finding for each total that it leaves over its threshold."""
        added, removed = _difference(_lines(edit.before), _lines(edit.after))
        _shift(self.lines, _keyed(added), _keyed(removed))
        if not edit.after:
            self.lines_of_deleted_files += removed.total()
        language, changed_text = language_of(edit.path), "\n".join((*added, *removed))
        findings: list[Finding] = []
        if language and _MAY_DECLARE_CLASS.search(changed_text):
            findings += self._add_classes(edit, language, config)
        if language and (not added or _MAY_HOLD_COMMENT.search(changed_text)):
            findings += self._add_comments(edit, language, config)
        gained = sum(count for count in self.lines.values() if count > 0)
        changed = max(gained, gained - sum(self.lines.values()) - self.lines_of_deleted_files)
        if changed > config.diff_line_threshold:
            values = {"count": changed, "limit": config.diff_line_threshold}
            findings.append(Finding("oversized-diff", edit.path, _first_difference(edit), values))
        return findings

    def bounded(self) -> Tally:
        """Lines past the bound are kept as two sums, so a later move of them is no longer seen as one."""
        for net in (self.lines, self.comments, self.stripped):
            for key in [key for key in net if key not in "+-"][MAX_DISTINCT_LINES:]:
                count = net.pop(key)
                side = "+" if count > 0 else "-"
                net[side] = net.get(side, 0) + count
        return self

    def _add_classes(self, edit: Edit, language: Language, config: SlopConfig) -> Iterator[Finding]:
        bare = split(edit.after, language).bare
        old, new = _classes(split(edit.before, language).bare), _classes(bare)
        _shift(self.classes, Counter(name for name, _ in new), Counter(name for name, _ in old))
        names = [name for name, count in self.classes.items() for _ in range(count)]
        own = next((offset for name, offset in new if self.classes.get(name, 0) > 0), None)
        if own is not None and len(names) > config.class_threshold:
            listed = ", ".join(names[:MAX_CLASSES_NAMED]) + (", …" * (len(names) > MAX_CLASSES_NAMED))
            values: dict[str, str | int] = {
                "count": len(names),
                "limit": config.class_threshold,
                "names": listed,
            }
            yield Finding("too-many-classes", edit.path, bare.count("\n", 0, own) + 1, values)

    def _add_comments(self, edit: Edit, language: Language, config: SlopConfig) -> Iterator[Finding]:
        before, after = split(edit.before, language), split(edit.after, language)
        added, removed = _difference(before.comment_lines, after.comment_lines)
        _shift(self.comments, _keyed(added), _keyed(removed))
        if removed and not added and "".join(before.code.split()) == "".join(after.code.split()):
            prose = Counter({line: count for line, count in removed.items() if not _is_dead_code(line)})
            _shift(self.stripped, _keyed(prose), Counter())
            # The agent may take its own comments out again.
            count = sum(min(n, max(-self.comments.get(key, 0), 0)) for key, n in self.stripped.items())
            if count >= config.comment_strip_threshold:
                yield Finding("comments-stripped", edit.path, _first_difference(edit), {"count": count})


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _difference(old: Sequence[str], new: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
    """The lines added and removed, whatever their order and indent."""
    start, end = common_ends(old, new)
    before, after = (Counter(map(str.strip, lines[start : len(lines) - end])) for lines in (old, new))
    return after - before, before - after


def _keyed(lines: Counter[str]) -> Counter[str]:
    return Counter({f"{zlib.crc32(line.encode()):x}": count for line, count in lines.items()})


def _shift(net: Net, added: Counter[str], removed: Counter[str]) -> None:
    for key in (*added, *(key for key in removed if key not in added)):
        net[key] = net.get(key, 0) + added[key] - removed[key]
        if not net[key]:
            del net[key]


def _classes(bare: str) -> list[tuple[str, int]]:
    matches: Iterable[re.Match[str]] = _CLASS.finditer(bare)
    return [(match[1] or match[2], match.start()) for match in matches]


def _is_dead_code(comment_line: str) -> bool:
    """Commented-out code and suppressions explain nothing, so removing them loses nothing."""
    return _MAY_BE_CODE_OR_MARK.search(comment_line) is not None


def _first_difference(edit: Edit) -> int:
    after = _lines(edit.after)
    return max(min(common_ends(_lines(edit.before), after)[0] + 1, len(after)), 1)
