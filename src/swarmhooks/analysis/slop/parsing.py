"""What `isolated` is given to run. Only the process that runs one loads tree-sitter."""

from __future__ import annotations

from swarmhooks.analysis.slop.findings import Function, Review


def review(path: str, before: str, after: str) -> Review:
    from swarmhooks.analysis.slop.review import review_edit

    return review_edit(path, before, after)


def functions(path: str, text: str) -> list[Function]:
    from swarmhooks.analysis.slop.review import all_functions

    return all_functions(path, text)


def exports(path: str, text: str) -> dict[str, int]:
    from swarmhooks.analysis.slop.review import all_exports

    return all_exports(path, text)
