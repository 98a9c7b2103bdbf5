"""What `isolated` is given to run. Only the process that runs one loads tree-sitter."""

from __future__ import annotations

from swarmhooks.features.slop.findings import Finding, Function, Review


def review(path: str, before: str, after: str) -> Review:
    from swarmhooks.features.slop.review import review_edit

    return review_edit(path, before, after)


def standing(path: str, text: str, findings: list[Finding]) -> list[Finding]:
    from swarmhooks.features.slop.review import still_standing

    return still_standing(path, text, findings)


def functions(path: str, text: str, words: tuple[str, ...]) -> list[Function]:
    from swarmhooks.features.slop.review import functions_holding

    return functions_holding(path, text, words)


def exports(path: str, text: str) -> dict[str, int]:
    from swarmhooks.features.slop.review import all_exports

    return all_exports(path, text)
