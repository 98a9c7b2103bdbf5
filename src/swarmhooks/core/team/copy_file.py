"""A clone's copy of a team that lives on a server, with the changes that wait to be sent."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

SCHEMA = """
CREATE TABLE IF NOT EXISTS posts (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, key TEXT, body TEXT,
    at REAL, lasting INTEGER, arrived INTEGER, UNIQUE (kind, key));
CREATE TABLE IF NOT EXISTS outbox (stamp INTEGER PRIMARY KEY AUTOINCREMENT, verb TEXT, subject TEXT,
    change TEXT, made REAL, UNIQUE (verb, subject));
CREATE TABLE IF NOT EXISTS chores (number INTEGER PRIMARY KEY AUTOINCREMENT, call TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS names (here TEXT PRIMARY KEY, there TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS link (seed TEXT, team TEXT, team_id TEXT, cursor INTEGER, skew REAL, problem TEXT);
INSERT INTO link SELECT hex(randomblob(8)), '', '', 0, 0, '' WHERE NOT EXISTS (SELECT 1 FROM link);
"""
LINK = "SELECT * FROM link"
Change = dict[str, Any]
"""What `swarmhooks.apply` in postgres.sql takes."""


class Link(NamedTuple):
    seed: str = ""
    team: str = ""
    """Its name on the server, once that has been worked out."""
    team_id: str = ""
    cursor: int = 0
    """The number of the server's last change that is in the copy."""
    skew: float = 0
    """How far the server's clock is ahead."""
    problem: str = ""
    """The first fault since the last exchange that worked."""


def link_in(rows: list[Any]) -> Link:
    return Link._make(rows[0]) if rows else Link()


def link_of(copy: sqlite3.Connection) -> Link:
    return link_in(copy.execute(LINK).fetchall())


def queue(copy: sqlite3.Connection, change: Mapping[str, Any], subject: str | None, age: float = 0) -> None:
    """It replaces a waiting change of the same verb and subject, so an outage costs little room."""
    now = time.time()
    last = copy.execute("SELECT max(seq) FROM sqlite_sequence WHERE name='outbox'").fetchone()[0] or 0
    # From the clock, so that a copy which was baked into an image does not repeat its twins' stamps.
    values = max(last + 1, int(now * 1e6)), change["do"], subject, json.dumps(change), now - age
    copy.execute("REPLACE INTO outbox VALUES (?,?,?,?,?)", values)


def queue_post(
    copy: sqlite3.Connection, kind: str, key: str, text: str, lasting: bool, age: float = 0
) -> None:
    change = {"do": "post", "kind": kind, "key": key, "body": text, "lasting": bool(lasting)}
    queue(copy, change, f"{kind} {key}", age)
