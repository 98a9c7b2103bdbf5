"""One exchange with the server: what waited goes out, and what is new comes into the copy."""

from __future__ import annotations

import json
import sqlite3
import threading
import time
from typing import TYPE_CHECKING, Any

from swarmhooks.core.team import address, arrival
from swarmhooks.core.team.copy_file import LINK, Change, Link, link_in, link_of, queue_post
from swarmhooks.core.team.names import Names, clone_id, own_machine
from swarmhooks.core.team.presence import machine
from swarmhooks.core.team.sqlite import CLAIM_WAIT_SECONDS
from swarmhooks.core.team.sqlite_file import TeamFile
from swarmhooks.core.team.store import KEPT_SECONDS, Unreachable, storable
from swarmhooks.locate import repository_of
from swarmhooks.system.git import GitError, git

if TYPE_CHECKING:
    from swarmhooks.core.team.postgres import News, Server
    from swarmhooks.core.team.remote import Remote

_BATCH = 200
_KEPT_OPEN_SECONDS = 3.0
_CLOCK_TOLERANCE = 0.05
_HISTORY_SECONDS = 120.0
_NAME_IT = "set `team.name` to the same word in every clone"


class Exchange:
    """Any number of processes may exchange at once: the server takes each change once."""

    def __init__(self, file: TeamFile, remote: Remote) -> None:
        self._file = file
        self._remote = remote
        self._lock = threading.Lock()
        self._server: Server | None = None
        self._closer: threading.Timer | None = None

    def run(self, change: Change | None = None) -> Any:
        """The answer to `change`, which goes last and is not kept if this fails. Raises `Unreachable`."""
        if not self._lock.acquire(timeout=CLAIM_WAIT_SECONDS):
            raise Unreachable("the team's server is too slow for this many calls at once")
        try:
            return self._run(change)
        except Unreachable as error:
            if not self._link().problem:
                with self._file.writing() as copy:
                    copy.execute("UPDATE link SET problem=? WHERE problem=''", (str(error),))
            raise
        finally:
            self._lock.release()

    def close_soon(self) -> None:
        """Connections are what a server runs out of, and claims come minutes apart."""
        if self._closer:
            self._closer.cancel()
        self._closer = closer = threading.Timer(_KEPT_OPEN_SECONDS, self.close)
        closer.daemon = True
        closer.start()

    def close(self) -> None:
        if self._closer:
            self._closer.cancel()
        with self._lock:
            if self._server:
                self._server.close()

    def _link(self) -> Link:
        return self._file.read(link_in, LINK)

    def _run(self, change: Change | None) -> Any:
        server = self._server = self._server or _server_of(self._remote)
        if not self._link().team:
            team = team_name(self._remote)
            with self._file.writing(CLAIM_WAIT_SECONDS) as copy:
                copy.execute("UPDATE link SET team=? WHERE team=''", (team,))
        while True:
            link, answer = self._link(), None
            sql = f"SELECT stamp, change, made FROM outbox ORDER BY stamp LIMIT {_BATCH}"
            rows = self._file.read(list, sql)
            changes = [_outgoing(link, *row) for row in rows]
            is_last = len(rows) < _BATCH
            changes += [{**change, "age": 0}] if change and is_last else []
            if changes:
                answer = server.apply(link.team, clone_id(link.seed), changes)
            self._fetch(server, [(row[0],) for row in rows])
            if is_last:
                return answer

    def _fetch(self, server: Server, sent: list[tuple[int]]) -> None:
        """What was sent leaves the outbox together with the arrival of its effect."""
        while True:
            link, asked = self._link(), time.time()
            news = server.news(link.team, link.cursor)
            # The server read its clock between the question and the answer.
            skew = min(max(link.skew, news.clock - time.time()), news.clock - asked)
            skew = skew if abs(skew - link.skew) > _CLOCK_TOLERANCE else link.skew
            if not (sent or news.rows or link.problem) and (news.team_id, skew) == (link.team_id, link.skew):
                return
            with self._file.writing(CLAIM_WAIT_SECONDS) as copy:
                now = link_of(copy)
                if now.team_id not in (link.team_id, news.team_id):
                    continue  # Another process has found the team made anew.
                if link.team_id not in ("", news.team_id):
                    if now.team_id == link.team_id:
                        _start_over(copy, news)
                    continue
                if news.is_all:
                    copy.executemany("DELETE FROM outbox WHERE stamp=?", sent)
                _store(copy, now, news)
                copy.execute("UPDATE link SET team_id=?, skew=?, problem=''", (news.team_id, skew))
            if news.is_all:
                return


def team_name(remote: Remote) -> str:
    """Projects in different folders of one repository are different teams."""
    if remote.name:
        return storable(remote.name)
    below = storable(found[1].replace("\\", "/")) if (found := repository_of(remote.root)) else "."
    try:
        if git(remote.root, "rev-parse", "--is-shallow-repository").strip() == b"true":
            raise Unreachable(f"a shallow clone cannot find its team by the first commit; {_NAME_IT}")
        roots = "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"
        first = git(remote.root, *roots, timeout=_HISTORY_SECONDS).decode().strip()
    except GitError:
        raise Unreachable(f"there is no first commit to find the team by; commit, or {_NAME_IT}") from None
    return first if below == "." else f"{first}/{below}"


def _server_of(remote: Remote) -> Server:
    if remote.address == address.UNUSABLE:
        raise Unreachable(f"{address.VARIABLE} or `team.url` must look like postgresql://USER@HOST/DATABASE")
    try:
        from swarmhooks.core.team.postgres import Server
    except ImportError:
        raise Unreachable("a team on a server needs `pip install 'swarmhooks[postgres]'`") from None
    return Server(remote.url)


def _outgoing(link: Link, stamp: int, text: str, made: float) -> Change:
    change = json.loads(text)
    if change["do"] == "post" and (body := json.loads(change["body"])).get("machine") == machine():
        change["body"] = json.dumps({**body, "machine": own_machine(link.seed)})
    return {**change, "stamp": stamp, "age": max(0, time.time() - made)}


def _store(copy: sqlite3.Connection, link: Link, news: News) -> None:
    names = Names(copy, link.seed)
    for number, what, fields in news.rows:
        if number > link.cursor:
            (arrival.store_claim if what == "claim" else arrival.store_post)(copy, names, fields)
    if news.rows:
        copy.execute("UPDATE link SET cursor=max(cursor, ?)", (news.rows[-1][0],))
        copy.execute("DELETE FROM agents WHERE seen<?", (news.clock - KEPT_SECONDS,))
        copy.execute("DELETE FROM posts WHERE lasting=0 AND at<?", (news.clock - KEPT_SECONDS,))


def _start_over(copy: sqlite3.Connection, news: News) -> None:
    """The server has lost the team. Its claims are void, and each clone sends its own lasting posts again."""
    copy.execute("DELETE FROM claims")
    copy.execute("UPDATE link SET team_id=?, cursor=0", (news.team_id,))
    own = "SELECT kind, key, body, at FROM posts WHERE lasting AND NOT arrived ORDER BY number"
    for kind, key, body, at in copy.execute(own).fetchall():
        queue_post(copy, kind, key, body, True, max(0, news.clock - at))
