"""Finds the lessons that bear on a text, or that name what an agent has touched."""

import json
import os
import time
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.meaning.corpus import Closeness, Corpus
from swarmhooks.features.lessons.comparison import is_alike, is_near_repeat
from swarmhooks.features.lessons.mentions import named_paths, named_roles
from swarmhooks.features.lessons.sameness import fingerprint, is_same
from swarmhooks.features.lessons.store.index import Index
from swarmhooks.features.lessons.store.meaning import lesson_vectors
from swarmhooks.features.lessons.store.records import Lesson, strings
from swarmhooks.system.git import GitError, git
from swarmhooks.text.ranking import Query

# What one search may look at, so that its cost does not grow with the store.
_MAX_POSTINGS = 200
_MAX_RESCORED = 40
_MAX_WORDINGS = 2
_SPARE = 3
_MISSING_FILES = 0.6
_FOR_THIS_ROLE = 1.25
_FOR_OTHER_ROLES = 0.6
_FILE_LIST_SECONDS = 60


class Hit(NamedTuple):
    lesson: Lesson
    relevance: float


def search(
    index: Index, text: str, limit: int, role: str | None = None, *, by_meaning: bool = True
) -> list[Hit]:
    """Best first. Lessons that say the same are given once."""
    vectors = lesson_vectors(index) if by_meaning else None
    version = (index.revision, vectors and vectors.generation, int(time.time()))
    return list(_search(index, vectors, version, text, limit, role))


def named_by(index: Index, keys: Collection[str], limit: int) -> list[Lesson]:
    """Those that name the thing most exactly come first, then the best confirmed and newest."""
    known = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM anchors WHERE key=value)"
    present = sorted(
        (key for (key,) in index.rows(known, json.dumps(list(keys)))), key=_exactness, reverse=True
    )
    return list(_named_by(index, index.revision, tuple(present[:limit]), limit)) if present else []


def varied(lessons: Iterable[Lesson], limit: int) -> list[Lesson]:
    """One that is like a better one gets only the room that is left, and no point is made over and over."""
    kept: list[Lesson] = []
    alike: list[Lesson] = []
    for lesson in lessons:
        if len(kept) == limit:
            break
        (alike if any(is_alike(lesson.text, one.text) for one in kept) else kept).append(lesson)
    for lesson in alike:
        if len(kept) == limit:
            break
        near = [one for one in kept if is_near_repeat(lesson.text, one.text)]
        if len(near) < _MAX_WORDINGS and not any(is_same(lesson.text, one.text) for one in near):
            kept.append(lesson)
    return kept


def varied_hits(hits: Iterable[Hit], limit: int) -> list[Hit]:
    by_id = {hit.lesson.id: hit for hit in hits}
    return [by_id[lesson.id] for lesson in varied((hit.lesson for hit in by_id.values()), limit)]


def twins(index: Index, text: str) -> list[Lesson]:
    """Every stored lesson that says the same, active or not."""
    return [
        lesson for lesson in index.lessons("fingerprint=?", fingerprint(text)) if is_same(lesson.text, text)
    ]


@lru_cache(maxsize=64)
def _named_by(index: Index, revision: str, keys: tuple[str, ...], limit: int) -> tuple[Lesson, ...]:
    best = "SELECT number FROM anchors WHERE key=? ORDER BY standing DESC, number DESC LIMIT ?"
    most = max(_MAX_RESCORED, limit)
    numbers = [number for key in keys for (number,) in index.rows(best, key, most)]
    return tuple(varied(_in_order(index, numbers[:most]).values(), limit))


@lru_cache(maxsize=64)
def _search(
    index: Index, vectors: Corpus | None, version: object, text: str, limit: int, role: str | None
) -> tuple[Hit, ...]:
    """`version` holds the time, so that a deleted file is noticed while the lessons are unchanged."""
    size = _frequencies(index, [""]).get("", 0)
    if not (size and limit):
        return ()
    query = Query.parse(text, size, lambda terms: _frequencies(index, terms))
    rows = dict(_candidates(index, query, max(_MAX_RESCORED, limit)))
    cosines = None
    if closeness := vectors and vectors.closeness(text):
        rows, cosines = _with_closest(index, rows, closeness, limit + _SPARE)
    scores = query.relevance([terms.split() for terms in rows.values()], cosines)
    relevance = {number: score for number, score in zip(rows, scores, strict=True) if score}
    best = sorted(relevance, key=lambda number: (-relevance[number], -number))
    hits = [Hit(lesson, relevance[number]) for number, lesson in _in_order(index, best).items()]
    hits = varied_hits(hits, limit + _SPARE)
    if len(hits) > 1:
        hits.sort(key=lambda hit: -hit.relevance / (1 - hit.relevance) * _weight(index, hit.lesson, role))
    return tuple(varied_hits(hits, limit))


