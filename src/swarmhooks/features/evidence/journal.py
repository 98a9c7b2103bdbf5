"""A project's log as this process writes it: records leave in the order their events came."""

import threading
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.envelope import Record, envelope
from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import Config
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.features.evidence.chain import Chain, gap
from swarmhooks.features.evidence.debt import Debt
from swarmhooks.features.evidence.settings import EVIDENCE
from swarmhooks.features.evidence.spool import Spool, destinations
from swarmhooks.system.locks import WAIT_SECONDS

_MEGABYTE = 1024 * 1024
_RETRY_SECONDS = 0.02

_LOCKED_OUT = Key("evidence:locked-out", int, PROJECT, __name__)


class _Pending(NamedTuple):
    build: Callable[[], list[Record]]
    config: Config
    env: Mapping[str, str]
    events: int = 1


class Journal:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._pending: deque[_Pending] = deque()
        self._turn = threading.Lock()
        self._debt = Debt(lambda: sum(one.events for one in tuple(self._pending)))
        self.is_failing = False
        """The last write did not succeed."""

    def add(self, build: Callable[[], list[Record]], config: Config, env: Mapping[str, str]) -> None:
        """`build` runs at the next flush, which may come after the reply."""
        self._pending.append(_Pending(build, config, env))

    def owe(self, config: Config, env: Mapping[str, str]) -> None:
        """Before a reply that leaves ahead of its record. Should we be killed, the log will admit the gap."""
        if not self._debt.is_kept:
            self._admit(self._debt.take_over(self._project.local), config, env)
        self._debt.note()

    def admit_debt(self, config: Config, env: Mapping[str, str]) -> None:
        """What a killed resident process owed, where none has taken its place."""
        with suppress(OSError):
            self._admit(self._debt.collect(self._project.local), config, env)

    def _admit(self, lost: int, config: Config, env: Mapping[str, str]) -> None:
        if lost:
            self._pending.append(_Pending(lambda: [envelope("ErrorOccurred", gap(lost))], config, env, lost))

    def flush(self) -> None:
        """Each record is written or counted as lost, since the process may end after this."""
        failure = None
        with self._turn:
            while self._pending:
                try:
                    self._write(self._pending[0])
                except SwarmError as error:
                    failure = error
                finally:
                    self._pending.popleft()
                    self._debt.note()
        if failure:
            raise failure

    def _write(self, pending: _Pending) -> None:
        # Work left for after the reply must not bring a deleted project's files back.
        if not self._project.swarm.is_dir():
            return
        records: list[Record] = []
        try:
            records = pending.build()
        finally:
            self._append(records or [envelope("ErrorOccurred", gap(1))], pending)

    def _append(self, records: list[Record], pending: _Pending) -> None:
        try:
            folder = self._project.local
            self._append_to(_chain(folder), records, pending.config[EVIDENCE].max_megabytes * _MEGABYTE)
        except OSError as error:
            self.is_failing = True
            raise SwarmError(
                f"events.jsonl cannot be written ({error.strerror or error}); agents go on unrecorded"
            ) from None
        self.is_failing = False
        for name in destinations(pending.config):
            if any(name in record["metadata"].get("forward_to", ()) for record in records):
                Spool(folder, name).wake(self._project.root, pending.env)

    def _append_to(self, chain: Chain, records: list[Record], max_bytes: int) -> None:
        """A lock that has outlasted one event's patience is only tried, or every event would queue for it."""
        shared = self._project.shared
        is_stuck = shared.find(_LOCKED_OUT) is not None
        try:
            chain.append(records, max_bytes, _RETRY_SECONDS if is_stuck else WAIT_SECONDS)
        except TimeoutError:
            newly = chain.take_lost()
            shared.update(_LOCKED_OUT, lambda lost: lost + newly)
            raise
        if is_stuck and (lost := shared.take(_LOCKED_OUT)):
            chain.append([envelope("ErrorOccurred", gap(lost))], max_bytes)


def addressed(records: list[Record], names: list[str]) -> list[Record]:
    """A record says where it is owed, so that a destination added later is not sent the past."""
    if names:
        for record in records:
            record["metadata"]["forward_to"] = names
    return records


@lru_cache(maxsize=64)
def journal_of(project: Project) -> Journal:
    return Journal(project)


@lru_cache(maxsize=64)
def _chain(folder: Path) -> Chain:
    return Chain(folder)
