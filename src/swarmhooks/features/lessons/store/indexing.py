"""Brings the index up to date with the files, doing only the work that changed lines call for."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable

from swarmhooks.features.lessons.mentions import anchors
from swarmhooks.features.lessons.sameness import fingerprint, is_same
from swarmhooks.features.lessons.store import lines
from swarmhooks.features.lessons.store.lines import Record
from swarmhooks.features.lessons.store.places import (
    NOTED,
    NOTED_RETRACTIONS,
    RETRACTIONS,
    SHARED,
    TEAM,
    TEAM_RETRACTIONS,
)
from swarmhooks.features.lessons.store.records import QUARANTINED, Lesson, fold, lesson_id, strings
from swarmhooks.text.screening import objection
from swarmhooks.text.terms import is_common, terms, words

RETRACTED = "it was retracted"
MAX_INDEXED_CHARACTERS = 2000
_BATCH = 100
_MAX_HURRIED = 200
_MAX_HURRIED_WORDS = 30
_BROKEN = ""
_RETRACTING = (RETRACTIONS, NOTED_RETRACTIONS, TEAM_RETRACTIONS)


def take_lines(database: sqlite3.Connection, source: str, content: bytes) -> str:
    """Marks the lessons whose lines changed as due. Returns what is wrong with the file, if anything."""
    found = {
        hashlib.blake2b(line, digest_size=12).digest(): (number, line)
        for number, line in enumerate(content.splitlines(), 1)
        if line.strip(b" \t\xef\xbb\xbf")
    }
    known = {digest for (digest,) in database.execute("SELECT digest FROM lines WHERE source=?", (source,))}
    keys = []
    for digest in known.difference(found):
        gone = database.execute(
            "DELETE FROM lines WHERE source=? AND digest=? RETURNING key", (source, digest)
        )
        keys += [key for (key,) in gone]
    for digest, (_, line) in found.items():
        if digest not in known:
            torn, record = lines.parse(line)
            for key in _keys(source, record):
                keys.append(key)
                stored = b"" if key == _BROKEN else line[len(torn) :]
                database.execute("INSERT INTO lines VALUES (?, ?, ?, ?)", (source, digest, key, stored))
    database.executemany("INSERT OR IGNORE INTO due VALUES (?)", ((key,) for key in keys))
    if source in _RETRACTING:
        database.execute("INSERT OR IGNORE INTO due SELECT id FROM lessons WHERE fingerprint IN due")
    broken = database.execute("SELECT digest FROM lines WHERE key=? AND source=?", (_BROKEN, source))
    return _describe(source, sorted(found[digest] for (digest,) in broken))


def bring_forward(database: sqlite3.Connection, text: str) -> None:
    """Has the lessons whose lines hold most of the text's telling words indexed next."""
    stems = [stem for stem in dict.fromkeys(words(text)) if not is_common(stem)][:_MAX_HURRIED_WORDS]
    shared = " + ".join(["0", *["(CAST(record AS TEXT) LIKE ?)"] * len(stems)])
    best = f"SELECT key, {shared} AS shared FROM lines WHERE shared ORDER BY shared DESC LIMIT ?"
    database.execute(
        f"UPDATE due SET rowid=-rowid WHERE rowid>0 AND key IN (SELECT key FROM ({best}))",
        (*(f"%{stem}%" for stem in stems), _MAX_HURRIED),
    )


def index_some(database: sqlite3.Connection) -> None:
    counts: Counter[str] = Counter()
    for (key,) in database.execute("SELECT key FROM due ORDER BY rowid LIMIT ?", (_BATCH,)).fetchall():
        database.execute("DELETE FROM due WHERE key=?", (key,))
        number = _forget(database, key, counts)
        query = """SELECT source, record FROM lines
        WHERE key=? AND source NOT IN (?, ?, ?) AND record!=x'' ORDER BY digest"""
        if versions := [
            (source, _load(line)) for source, line in database.execute(query, (key, *_RETRACTING))
        ]:
            _remember(database, number, key, versions, counts)
    database.executemany(
        "INSERT INTO frequencies VALUES (?, ?) ON CONFLICT DO UPDATE SET count=count+excluded.count",
        sorted(counts.items()),
    )


