"""The rules over a batch of edits: what the hook and `swarmhooks check` share."""

from __future__ import annotations

import math
import posixpath
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol

from swarmhooks.features.slop import parsing
from swarmhooks.features.slop.exemptions import is_exempt, is_prose, is_waived
from swarmhooks.features.slop.findings import Edit, Finding, Function, Review
from swarmhooks.features.slop.settings import SlopConfig
from swarmhooks.features.slop.size import Tally
from swarmhooks.system.file_kinds import is_generated, is_test
from swarmhooks.system.worker import ParseFailed, isolated
from swarmhooks.text.languages import family_of, language_of

_MAX_FUNCTIONS_COUNTED = 20
MAX_FILES_COMPARED = 40
MAX_MOVE_PAIRS = 2500
COPIED_SHARE = 0.8
SOUGHT_LINES = 5
MAX_SOUGHT_CHARS = 200


class Codebase(Protocol):
    """The rest of the repository, as it is after the edits."""

    def read(self, path: str) -> str | None: ...

    def may_hold(self, functions: Sequence[Function]) -> Iterable[str]:
        """Files that may hold a copy of one of these."""


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    reviews: dict[str, Review] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """For each file that could not be parsed, its name and why."""

    @property
    def removed(self) -> list[str]:
        return [evidence for review in self.reviews.values() for evidence in review.removed]

    @property
    def new_exports(self) -> list[tuple[str, str]]:
        """(path, name), without those that only moved."""
        gone = set(self.removed)
        return [
            (path, name)
            for path, review in self.reviews.items()
            for name in review.exports_added
            if f"export:{name}" not in gone
        ]


def judged(edits: Iterable[Edit], config: SlopConfig) -> list[Edit]:
    """The edits that the rules look at, with a renamed file as one edit."""
    return [
        edit
        for edit in _with_moves_paired(list(edits))
        if edit.before != edit.after
        and not is_generated(edit.path, edit.after or edit.before)
        and not is_exempt(edit.path, config.exempt)
    ]


def measure(edits: Iterable[Edit], tally: Tally, config: SlopConfig) -> list[Finding]:
    """The size rules: at most one finding each."""
    # Shrinking files go first, so that moved code is never counted as new on its way.
    ordered = sorted(
        (edit for edit in edits if not (is_test(edit.path) or is_prose(edit.path))),
        key=lambda edit: len(edit.after) - len(edit.before),
    )
    latest: dict[str, Finding] = {}
    for edit in ordered:
        latest.pop("oversized-diff", None)
        latest |= {found.rule: found for found in tally.add(edit, config) if not is_waived(found, edit.after)}
    return list(latest.values())


def is_copied(edit: Edit, files_holding: Callable[[list[str]], Iterable[str | None]]) -> bool:
    """Whether nearly all that the edit adds stands in one other file, as in the first half of a move."""
    added = _distinct_lines(edit.after) - _distinct_lines(edit.before)
    by_length = sorted((line for line in added if len(line) <= MAX_SOUGHT_CHARS), key=lambda x: (-len(x), x))
    texts = islice(files_holding(by_length[:SOUGHT_LINES]), MAX_FILES_COMPARED) if by_length else ()
    return any(len(added & _distinct_lines(text or "")) >= COPIED_SHARE * len(added) for text in texts)


def _distinct_lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def judge(
    edits: Sequence[Edit],
    codebase: Codebase | None,
    removed_earlier: Sequence[str] = (),
    seconds: float = math.inf,
) -> Verdict:
    """Every rule but the size rules and `dead-export`. Without a codebase, no duplicates are sought."""
    verdict, deadline = Verdict(), time.monotonic() + seconds
    for edit in filter(lambda edit: language_of(edit.path), edits):
        if time.monotonic() > deadline:
            verdict.skipped.append(f"time ran out at {edit.path}; `swarmhooks check` judges the rest")
            break
        try:
            verdict.reviews[edit.path] = isolated(parsing.review, *edit)
        except ParseFailed as error:
            verdict.skipped.append(f"{edit.path} was not checked: {error}")
    moved = Counter([*verdict.removed, *removed_earlier])
    new = [function for review in verdict.reviews.values() for function in review.new_functions]
    copies = list(_copies(new, codebase, deadline)) if new and codebase else []
    in_transit = [function for function, original in copies if function.name == original.name]
    for finding in (finding for review in verdict.reviews.values() for finding in review.findings):
        moved[finding.evidence] -= 1
        if moved[finding.evidence] < 0 and not _was_carried(finding, in_transit, edits):
            verdict.findings.append(finding)
    verdict.findings += _duplicates(copies, in_transit, [*verdict.removed, *removed_earlier], edits)
    return verdict


