"""The connection to a team's PostgreSQL. No hook imports this, and no error of psycopg's leaves it."""

from __future__ import annotations

import json
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import psycopg

from swarmhooks.core.team import address
from swarmhooks.core.team.store import KEPT_SECONDS, MAX_POST_BYTES, Unreachable
from swarmhooks.system.waiting import within
from swarmhooks.text.display import one_line, shortened

SERVER_SCHEMA = 1
WAIT_SECONDS = 8
PAGE = 1000
_TOO_OLD = "its tables were made by a newer swarmhooks; upgrade this one"
_SESSION = f"SET statement_timeout = '{WAIT_SECONDS}s'; SET default_transaction_isolation = 'read committed'"
_HAS_TABLES = "SELECT 1 FROM pg_tables WHERE schemaname = 'swarmhooks' AND tablename = 'version'"
_APPLY = "SELECT swarmhooks.apply(%s, %s, %s, %s::jsonb, %s)"
_NEWS = f"""
SELECT version, t.id::text, extract(epoch FROM clock_timestamp())::float8, (
    SELECT coalesce(json_agg(json_build_array(number, what, fields) ORDER BY number), '[]') FROM (
        (SELECT number, 'claim' AS what,
            json_build_array(task, state, holder, worktree, branch, previous, at, expires, reopened) AS fields
            FROM swarmhooks.claims WHERE team = t.id AND number > %(after)s ORDER BY number LIMIT {PAGE})
        UNION ALL
        (SELECT number, 'post', json_build_array(kind, key, left(body, {MAX_POST_BYTES}), at, lasting)
            FROM swarmhooks.posts WHERE team = t.id AND number > %(after)s ORDER BY number LIMIT {PAGE})
        ORDER BY number LIMIT {PAGE}) AS page)
FROM swarmhooks.version LEFT JOIN swarmhooks.teams t ON name = %(team)s
"""


class News(NamedTuple):
    team_id: str
    """Empty until the team's first write."""
    clock: float
    rows: list[tuple[int, str, list[Any]]]

    @property
    def is_all(self) -> bool:
        return len(self.rows) < PAGE


class Server:
    """For one thread at a time. Each call raises `Unreachable` after at most `WAIT_SECONDS`."""

    def __init__(self, url: Callable[[], str]) -> None:
        self._url = url
        self._connection: psycopg.Connection[Any] | None = None

    def apply(self, team: str, sender: str, changes: Sequence[Mapping[str, Any]]) -> Any:
        """All of them or none, and each once however often it is sent. Gives the last one's answer."""
        text = json.dumps(changes, ensure_ascii=False)
        return self._ask(_APPLY, (SERVER_SCHEMA, team, sender, text, KEPT_SECONDS))[0]

    def news(self, team: str, after: int) -> News:
        version, team_id, clock, rows = self._ask(_NEWS, {"team": team, "after": after})
        if version > SERVER_SCHEMA:
            raise self._fault(_TOO_OLD)
        return News(team_id or "", clock, rows)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None

    def _ask(self, sql: str, values: Any) -> Any:
        was_open, used = self._connection is not None, [self._connection]
        self._connection = None

        def ask() -> Any:
            connection = used[0] or self._connect(used)
            return connection.execute(sql, values).fetchone()

        try:
            row = within(WAIT_SECONDS, ask)
        except TimeoutError:
            _cut(used[0])
            why = f"no answer within {WAIT_SECONDS} s"
        except (psycopg.Error, ValueError) as error:
            is_lost = bool(used[0] and used[0].broken)
            if used[0]:
                used[0].close()
            if was_open and is_lost:  # The server may have restarted since it was last used.
                return self._ask(sql, values)
            why = _TOO_OLD if getattr(error, "sqlstate", "") == "SW001" else str(error).partition("\n")[0]
        else:
            self._connection = used[0]
            return row
        # Out here, it has no link to psycopg's error, whose connection holds the password.
        raise self._fault(why)

    def _connect(self, used: list[psycopg.Connection[Any] | None]) -> psycopg.Connection[Any]:
        where, passwords = address.split(self._url())
        options: dict[str, Any] = {name: unquote(value) for name, value in passwords.items()}
        used[0] = connection = psycopg.connect(
            where,
            autocommit=True,
            prepare_threshold=None,
            connect_timeout=WAIT_SECONDS,
            client_encoding="utf8",
            fallback_application_name="swarmhooks",
            **options,
        )
        connection.execute(_SESSION)
        if not connection.execute(_HAS_TABLES).fetchall():
            connection.execute(Path(__file__).with_suffix(".sql").read_bytes())
        if connection.execute(
            "SELECT 1 FROM swarmhooks.version WHERE version > %s", [SERVER_SCHEMA]
        ).rowcount:
            raise ValueError(_TOO_OLD)
        return connection

    def _fault(self, why: str) -> Unreachable:
        where = address.split(self._url())[0].partition("?")[0]
        why = shortened(one_line(why.rpartition("failed: ")[2]), 200)
        return Unreachable(f"the team's server {where} cannot be used ({why})")


def _cut(connection: psycopg.Connection[Any] | None) -> None:
    """Wakes the thread that still waits on it. Closing would free memory under that thread."""
    if connection is not None:
        with suppress(OSError, psycopg.Error), socket.socket(fileno=socket.dup(connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)
