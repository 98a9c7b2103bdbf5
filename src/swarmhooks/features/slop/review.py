"""Runs the rules that need only one file. Parses natively, so call it through `isolated`."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from swarmhooks.features.slop import FILE_RULES
from swarmhooks.features.slop.change import Change, Side, annotations_of, in_test_code, name_of, surplus
from swarmhooks.features.slop.exemptions import is_waived
from swarmhooks.features.slop.findings import Finding, Function, Review
from swarmhooks.features.slop.hunks import hunks_between
from swarmhooks.features.slop.rules import elided_code, syntax_error, unused_import, weakened_test
from swarmhooks.features.slop.shapes import functions_in
from swarmhooks.features.slop.source import Item, Source
from swarmhooks.text.languages import language_of

MAX_PLACES_LOOKED_UP = 100

_REGISTERED = re.compile(r"@|no_mangle|bindgen|pyfunction|proc_macro|command")
_RULES = [import_module(f"swarmhooks.features.slop.rules.{rule.replace('-', '_')}") for rule in FILE_RULES]
# `find_in` gives faults that one version shows. They are the edit's only if the version before had fewer.
_FAULTS: list[Callable[[Side], Iterable[Finding]]] = [
    one.find_in for one in _RULES if hasattr(one, "find_in")
]
_COMPARISONS: list[Callable[[Change], Iterable[Finding]]] = [
    one.find for one in _RULES if hasattr(one, "find") and one not in (elided_code, syntax_error)
]
_JUDGED_AGAIN = {
    "syntax-error": syntax_error.find_again,
    "unused-import": unused_import.find_again,
    "weakened-test": weakened_test.find_again,
}


def review_edit(path: str, before: str, after: str) -> Review:
    change = _change(path, before, after)
    if not change.hunks:
        return Review()
    broken = list(syntax_error.find(change))
    findings = [*elided_code.find(change), *broken]
    if broken:  # The tree of a broken file would mislead every other rule.
        return Review(_standing(findings, after))
    old, new = ([fault for find in _FAULTS for fault in find(side)] for side in (change.before, change.after))
    added, removed = surplus(new, old, _evidence), surplus(old, new, _evidence)
    # A fault whose surroundings were edited is still the old fault.
    findings += surplus(added, removed, _kind)
    findings += [finding for find in _COMPARISONS for finding in find(change)]
    gone = (
        *(_digest(finding.evidence) for finding in removed),
        *(function.shape for function in _functions_only_in(change.before, change.after)),
        *(f"export:{name}" for name in _exports_only_in(change.before, change.after)),
    )
    gained = _functions_only_in(change.after, change.before), _exports_only_in(change.after, change.before)
    return Review(_standing(findings, after), gone, *gained)


def still_standing(path: str, text: str, findings: Iterable[Finding]) -> list[Finding]:
    """Those of a file's earlier findings that its text alone still shows, each at its present line."""
    source = _source(path, text)
    return [
        again
        for finding in findings
        if finding.rule in _JUDGED_AGAIN and (again := _JUDGED_AGAIN[finding.rule](source, finding))
    ]


def functions_holding(path: str, text: str, words: tuple[str, ...]) -> list[Function]:
    """The functions that hold one of the words; with no words, every function."""
    source = _source(path, text)
    places = [match.span() for word in words for match in re.finditer(re.escape(word.encode()), source.data)]
    items = source.items(places) if 0 < len(places) <= MAX_PLACES_LOOKED_UP else source.all_items
    return list(functions_in(source, items["function"]))


def all_exports(path: str, text: str) -> dict[str, int]:
    source = _source(path, text)
    return _exports(source, source.all_items["export"])


def _exports(source: Source, items: Iterable[Item]) -> dict[str, int]:
    """The line of each name. What a framework or a linker finds by its annotation is left out."""
    return {
        source.text_of(node): source.line_of(node)
        for node, parts in items
        if ("top" not in parts or parts["top"].parent == source.tree.root_node)
        and not in_test_code(source, node)
        and not _REGISTERED.search(annotations_of(source, node.parent or node))
    }


# One edit's result is the next one's starting point, so its tree is kept.
@lru_cache(maxsize=16)
def _source(path: str, text: str) -> Source:
    language = language_of(path)
    if language is None:
        raise ValueError(f"{path} is in no language that the rules know")
    return Source(path, text, language)


def _change(path: str, before: str, after: str) -> Change:
    old, new = _source(path, before), _source(path, after)
    hunks = hunks_between(*(source.lines if source.lines[-1] else source.lines[:-1] for source in (old, new)))
    if new.language.grammar:
        new.parse_from(old, hunks)
    return Change(Side(old, [hunk.old for hunk in hunks]), Side(new, [hunk.new for hunk in hunks]), hunks)


def _functions_only_in(side: Side, other: Side) -> tuple[Function, ...]:
    shared = {name_of(other.source, item) for item in other.items["function"]}
    own = (item for item in side.items["function"] if name_of(side.source, item) not in shared)
    return tuple(functions_in(side.source, own))


def _exports_only_in(side: Side, other: Side) -> tuple[str, ...]:
    shared = {other.source.text_of(item.node) for item in other.items["export"]}
    own = (item for item in side.items["export"] if side.source.text_of(item.node) not in shared)
    return tuple(_exports(side.source, own))


def _evidence(finding: Finding) -> str:
    return finding.evidence


def _kind(finding: Finding) -> tuple[object, ...]:
    return finding.rule, finding.values.get("directive"), finding.values.get("how")


def _digest(evidence: str) -> str:
    return hashlib.blake2b(evidence.encode(), digest_size=8).hexdigest()


def _standing(findings: Iterable[Finding], text: str) -> tuple[Finding, ...]:
    kept = (
        replace(found, evidence=_digest(found.evidence)) for found in findings if not is_waived(found, text)
    )
    return tuple(sorted(kept, key=lambda finding: finding.line))
