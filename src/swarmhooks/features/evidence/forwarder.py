"""Sends records on, away from any hook. The log is the spool: a cursor marks what has arrived.

A record is sent at least once. One process serves one destination, so an outage delays no other.
"""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from swarmhooks.core.envelope import Record, envelope
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.evidence.bus import post
from swarmhooks.features.evidence.delivery import Faulted, Refused, Undelivered
from swarmhooks.features.evidence.reader import Follower, listed, seq_of
from swarmhooks.features.evidence.settings import EVIDENCE, BusConfig
from swarmhooks.features.evidence.spool import Cursor, Spool, destinations
from swarmhooks.system.locks import locked

BATCH_RECORDS = 100
IDLE_SECONDS = 3.0
GIVE_UP_SECONDS = 300.0
"""After this long an outage the process ends. The next event starts another."""
PATIENT_FAULTS = 3
"""After this many server errors, the record itself is suspected."""
REST_SECONDS = 30.0
"""After an answer that must not be retried, no other forwarder starts for this long."""
_POLL_SECONDS = 0.2
_NO_OTEL = 'the otel extra is not installed: pip install ".[otel]" in a clone of swarmhooks'
_LONGEST_RETRY_SECONDS = 10.0


class Forwarder:
    def __init__(self, project: Project, spool: Spool, env: Mapping[str, str], patience: int = 0) -> None:
        self._project = project
        self._spool = spool
        self._env = env
        self._saved = spool.cursor()
        self._follower = Follower(spool.folder, self._saved.chain, self._saved.seq)
        self._batch: list[Record] = []
        self._patience = patience
        self._faults = 0

    @property
    def wanted(self) -> bool:
        return self._spool.folder.is_dir() and self._spool.name in destinations(
            self._project.config(self._env)
        )

    def drain(self) -> int:
        """Sends what is owed, and returns how many records that was. Raises Undelivered."""
        sent = 0
        try:
            while self.wanted and (self._batch or self._next_batch()):
                waiting = len(self._batch)
                self._send()
                sent += waiting
        except Undelivered as error:
            self._save(str(error))
            raise
        self._save()
        return sent

    def is_behind(self) -> bool:
        return next(self._owed(), None) is not None

    def _next_batch(self) -> bool:
        self._save()
        self._batch = list(islice(self._owed(), BATCH_RECORDS))
        if self._follower.missed:
            self._project.log_error(
                f"{self._follower.missed} evidence record(s) were gone before {self._spool.name} took them"
            )
            self._follower.missed = 0
        return bool(self._batch)

    def _owed(self) -> Iterator[Record]:
        for record in self._follower.fresh():
            if self._spool.name in listed(record, "forward_to"):
                yield record

    def _send(self) -> None:
        config = self._project.config(self._env)[EVIDENCE]
        if self._spool.name == "otlp":
            self._export(str(config.otlp.url))
        while self._batch:
            try:
                self._publish(_after_the_fact(self._batch[0]), config.bus)
            except Refused as error:
                self._pass_over(error)
            del self._batch[0]
            self._faults = 0

    def _export(self, url: str) -> None:
        """A refused request is never repeated. Smaller ones follow, until the record at fault is alone."""
        try:
            from swarmhooks.features.evidence.otlp import export
        except ImportError:
            raise Undelivered(_NO_OTEL) from None
        size = len(self._batch)
        while records := self._batch[:size]:
            try:
                if rejected := export(records, url, self._project.root.name):
                    span = f"{seq_of(records[0])} to {seq_of(records[-1])}"
                    self._project.log_error(f"evidence.otlp refused {rejected} of evidence records {span}")
                size *= 2
            except Refused as error:
                if len(records) > 1:
                    size = len(records) // 2
                    continue
                self._pass_over(error)
            del self._batch[: len(records)]

    def _pass_over(self, error: Refused) -> None:
        name, seq = self._spool.name, seq_of(self._batch[0])
        self._project.log_error(f"evidence.{name} refused evidence record {seq}: {error}")

    def _publish(self, record: Record, config: BusConfig) -> None:
        """A bus that takes word of the failure, then fails on the record again, is not merely down."""
        send = partial(post, config=config, env=self._env, origin=self._follower.chain)
        try:
            send(record)
            return
        except Faulted:
            self._faults += 1
            if self._faults <= self._patience:
                raise
        failure = {"error_type": "delivery_failed", "parent_event_id": record["event_id"]}
        with suppress(Refused):
            send(envelope("ErrorOccurred", failure))
        try:
            send(record)
        except Faulted as error:
            raise Refused(str(error)) from None

    def _save(self, error: str = "") -> None:
        seq = seq_of(self._batch[0]) - 1 if self._batch else self._follower.seq
        cursor = Cursor(self._follower.chain, seq, error)
        if cursor != self._saved and self._spool.folder.is_dir():
            with suppress(OSError):
                self._spool.save(cursor)
                self._saved = cursor


def _after_the_fact(record: Record) -> Record:
    """The bus must not believe that we wait for its verdict on a call that is long over."""
    return record | {"evidence_phase": "post_hoc"} if record.get("evidence_phase") == "pre_commit" else record


def forward_now(project: Project, names: list[str], env: Mapping[str, str]) -> dict[str, int]:
    """Does not wait for a forwarder that is backing off: at worst a record arrives twice."""
    sent, failures = {}, []
    for name in names:
        try:
            sent[name] = Forwarder(project, Spool(project.local, name), env).drain()
        except Undelivered as error:
            failures.append(f"evidence.{name}: {error}")
    if failures:
        raise SwarmError(f"{'; '.join(failures)}; the records are kept")
    return sent


def _run_until_idle(forwarder: Forwarder, name: str) -> bool:
    """False when it gave up."""
    last_sent, pause = time.monotonic(), _POLL_SECONDS
    while forwarder.wanted:
        try:
            if forwarder.drain():
                last_sent, pause = time.monotonic(), _POLL_SECONDS
            elif time.monotonic() - last_sent > IDLE_SECONDS:
                return True
        except Undelivered as error:
            if name == "otlp" and isinstance(error, Faulted):
                _rest(forwarder, REST_SECONDS)
                break
            if time.monotonic() - last_sent > GIVE_UP_SECONDS:
                break
            pause = min(pause * 2, _LONGEST_RETRY_SECONDS)
            _rest(forwarder, min(error.retry_after, GIVE_UP_SECONDS) - pause)
        time.sleep(pause)
    return False


def _rest(forwarder: Forwarder, seconds: float) -> None:
    until = time.monotonic() + seconds
    while time.monotonic() < until and forwarder.wanted:
        time.sleep(_POLL_SECONDS)


def forward_job(root: str, folder: str, name: str) -> None:
    project, spool = Project(Path(root)), Spool(Path(folder), name)
    with suppress(OSError):
        while True:
            # The wait outlasts a hook's glance at the lock; a second forwarder gives way.
            with locked(spool.lock_path, wait=_POLL_SECONDS):
                forwarder = Forwarder(project, spool, os.environ, PATIENT_FAULTS)
                idle = _run_until_idle(forwarder, name)
            # A hook that appended just before the release saw the lock held, and started no one.
            if not idle or not forwarder.is_behind():
                return
