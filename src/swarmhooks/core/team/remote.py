"""The team's store on a server. A hook only ever touches the clone's copy, which a courier keeps current."""

from __future__ import annotations

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from swarmhooks.core.team import copy_file, waiting
from swarmhooks.core.team.copy_file import LINK, Change, Link, link_in, link_of, queue, queue_post
from swarmhooks.core.team.names import BY_AGENT, Names, clone_id
from swarmhooks.core.team.sqlite import SqliteStore
from swarmhooks.core.team.sqlite_file import TeamFile
from swarmhooks.core.team.store import (
    MAX_POST_BYTES,
    Agent,
    Claim,
    Pending,
    Unreachable,
    body_text,
    storable,
)

if TYPE_CHECKING:
    from swarmhooks.core.team.dispatch import Dispatch
    from swarmhooks.core.team.exchange import Exchange

GRANT_WAIT_SECONDS = 0.25
"""How long a hook waits for a claim, and only while the server has been answering at once."""
_RETRY_SECONDS = 5.0
_LINK_SECONDS = 0.1


class Remote(NamedTuple):
    root: str
    address: str
    """Without a password."""
    name: str
    """`team.name`."""
    url: Callable[[], str]


class RemoteStore(SqliteStore):
    """See `TeamStore`. Without a `dispatch`, nothing moves between calls of `refresh`."""

    _POSTS = "SELECT key, body, at, number, arrived FROM posts WHERE kind=?"

    def __init__(
        self, locate: Callable[[bool], Path], remote: Remote, dispatch: Dispatch | None = None
    ) -> None:
        super().__init__(locate)
        self._file = TeamFile(locate, copy_file.SCHEMA)
        self.remote = remote
        self._dispatch = dispatch
        self._exchange: Exchange | None = None
        self._thread = threading.local()
        self._failed_at = -_RETRY_SECONDS
        self._link = 0.0, Link()

    @property
    def link(self) -> Link:
        """An event asks several times, and it seldom changes."""
        read_at, link = self._link
        if not link.seed or time.monotonic() - read_at > _LINK_SECONDS:
            self._link = _, link = time.monotonic(), self._read(link_in, LINK)
        return link

    @property
    def clone(self) -> str:
        if not self.link.seed:
            self._keep(lambda copy: None)
        return clone_id(self.link.seed)

    @property
    def outage(self) -> str:
        return self.link.problem

    @property
    def backlog(self) -> int:
        return sum(row[0] for row in self._read(list, "SELECT count(*) FROM outbox"))

    @property
    def exchange(self) -> Exchange:
        from swarmhooks.core.team.exchange import Exchange

        self._exchange = self._exchange or Exchange(self._file, self.remote)
        return self._exchange

    def now(self) -> float:
        return time.time() + self.link.skew

    def refresh(self, *, strict: bool = False) -> None:
        if strict:
            self._ask(None)
        elif time.monotonic() - self._failed_at > _RETRY_SECONDS:
            with suppress(Unreachable):
                self._ask(None)

    @contextmanager
    def hurried(self) -> Iterator[None]:
        before, self._thread.hurried = self._is_hurried, True
        try:
            yield
        finally:
            self._thread.hurried = before

    def awaits(self, agent_id: str) -> bool:
        sql = "SELECT 1 FROM outbox WHERE verb='claim' AND subject=?"
        return bool(self._read(list, sql, storable(agent_id)))

    def claim(
        self, tasks: Sequence[str], agent: Agent, lease: float, *, over: Collection[str] = ()
    ) -> Claim | None:
        agent, giving_way = agent.stored(), {storable(name) for name in over if name}
        with self._file.writing() as copy:
            names = _names(copy)
            change = _change("claim", tasks, agent, names.enrol(agent))
            change |= {"lease": lease, "over": sorted(map(names.there, giving_way))}
            _withdraw(copy, agent.id)
            if self._is_hurried:
                queue(copy, change, agent.id)
        if self._is_hurried:
            return self._granted_soon(tasks, agent.id, giving_way)
        from swarmhooks.core.team.arrival import claim_from

        if not (granted := self._ask(change)):
            return None
        with self._file.writing() as copy:
            return claim_from(_names(copy), granted)

    def complete(self, task: str, agent: Agent, *, held: bool = True) -> bool:
        agent = agent.stored()
        with self._file.writing() as copy:
            change = _change("complete", [task], agent, _names(copy).enrol(agent)) | {"held": held}
        return self._decide(change, agent.id)

    def release(self, task: str, holder: str | None = None) -> bool:
        holder = holder and storable(holder)
        with self._file.writing() as copy:
            change = _change("release", [task], None, holder and _names(copy).there(holder))
            _withdraw(copy, holder)
        return self._decide(change, holder)

    def reopen(self, task: str) -> None:
        self._decide(_change("reopen", [task], None, None), None)

    def claims(self) -> Mapping[str, Claim]:
        # In this order, a change that the courier delivers in between is counted twice rather than never.
        changes = self._read(waiting.changes_in, waiting.CHANGES)
        return waiting.after(super().claims(), changes) if changes else super().claims()

    def report(self, agent: Agent, lease: float) -> None:
        """Only the server renews a lease, so a clone that is cut off sees its own claims lapse."""
        agent, now = agent.stored(), self.now()

        def write(copy: sqlite3.Connection) -> None:
            names = _names(copy)
            there, parent = names.enrol(agent), agent.parent and names.there(agent.parent)
            copy.execute("REPLACE INTO agents VALUES (?,?,?,?,?,?,?,?,?,?)", (*agent[:-1], now))
            body = agent.role, agent.worktree, agent.branch, agent.host, agent.model, parent, agent.ended
            post = {"do": "report", "kind": "", "key": there, "body": json.dumps(body), "lasting": False}
            place = {"worktree": agent.worktree, "branch": agent.branch, "here": agent.id}
            queue(copy, {**post, **place, "lease": lease, "ended": agent.ended}, there)
            _withdraw(copy, agent.id if agent.ended else None)

        self._keep(write)

    def post(self, kind: str, key: str, body: Mapping[str, Any], *, lasting: bool = False) -> bool:
        key, text, now = storable(key), body_text(body), self.now()
        same = "SELECT 1 FROM posts WHERE kind=? AND key=? AND body=? AND NOT arrived"
        if self._read(list, same, kind, key, text):
            return True
        if len(text) > MAX_POST_BYTES:
            self.problem = f"a {kind} record of over {MAX_POST_BYTES // 1024} KiB is not shared with the team"
            return False

        def write(copy: sqlite3.Connection) -> None:
            copy.execute("REPLACE INTO posts VALUES (NULL,?,?,?,?,?,0)", (kind, key, text, now, lasting))
            queue_post(copy, kind, _names(copy).there(key) if kind in BY_AGENT else key, text, lasting)

        return self._keep(write)

    def adopt(self, posts: Sequence[tuple[str, str, str, float]]) -> None:
        """Lasting posts from an earlier store. They keep their times, so a teammate's newer ones stand."""

        def write(copy: sqlite3.Connection) -> None:
            for kind, key, text, at in posts:
                copy.execute("REPLACE INTO posts VALUES (NULL,?,?,?,?,1,0)", (kind, key, text, at))
                queue_post(copy, kind, key, text, True, max(0, time.time() - at))

        self._keep(write)

    def later(self, function: str, *arguments: str) -> None:
        call = json.dumps([function, *arguments])
        self._keep(lambda copy: copy.execute("REPLACE INTO chores VALUES (NULL,?)", (call,)))

    def close(self) -> None:
        if self._exchange:
            self._exchange.close()
        super().close()

    @property
    def _is_hurried(self) -> bool:
        return getattr(self._thread, "hurried", False)

    def _keep(self, write: Callable[[sqlite3.Connection], object]) -> bool:
        try:
            with self._file.writing() as copy:
                write(copy)
        except Unreachable as error:
            self.problem = str(error)
            return False
        self._wake()
        return True

    def _wake(self) -> None:
        if self._dispatch:
            try:
                self._dispatch.ensure(is_failing=bool(self.outage))
            except OSError as error:
                self.problem = f"nothing can be sent to the team's server: {error.strerror}"

    def _ask(self, change: Change | None) -> Any:
        try:
            return self.exchange.run(change)
        except Unreachable:
            self._failed_at = time.monotonic()
            raise
        finally:
            self._link = 0.0, Link()
            self.exchange.close_soon()

    def _decide(self, change: Change, holder: str | None) -> bool:
        if not self._is_hurried:
            return bool(self._ask(change))
        self._keep(lambda copy: queue(copy, {**change, "here": holder}, None))
        claim = self.claims().get(change["tasks"][0])
        return claim is not None and claim.state != "held" and holder in (None, claim.holder)

    def _granted_soon(self, tasks: Sequence[str], me: str, giving_way: Collection[str]) -> Claim | None:
        """The request is in the outbox. The copy can refuse a claim, but only the server grants one."""
        self._wake()
        is_prompt = self._dispatch is not None and self._dispatch.is_prompt()
        deadline = time.monotonic() + GRANT_WAIT_SECONDS * is_prompt
        while self.awaits(me) and time.monotonic() < deadline:
            time.sleep(0.005)
        is_answered = not self.awaits(me)
        now, known = self.now(), list(map(self.claims().get, tasks))
        if is_answered:
            return next((one for one in known if one and one.holder == me and one.is_held(now)), None)
        if all(one and one.keeps_out({me, *giving_way}, now) for one in known):
            self._keep(lambda copy: _withdraw(copy, me))
            return None
        raise Pending("the team's server has not granted the claim yet")


def _names(copy: sqlite3.Connection) -> Names:
    return Names(copy, link_of(copy).seed)


def _change(verb: str, tasks: Sequence[str], agent: Agent | None, holder: str | None) -> Change:
    place = {"worktree": agent.worktree, "branch": agent.branch} if agent else {}
    keys = list(map(storable, tasks))
    return {"do": verb, "id": os.urandom(16).hex(), "tasks": keys, "holder": holder, **place}


def _withdraw(copy: sqlite3.Connection, agent_id: str | None) -> None:
    copy.execute("DELETE FROM outbox WHERE verb='claim' AND subject=?", (agent_id,))