def _was_carried(finding: Finding, in_transit: Sequence[Function], edits: Sequence[Edit]) -> bool:
    if finding.rule == "narrating-comment":
        example = str(finding.values["example"]).rstrip("…")
        if any(example in edit.before and example not in edit.after for edit in edits):
            return True
    return any(f.path == finding.path and f.line <= finding.line <= f.last_line for f in in_transit)


def _copies(
    new: Sequence[Function], codebase: Codebase, deadline: float
) -> Iterator[tuple[Function, Function]]:
    """Each new function with each older one of the same shape."""
    earlier: dict[str, list[Function]] = {function.shape: [] for function in new}
    own = set(new)
    for path, text, words in islice(_candidates(new, codebase), MAX_FILES_COMPARED * len(new)):
        if time.monotonic() > deadline:
            break
        for function in functions_of(path, text, words):
            if function.shape in earlier and function not in own:
                earlier[function.shape].append(function)
    for function in new:
        yield from ((function, original) for original in earlier[function.shape])
        earlier[function.shape].append(function)


def _candidates(new: Sequence[Function], codebase: Codebase) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Files that have all the anchors of some new function, with the rarest of each one's anchors."""
    families = {family_of(function.path) for function in new}
    homes = [function.path for function in new]
    folder = posixpath.dirname(homes[0])
    for path in sorted(
        {*homes, *codebase.may_hold(new)}, key=lambda path: (not path.startswith(folder), path)
    ):
        if family_of(path) not in families or is_test(path) or is_generated(path):
            continue
        text = codebase.read(path) or ""
        held = [f.anchors for f in new if f.anchors and all(word in text for word in f.anchors)]
        if held and not is_generated(path, text):
            # Each count is a pass over the file, so for many functions the longest anchor has to do.
            few = len(held) <= _MAX_FUNCTIONS_COUNTED
            yield path, text, tuple({min(anchors, key=text.count) if few else anchors[0] for anchors in held})


def functions_of(path: str, text: str, words: tuple[str, ...] = ()) -> list[Function]:
    try:
        return isolated(parsing.functions, path, text, words)
    except ParseFailed:
        return []


def _duplicates(
    copies: Sequence[tuple[Function, Function]],
    in_transit: Sequence[Function],
    removed: Sequence[str],
    edits: Sequence[Edit],
) -> list[Finding]:
    """A copy under the same name is the first half of a move, or what an interface demands."""
    texts = {edit.path: edit.after for edit in edits}
    findings = {
        function: Finding(
            "duplicate-function",
            function.path,
            function.line,
            {"name": function.name, "original": original.name, "where": f"{original.path}:{original.line}"},
            f"{function.path}:{function.name}",
        )
        for function, original in reversed(copies)
        if function not in in_transit and function.shape not in removed
    }
    return [finding for finding in reversed(findings.values()) if not is_waived(finding, texts[finding.path])]


def _with_moves_paired(edits: list[Edit]) -> list[Edit]:
    deleted = {edit.path: edit.before for edit in edits if edit.before and not edit.after}
    created = [edit for edit in edits if edit.after and not edit.before]
    if not deleted or not created:
        return edits
    by_text = {text: path for path, text in deleted.items()}
    lines = (
        {path: set(text.split("\n")) for path, text in deleted.items()}
        if len(deleted) * len(created) <= MAX_MOVE_PAIRS
        else {}
    )
    origins: dict[str, str] = {}
    for edit in created:
        own = set(edit.after.split("\n"))
        similar = (path for path, old in lines.items() if 2 * len(own & old) > max(len(own), len(old)))
        origin = by_text.get(edit.after) or next(similar, None)
        if origin and origin not in origins.values():
            origins[edit.path] = origin
            lines.pop(origin, None)
    return [
        edit._replace(before=deleted[origins[edit.path]]) if edit.path in origins else edit
        for edit in edits
        if edit.path not in origins.values()
    ]
