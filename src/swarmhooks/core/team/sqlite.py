"""The team's store on one machine."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from swarmhooks.core.team.sqlite_file import TeamFile
from swarmhooks.core.team.store import KEPT_SECONDS, Agent, Claim, Post, Unreachable, body_text, storable

T = TypeVar("T")

CLAIM_WAIT_SECONDS = 15.0
MAX_AGENTS = 1000
_RELEASE = "UPDATE claims SET state='released', at=? WHERE state='held'"


class SqliteStore:
    """See `TeamStore`."""

    _POSTS = "SELECT key, body, at, number, 0 FROM posts WHERE kind=?"

    def __init__(self, locate: Callable[[bool], Path]) -> None:
        self._file = TeamFile(locate)
        self.problem: str | None = None

    @property
    def clone(self) -> str:
        return ""

    @property
    def outage(self) -> str:
        return ""

    def refresh(self, *, strict: bool = False) -> None:
        """The file is the store itself."""

    def hurried(self) -> AbstractContextManager[None]:
        return nullcontext()

    def awaits(self, agent_id: str) -> bool:
        return False

    def later(self, function: str, *arguments: str) -> None:
        """Worktrees read each other's files, and need nothing prepared."""

    def now(self) -> float:
        return time.time()

    def claim(
        self, tasks: Sequence[str], agent: Agent, lease: float, *, over: Collection[str] = ()
    ) -> Claim | None:
        agent = agent.stored()
        giving_way = {agent.id, *map(storable, over)}
        with self._file.writing(CLAIM_WAIT_SECONDS) as connection:
            now = self.now()
            for task in tasks:
                old = _claim_of(connection, task)
                if old and old.keeps_out(giving_way, now):
                    continue
                connection.execute(f"{_RELEASE} AND holder=?", (now, agent.id))
                return _put(connection, Claim.after(old, task, "held", agent, now, lease))
        return None

    def complete(self, task: str, agent: Agent, *, held: bool = True) -> bool:
        agent = agent.stored()
        with self._file.writing(CLAIM_WAIT_SECONDS) as connection:
            old = _claim_of(connection, task)
            if old and old.state == "done":
                return old.holder == agent.id
            if held and not (old and old.state == "held" and old.holder == agent.id):
                return False
            _put(connection, Claim.after(old, task, "done", agent, self.now()))
            return True

    def release(self, task: str, holder: str | None = None) -> bool:
        values = self.now(), task, holder and storable(holder)
        with self._file.writing(CLAIM_WAIT_SECONDS) as connection:
            sql = f"{_RELEASE} AND task=? AND holder=coalesce(?, holder)"
            return connection.execute(sql, values).rowcount > 0

    def reopen(self, task: str) -> None:
        with self._file.writing(CLAIM_WAIT_SECONDS) as connection:
            old = _claim_of(connection, task) or Claim(task, "done", "", "", "", "", 0, 0)
            if old.state != "held":
                _put(connection, old._replace(state="released", at=self.now(), reopened=True))

    def claims(self) -> Mapping[str, Claim]:
        return self._read(_claims, "SELECT * FROM claims")

    def report(self, agent: Agent, lease: float) -> None:
        agent = agent.stored()
        try:
            with self._file.writing() as connection:
                now = self.now()
                if not connection.execute("SELECT 1 FROM agents WHERE id=?", (agent.id,)).fetchall():
                    connection.execute("DELETE FROM agents WHERE seen<?", (now - KEPT_SECONDS,))
                    connection.execute("DELETE FROM posts WHERE lasting=0 AND at<?", (now - KEPT_SECONDS,))
                connection.execute("REPLACE INTO agents VALUES (?,?,?,?,?,?,?,?,?,?)", (*agent[:-1], now))
                if agent.ended:
                    connection.execute(f"{_RELEASE} AND holder=?", (now, agent.id))
                renewal = "UPDATE claims SET expires=?, worktree=?, branch=? WHERE state='held' AND holder=?"
                connection.execute(renewal, (now + lease, agent.worktree, agent.branch, agent.id))
        except Unreachable as error:
            self.problem = str(error)

    def agent(self, agent_id: str) -> Agent | None:
        return next(iter(self._read(_agents, "SELECT * FROM agents WHERE id=?", storable(agent_id))), None)

    def agents(self) -> Sequence[Agent]:
        return self._read(_agents, f"SELECT * FROM agents ORDER BY seen DESC LIMIT {MAX_AGENTS}")

    def post(self, kind: str, key: str, body: Mapping[str, Any], *, lasting: bool = False) -> bool:
        key, text = storable(key), body_text(body)
        if self._read(list, "SELECT 1 FROM posts WHERE kind=? AND key=? AND body=?", kind, key, text):
            return True
        try:
            with self._file.writing() as connection:
                values = kind, key, text, self.now(), lasting
                connection.execute("REPLACE INTO posts VALUES (NULL,?,?,?,?,?)", values)
        except Unreachable as error:
            self.problem = str(error)
            return False
        return True

    def find(self, kind: str, key: str) -> Post | None:
        return next(iter(self._read(_posts, f"{self._POSTS} AND key=?", kind, storable(key))), None)

    def posts(self, kind: str, after: int = 0) -> Sequence[Post]:
        return self._read(_posts, f"{self._POSTS} AND number>? ORDER BY number", kind, after)

    def latest(self, kind: str) -> int:
        rows = self._read(list, "SELECT max(number) FROM posts WHERE kind=?", kind)
        return (rows[0][0] or 0) if rows else 0

    def close(self) -> None:
        self._file.close()

    def _read(self, shape: Callable[[list[Any]], T], sql: str, *values: Any) -> T:
        try:
            return self._file.read(shape, sql, *values)
        except Unreachable as error:
            self.problem = str(error)
            return shape([])


def _claim_of(connection: sqlite3.Connection, task: str) -> Claim | None:
    return _claims(connection.execute("SELECT * FROM claims WHERE task=?", (task,)).fetchall()).get(task)


def _put(connection: sqlite3.Connection, claim: Claim) -> Claim:
    connection.execute("REPLACE INTO claims VALUES (?,?,?,?,?,?,?,?,?)", claim)
    return claim


def _claims(rows: list[Any]) -> dict[str, Claim]:
    return {row[0]: Claim._make((*row[:-1], bool(row[-1]))) for row in rows}


def _agents(rows: list[Any]) -> list[Agent]:
    return [Agent._make((*row[:-2], bool(row[-2]), row[-1])) for row in rows]


def _posts(rows: list[Any]) -> list[Post]:
    return [Post(key, json.loads(body), at, number, bool(far)) for key, body, at, number, far in rows]
