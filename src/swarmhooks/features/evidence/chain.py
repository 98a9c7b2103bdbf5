"""Appends records to the hash chain, from any number of processes, and rotates its files."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from swarmhooks.core.envelope import Record, envelope, present
from swarmhooks.core.log_files import (
    HEAD_FILE,
    LIVE_FILE,
    MAX_LINE_BYTES,
    Head,
    link_line,
    read_head,
    read_link,
    rotated_files,
    rotated_path,
    write_head,
)
from swarmhooks.system.locks import OPEN_FLAGS, WAIT_SECONDS, locked

FILES = 8
"""The size limit is shared among this many, so a rotation drops only the oldest eighth."""
_SEAL_BYTES = 2048


def gap(lost: int) -> Record:
    """The metadata of an `ErrorOccurred` that stands in for records which are not there."""
    return {"error_type": "evidence_gap", "records_lost": lost}


def _stood_for(records: Sequence[Record]) -> int:
    """A gap entry that is lost in its turn takes its whole count with it."""
    return sum(record["metadata"].get("records_lost", 1) for record in records)


class Chain:
    """No handle stays open, so a file that was deleted, replaced or rotated needs no special care."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.live = os.fspath(folder / LIVE_FILE)
        self._head_path = os.fspath(folder / HEAD_FILE)
        self._lost = 0

    def append(self, records: Sequence[Record], max_bytes: int, wait: float = WAIT_SECONDS) -> None:
        """Raises OSError when records were lost. The next append that succeeds says how many."""
        unwritten = list(records)
        try:
            with locked(self._head_path, wait=wait) as descriptor:
                writer = _Writer(self, descriptor, max_bytes, records[-1]["metadata"].get("forward_to"))
                try:
                    writer.admit_faults(self._lost)
                    self._lost = 0
                    while unwritten:
                        writer.add(unwritten[0])
                        del unwritten[0]
                except OSError:
                    writer.count_lost(self._lost + _stood_for(unwritten))
                    self._lost, unwritten = 0, []
                    raise
        finally:
            self._lost += _stood_for(unwritten)

    def take_lost(self) -> int:
        """Hands over the count that only this process knows."""
        lost, self._lost = self._lost, 0
        return lost


class _Writer:
    """One turn at the lock. A line is written before the head, so the head is never ahead of the log."""

    def __init__(self, chain: Chain, descriptor: int, max_bytes: int, forward_to: list[str] | None) -> None:
        self._chain = chain
        self._descriptor = descriptor
        self._max_bytes = max_bytes
        self._forward_to = forward_to
        stored = read_head(descriptor)
        self._head = stored or _rebuilt_head(chain.folder)
        if stored is None or stored.size != _size(chain.live):
            self._save(_reconciled(self._head, chain.live))
        self._head_was_lost = stored is None and self._head.seq > 0

    def admit_faults(self, lost_here: int) -> None:
        if self._head_was_lost:
            self.add(self._own("ErrorOccurred", error_type="evidence_head_rebuilt"))
        if lost := self._head.lost + lost_here:
            self.add(self._own("ErrorOccurred", **gap(lost)))
            self._save(self._head._replace(lost=0))

    def count_lost(self, count: int) -> None:
        self._save(self._head._replace(lost=self._head.lost + count))

    def add(self, record: Record) -> None:
        line, digest = self._link(record, self._head.first)
        if self._head.size and self._head.size + len(line) + _SEAL_BYTES > self._max_bytes // FILES:
            self._rotate()
            line, digest = self._link(record, self._head.first)
        self._write(line, digest)

    def _link(self, record: Record, first_kept: int) -> tuple[bytes, str]:
        head = self._head
        if record["event_type"] == "EvidenceSeal":
            record["metadata"] |= {
                "evidence_ref": f"{LIVE_FILE}#{head.seq}",
                "hash": f"sha256:{head.hash}",
                "retention": {
                    "class": "size_bounded",
                    "controller": "user",
                    "max_bytes": self._max_bytes,
                    "first_kept": first_kept,
                },
            }
        return link_line(record, head.seq + 1, head.hash)

    def _write(self, line: bytes, digest: str) -> None:
        head = self._head
        log = os.open(self._chain.live, os.O_WRONLY | os.O_APPEND | os.O_CREAT | OPEN_FLAGS, 0o600)
        try:
            rest = line
            while rest:
                rest = rest[os.write(log, rest) :]
        except OSError:
            os.ftruncate(log, head.size)
            raise
        finally:
            os.close(log)
        self._save(Head(head.chain, digest, head.seq + 1, head.size + len(line), head.first, head.lost))

    def _rotate(self) -> None:
        """The seal says which records are about to go, so that verifying can tell retention from removal."""
        expired = _expired(self._chain.folder, self._max_bytes - self._max_bytes // FILES - self._head.size)
        first_kept = max([self._head.first, *(last_seq + 1 for last_seq, _ in expired)])
        self._write(*self._link(self._own("EvidenceSeal", reason="rotation"), first_kept))
        self._save(self._head._replace(first=first_kept))
        os.replace(self._chain.live, rotated_path(self._chain.folder, self._head.seq))
        self._save(self._head._replace(size=0))
        for _, path in expired:
            with suppress(OSError):
                path.unlink()

    def _own(self, event_type: str, **metadata: object) -> Record:
        return envelope(event_type, present(**metadata, forward_to=self._forward_to))

    def _save(self, head: Head) -> None:
        write_head(self._descriptor, head)
        self._head = head


def _size(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except FileNotFoundError:
        return 0


def _expired(folder: Path, room: int) -> list[tuple[int, Path]]:
    """The oldest rotated files, as many as must go for the rest to fit."""
    files = rotated_files(folder)
    used = _SEAL_BYTES
    while files and (used := used + files[-1][1].stat().st_size) <= room:
        files.pop()
    return files


def _tail(path: str | Path) -> bytes:
    with open(os.open(path, os.O_RDONLY | OPEN_FLAGS), "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 2 * MAX_LINE_BYTES))
        return file.read()


def _reconciled(head: Head, live: str) -> Head:
    """Adopts records that a killed writer finished, and drops the one it did not. Records that the
    head knows and the file lacks stay missing: the chain goes on from the head, and verifying says so."""
    if not (size := _size(live)):
        return head._replace(size=0)
    tail = _tail(live)
    whole, _, torn = tail.rpartition(b"\n")
    if torn and not read_link(torn) and size - len(torn) >= head.size:
        os.truncate(live, size - len(torn))
    elif torn:
        with open(live, "ab") as file:
            file.write(b"\n")
    last = read_link(torn) or read_link(whole)
    if last and last.seq > head.seq:
        head = head._replace(seq=last.seq, hash=last.hash)
    return head._replace(size=_size(live))


def _rebuilt_head(folder: Path) -> Head:
    head = Head(os.urandom(8).hex())
    if not (rotated := rotated_files(folder)):
        return head
    with rotated[0][1].open("rb") as oldest:
        first = read_link(oldest.readline(MAX_LINE_BYTES))
    if last := read_link(_tail(rotated[-1][1])):
        head = head._replace(seq=last.seq, hash=last.hash)
    return head._replace(first=first.seq if first else 1)
