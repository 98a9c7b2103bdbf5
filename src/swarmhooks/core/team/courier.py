"""The background job that carries a clone's changes to the server and back, while its agents are at work."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from swarmhooks.core.feature import resolve
from swarmhooks.core.team import address, copy_file
from swarmhooks.core.team.dispatch import LOCK, PULSE, TURN
from swarmhooks.core.team.presence import machine
from swarmhooks.core.team.remote import GRANT_WAIT_SECONDS, Remote, RemoteStore
from swarmhooks.core.team.sqlite_file import TeamFile
from swarmhooks.core.team.store import Unreachable
from swarmhooks.errors import SwarmError
from swarmhooks.system import locks

ROUND_SECONDS = 1.0
_LOOK_SECONDS = 0.05
_LONGEST_PAUSE = 4.0
_LINGER_SECONDS = 300.0
_GIVE_UP_SECONDS = 3600.0
_HANDOVER_SECONDS = 30.0
_CHORES_A_ROUND = 20
_URGENT = "SELECT 1 FROM outbox WHERE verb IN ('claim', 'complete', 'release', 'reopen') LIMIT 1"
_WAITING = "SELECT 1 FROM outbox UNION ALL SELECT 1 FROM chores LIMIT 1"


def run(path: str, root: str, name: str, turn: str) -> None:
    url = os.environ.pop(address.VARIABLE)
    courier = Courier(Path(path), Remote(root, address.split(url)[0], name, lambda: url), turn)
    with suppress(OSError, Unreachable):
        with locks.locked(path + LOCK, wait=_HANDOVER_SECONDS):
            courier.work()
            is_last = courier.has_turn()
            if is_last:
                os.unlink(path + TURN)
        # A hook that wrote just then found the lock taken, and started nobody.
        if is_last and not courier.store.outage and courier.file.read(list, _WAITING):
            courier.round()


class Courier:
    def __init__(self, path: Path, remote: Remote, turn: str) -> None:
        self.store = RemoteStore(lambda create: path, remote)
        self.file = TeamFile(lambda create: path, copy_file.SCHEMA)
        self._turn, self._turn_file, self._pulse = turn, Path(f"{path}{TURN}"), Path(f"{path}{PULSE}")

    def has_turn(self) -> bool:
        with suppress(OSError):
            return self._turn_file.read_text() == self._turn
        return False

    def work(self) -> None:
        worked, pause = time.monotonic(), ROUND_SECONDS / 2
        while self.has_turn() and time.monotonic() - worked < _GIVE_UP_SECONDS:
            if has_worked := self.round():
                worked, pause = time.monotonic(), ROUND_SECONDS / 2
            if not self._is_needed():
                break
            if has_worked:
                self._rest()
            else:
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
        self._pulse.unlink(missing_ok=True)

    def round(self) -> bool:
        try:
            if not self.file.read(list, _URGENT) or self.store.outage:
                self._do_chores()
            began = time.monotonic()
            self.store.exchange.run()
        except Unreachable:
            self._pulse.unlink(missing_ok=True)
            return False
        is_prompt = time.monotonic() - began < GRANT_WAIT_SECONDS
        self._pulse.touch(0o600) if is_prompt else self._pulse.unlink(missing_ok=True)
        return True

    def _rest(self) -> None:
        """A change to the claims goes at once, and the rest with the next round."""
        until = time.monotonic() + ROUND_SECONDS
        while time.monotonic() < until and not self.file.read(list, _URGENT):
            time.sleep(_LOOK_SECONDS)

    def _is_needed(self) -> bool:
        sql = "SELECT max(seen) FROM agents WHERE machine=? AND NOT ended"
        seen = max((row[0] or 0 for row in self.file.read(list, sql, machine())), default=0)
        return self.store.now() - seen < _LINGER_SECONDS or bool(self.file.read(list, _WAITING))

    def _do_chores(self) -> None:
        for number, call in self.file.read(list, f"SELECT * FROM chores LIMIT {_CHORES_A_ROUND}"):
            # First, so that one which crashes this process cannot stop the next courier too.
            with self.file.writing() as copy:
                copy.execute("DELETE FROM chores WHERE number=?", (number,))
            function, *arguments = json.loads(call)
            with suppress(SwarmError, OSError):
                resolve(function)(self.store, *arguments)
