"""Coupled files as an arc diagram: a row for each file, so that labels never overlap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Literal, NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.features.coupling import mining
from swarmhooks.features.coupling.dark_matter import Item, evidence
from swarmhooks.features.coupling.history import NoHistory
from swarmhooks.features.coupling.partners import Partners

MAX_PAIRS = 24
MAX_NAME_CHARS = 38
_MINER_WAIT_SECONDS = 10
_ROW = 24
_GROUP_GAP = 10
_AXIS = 72
_MAX_BULGE = 88


class Pair(NamedTuple):
    one: str
    other: str
    kind: Literal["hidden", "linked", "noted"]
    why: str
    strength: float = 0.2


class Node(NamedTuple):
    path: str
    label: str
    y: int


class Arc(NamedTuple):
    pair: Pair
    curve: str
    width: float


class Graph(NamedTuple):
    nodes: list[Node]
    arcs: list[Arc]
    axis: int
    height: int


def mined_pairs(project: Project) -> list[Pair]:
    """Hidden and visible pairs in turn, so that a cut keeps the strongest of both."""
    try:
        partners = Partners(project.worktree, mining.refresh(project, wait=_MINER_WAIT_SECONDS))
    except NoHistory:
        return []
    hidden, linked = (
        [
            Pair(path, partner.path, "linked" if shown else "hidden", evidence(partner), partner.record.share)
            for path, partner in partners.strongest_pairs(linked=shown)
        ]
        for shown in (False, True)
    )
    return list(filter(None, chain.from_iterable(zip_longest(hidden, linked))))


def noted_pairs(items: Iterable[Item]) -> Iterator[Pair]:
    for item in items:
        files = sorted(item.pair or (name for name in item.files if "/" in name or "." in name))
        if len(files) == 2:
            yield Pair(files[0], files[1], "noted", "listed in dark-matter.md")


def draw(candidates: Iterable[Pair]) -> Graph:
    unique: dict[frozenset[str], Pair] = {}
    for pair in candidates:
        unique.setdefault(frozenset((pair.one, pair.other)), pair)
    pairs = list(unique.values())[:MAX_PAIRS]
    rows: dict[str, int] = {}
    y = _ROW // 2
    for group in _groups(pairs):
        for path in group:
            rows[path], y = y, y + _ROW
        y += _GROUP_GAP
    nodes = [Node(path, _shortened(path), row) for path, row in rows.items()]
    arcs = [_arc(pair, rows[pair.one], rows[pair.other]) for pair in pairs]
    return Graph(nodes, arcs, _AXIS, max(rows.values(), default=0) + _ROW // 2)


def _groups(pairs: list[Pair]) -> Iterator[list[str]]:
    """Connected files, each next to a partner, which keeps the arcs short."""
    neighbours: dict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        neighbours[pair.one].append(pair.other)
        neighbours[pair.other].append(pair.one)
    seen: set[str] = set()

    def walk(path: str) -> Iterator[str]:
        if path not in seen:
            seen.add(path)
            yield path
            for other in neighbours[path]:
                yield from walk(other)

    ends_first = sorted(neighbours, key=lambda path: len(neighbours[path]))
    return filter(None, (list(walk(path)) for path in ends_first))


def _arc(pair: Pair, start: int, end: int) -> Arc:
    x = _AXIS - min(_MAX_BULGE, 10 + abs(end - start) * 2 // 3)
    return Arc(pair, f"M{_AXIS} {start}C{x} {start} {x} {end} {_AXIS} {end}", round(1 + 3 * pair.strength, 1))


def _shortened(path: str) -> str:
    return path if len(path) <= MAX_NAME_CHARS else f"…{path[1 - MAX_NAME_CHARS :]}"