def retractions(database: sqlite3.Connection, identity: str, text: str) -> list[Record]:
    """Those in force against the lesson, by its id or its words."""
    if not database.execute("SELECT 1 FROM lines WHERE source IN (?, ?, ?) LIMIT 1", _RETRACTING).fetchone():
        return []
    query = "SELECT key, record FROM lines WHERE key IN (?, ?) AND +source IN (?, ?, ?)"
    rows = [
        (key, _load(line))
        for key, line in database.execute(query, (identity, fingerprint(text), *_RETRACTING))
    ]
    undone = {undone for _, record in rows for undone in strings(record, "restores")}
    standing = (
        record
        for key, record in rows
        if "restores" not in record
        and str(record.get("id")) not in undone
        # opencode-swarm, which writes no sightings, means its retractions in any case of letters.
        and (key == identity or "sightings" not in record or is_same(_retracted_text(record), text))
    )
    return list({json.dumps(record): record for record in standing}.values())


def _keys(source: str, record: Record | None) -> Iterable[str]:
    if record is None:
        return [_BROKEN]
    if source not in _RETRACTING:
        return filter(None, [lesson_id(record)])
    lists = ("matched_swarm_ids", "matched_hive_ids", "restored_ids", "sightings")
    named = {key for name in lists for key in strings(record, name) if key and key.isprintable()}
    return named | {fingerprint(_retracted_text(record))}


def _retracted_text(record: Record) -> str:
    text = record.get("restored_lesson") or record.get("retracted_lesson") or record.get("normalized_lesson")
    return str(text or "")[:MAX_INDEXED_CHARACTERS]


def _load(line: bytes) -> Record:
    return dict(json.loads(line))


def _forget(database: sqlite3.Connection, identity: str, counts: Counter[str]) -> int | None:
    """Returns the lesson's number, so that it keeps its place in the list."""
    for (number,) in database.execute(
        "DELETE FROM lessons WHERE id=? RETURNING number", (identity,)
    ).fetchall():
        for (indexed,) in database.execute("SELECT terms FROM search WHERE rowid=?", (number,)).fetchall():
            counts.subtract({"", *indexed.split()})
        database.execute("DELETE FROM search WHERE rowid=?", (number,))
        database.execute("DELETE FROM anchors WHERE number=?", (number,))
        return int(number)
    return None


def _remember(
    database: sqlite3.Connection,
    number: int | None,
    identity: str,
    versions: list[tuple[str, Record]],
    counts: Counter[str],
) -> None:
    lesson = _judge(database, identity, versions)
    row = (number, identity, fingerprint(lesson.text[:MAX_INDEXED_CHARACTERS]), json.dumps(lesson))
    number = database.execute("INSERT INTO lessons VALUES (?, ?, ?, ?)", row).lastrowid
    if not lesson.active:
        return
    about = "\n".join([lesson.text, *strings(lesson.record, "triggers")])[:MAX_INDEXED_CHARACTERS]
    about = about.encode(errors="replace").decode()
    found = terms(about)
    # The empty term, which every lesson has, counts the lessons.
    counts.update({"", *found})
    database.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (number, " ".join(found)))
    database.executemany(
        "INSERT INTO anchors VALUES (?, ?, ?)", ((key, lesson.standing, number) for key in anchors(about))
    )


def _judge(database: sqlite3.Connection, identity: str, versions: list[tuple[str, Record]]) -> Lesson:
    """Lines from a clone or another tool are screened here, and their files are left as they are."""
    stored = [version for version in versions if version[0] not in (NOTED, TEAM)]
    record = fold(stored or versions)
    text, status = record["lesson"], str(record["status"])
    if len(text) > MAX_INDEXED_CHARACTERS:
        reason = f"it is over {MAX_INDEXED_CHARACTERS:,} characters long"
    else:
        reason = objection(text) or (RETRACTED if retractions(database, identity, text) else "")
    if status.startswith(QUARANTINED):
        reason = reason or str(record.get("quarantine_reason", ""))
    shared = any(source == SHARED for source, _ in versions)
    return Lesson(identity, text, QUARANTINED if reason else status, reason, shared, record, not stored)


def _describe(source: str, broken: list[tuple[int, bytes]]) -> str:
    if not broken:
        return ""
    number, line = broken[0]
    if line.startswith((b"<<<<<<<", b"=======", b">>>>>>>")):
        return f"{source}:{number} has merge-conflict markers; both sides are read, so delete the markers"
    cause = "a JSON record" if line.decode(errors="ignore").encode() == line else "UTF-8"
    others = f" and {len(broken) - 1} more are" if len(broken) > 1 else " is"
    return f"{source}:{number} is not {cause}; that line{others} kept, but not used"