def _frequencies(index: Index, terms: Collection[str]) -> dict[str, int]:
    query = "SELECT term, count FROM frequencies WHERE term IN (SELECT value FROM json_each(?))"
    return dict(index.rows(query, json.dumps(list(terms))))


def _candidates(index: Index, query: Query, limit: int) -> list[tuple[int, str]]:
    """The best by FTS5's BM25 over the query's most telling terms."""
    if sum(query.weights.values()) * 2 < query.floor:
        return []
    chosen: list[str] = []
    postings = 0
    for term in sorted(query.weights, key=lambda term: -query.weights[term]):
        if not chosen or postings + query.frequencies[term] <= _MAX_POSTINGS:
            chosen.append(f'"{term}"')
            postings += query.frequencies[term]
    if postings > _MAX_POSTINGS:
        # One term that many lessons have: ranking them all would cost more than it tells.
        newest = "SELECT rowid, terms FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?"
        others = sorted(query.weights, key=lambda term: -query.weights[term])[1:2]
        both = [row for term in others for row in index.rows(newest, f'{chosen[0]} AND "{term}"', limit)]
        return both or index.rows(newest, chosen[0], limit)
    ranked = "SELECT rowid, terms FROM search WHERE search MATCH ? ORDER BY rank LIMIT ?"
    return index.rows(ranked, " OR ".join(chosen), limit)


def _with_closest(
    index: Index, rows: dict[int, str], closeness: Closeness, count: int
) -> tuple[dict[int, str], list[float | None]]:
    """The candidates' terms with those of the closest lessons, and the cosine of each."""
    query = (
        "SELECT number, id, terms FROM lessons CROSS JOIN search ON search.rowid=number WHERE number IN"
        " (SELECT value FROM json_each(?)"
        " UNION SELECT number FROM json_each(?) JOIN lessons ON lessons.id=value)"
    )
    found = index.rows(query, json.dumps(list(rows)), json.dumps(closeness.best(count * 2)))
    return {number: terms for number, _, terms in found}, [closeness.of(key) for _, key, _ in found]


def _in_order(index: Index, numbers: Iterable[int]) -> dict[int, Lesson]:
    query = "SELECT number, lesson FROM json_each(?) JOIN lessons ON number=value ORDER BY key"
    return dict(index.rows_with_lesson(query, json.dumps(list(numbers))))


def _exactness(key: str) -> tuple[bool, int, str]:
    return not key.endswith("/") and "*" not in key, len(key), key


def _weight(index: Index, lesson: Lesson, role: str | None) -> float:
    weight = lesson.standing
    audience = strings(lesson.record, "applies_to_agents")
    if role and (role in audience or role in named_roles(lesson.text)):
        weight *= _FOR_THIS_ROLE
    elif role and audience:
        weight *= _FOR_OTHER_ROLES
    files = _named_files(lesson.text)
    if files and not any(_exists(index.project.worktree, path) for path in files):
        weight *= _MISSING_FILES
    return weight


@lru_cache(maxsize=1024)
def _named_files(text: str) -> list[str]:
    paths = named_paths(text)
    return [path for path in paths if "*" not in path and not path.endswith("/") and ".." not in path]


def _exists(root: Path, named: str) -> bool:
    """A lesson often gives only the end of a path."""
    if os.path.lexists(os.path.join(root, named)):
        return True
    same_name = _files_by_name(root, int(time.time() / _FILE_LIST_SECONDS)).get(named.rpartition("/")[2], ())
    return any(path.endswith(f"/{named}") and os.path.lexists(os.path.join(root, path)) for path in same_name)


@lru_cache(maxsize=1)
def _files_by_name(root: Path, period: int) -> dict[str, list[str]]:
    try:
        listing = git(root, "ls-files", "-z", timeout=0.5)
    except GitError:
        return {}
    by_name: dict[str, list[str]] = {}
    for path in os.fsdecode(listing).split("\0"):
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    return by_name
