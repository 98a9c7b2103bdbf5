"""Walks the chain and names each record that was changed, removed or reordered."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from swarmhooks.core.log_files import GENESIS, HEAD_FILE, LIVE_FILE, Head, Link, hash_of, read_link
from swarmhooks.core.project import Project
from swarmhooks.features.evidence.reader import LogFile, log_folders, parse, snapshot

MAX_BREAKS = 100

Fault = Literal["changed", "removed", "reordered", "inserted", "unanchored"]


@dataclass(frozen=True)
class Break:
    fault: Fault
    seq: int
    file: str
    line: int
    message: str
    event_id: str | None = None


@dataclass
class Verdict:
    records: int = 0
    first: int | None = None
    last: int | None = None
    head: str | None = None
    """The last record's hash. Kept somewhere else, it pins everything up to that record."""
    breaks: list[Break] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the log itself admits, and what a crash left behind."""


@dataclass(frozen=True)
class _Line:
    file: str
    number: int
    content: bytes

    def broken(self, fault: Fault, seq: int, message: str) -> Break:
        record = parse(self.content) if fault != "removed" else None
        return Break(fault, seq, self.file, self.number, message, record["event_id"] if record else None)


def verify(folder: Path, anchor: str | None = None) -> Verdict:
    """`anchor` is the hash of a record that must be in the chain."""
    with snapshot(folder) as (head, files):
        walk = _Walk(head, anchor and anchor.lower().removeprefix("sha256:"))
        for line in _lines(files):
            walk.step(line)
    return walk.finish()


def verify_project(project: Project, env: Mapping[str, str], anchor: str | None = None) -> Verdict:
    """Every log of the project, as one verdict."""
    main, *others = log_folders(project, env)
    verdict = verify(main, anchor)
    for folder in others:
        other = verify(folder)
        verdict.breaks += (replace(found, file=str(folder / found.file)) for found in other.breaks)
        verdict.notes += (f"a second log of {other.records} record(s) is in {folder}", *other.notes)
    return verdict


def _lines(files: list[LogFile]) -> Iterator[_Line]:
    for file in files:
        for number, content in enumerate(file.lines(), 1):
            yield _Line(file.name, number, content)


def _removed(first: int, last: int) -> str:
    return f"record {first} was removed" if first == last else f"records {first} to {last} were removed"


class _Walk:
    def __init__(self, head: Head | None, anchor: str | None) -> None:
        self._head = head
        self._anchor = anchor
        self._verdict = Verdict()
        self._seq = 0
        self._hash: str | None = None
        """None where the record before is unknown or already named as broken."""
        self._start: _Line | None = None
        self._previous = _Line(LIVE_FILE, 0, b"")
        self._first_kept = 1
        self._gaps: list[tuple[int, range]] = []
        self._unreadable: list[_Line] = []

    def step(self, line: _Line) -> None:
        link = read_link(line.content)
        if link is None or hash_of(line.content) != link.hash:
            self._set_aside(line, link)
        elif link.seq <= self._seq:
            self._out_of_place(line, link)
        else:
            self._follow(line, link)

    def finish(self) -> Verdict:
        verdict, head = self._verdict, self._head
        if self._unreadable:
            self._explain_unreadable(head.seq + 1 if head else self._seq + 1)
        self._check_end()
        if verdict.breaks and head:  # The newest seal may be among the damage.
            self._first_kept = max(self._first_kept, head.first)
        if self._start and verdict.first and verdict.first > self._first_kept:
            message = _removed(self._first_kept, verdict.first - 1)
            verdict.breaks.insert(0, self._start.broken("removed", self._first_kept, message))
        if self._anchor:
            self._add(self._previous.broken("unanchored", self._seq, "no record has the anchor's hash"))
        return verdict

    def _set_aside(self, line: _Line, link: Link | None) -> None:
        """Whether it is a changed record or an extra line shows only at the next sound record."""
        unfinished = link is None and line.file == LIVE_FILE and not line.content.endswith(b"\n")
        if unfinished and self._seq >= (self._head.seq if self._head else 0):
            self._verdict.notes.append("the last line is an interrupted write; the next event clears it")
        elif len(self._unreadable) < MAX_BREAKS:
            self._unreadable.append(line)

    def _explain_unreadable(self, next_seq: int) -> None:
        if self._start is None:
            self._seq = max(next_seq - len(self._unreadable) - 1, 0)
            self._start, self._verdict.first = self._unreadable[0], self._seq + 1
        for line in self._unreadable:
            if self._seq + 1 < next_seq:
                self._seq, self._hash = self._seq + 1, None
                self._add(line.broken("changed", self._seq, f"record {self._seq} was changed"))
            else:
                self._add(line.broken("inserted", self._seq, f"a line was inserted after record {self._seq}"))
        self._previous = self._unreadable[-1]
        self._unreadable.clear()

    def _follow(self, line: _Line, link: Link) -> None:
        if self._unreadable:
            self._explain_unreadable(link.seq)
        if self._start is None:
            self._start, self._verdict.first = line, link.seq
            self._seq, self._hash = link.seq - 1, GENESIS if link.seq == 1 else None
        if link.seq > self._seq + 1:
            self._note_gap(line, range(self._seq + 1, link.seq))
        elif self._hash not in (None, link.prev):
            self._rewritten(self._previous if self._seq else line, max(self._seq, 1))
        self._seq, self._hash, self._previous = link.seq, link.hash, line
        if self._head and self._head.seq == link.seq and self._head.hash != link.hash:
            self._rewritten(line, link.seq)
        if self._anchor == link.hash:
            self._anchor = None
        self._verdict.records += 1
        self._verdict.last, self._verdict.head = link.seq, f"sha256:{link.hash}"
        if b'"event_type":"E' in line.content:
            self._read_admissions(line, link)

    def _rewritten(self, line: _Line, seq: int) -> None:
        self._add(line.broken("changed", seq, f"record {seq} was changed and given a new hash"))

    def _note_gap(self, line: _Line, missing: range) -> None:
        if len(self._verdict.breaks) < MAX_BREAKS:
            self._gaps.append((len(self._verdict.breaks), missing))
        self._add(line.broken("removed", missing[0], _removed(missing[0], missing[-1])))

    def _out_of_place(self, line: _Line, link: Link) -> None:
        verdict = self._verdict
        moved = f"record {link.seq} was reordered: it comes after record {self._seq}"
        for index, missing in self._gaps:
            if link.seq in missing:
                if verdict.breaks[index].fault == "removed":
                    found = line.broken("reordered", link.seq, moved)
                    verdict.breaks[index] = replace(
                        found, file=verdict.breaks[index].file, line=verdict.breaks[index].line
                    )
                return
        if verdict.first and link.seq < verdict.first:
            verdict.first = link.seq
            self._add(line.broken("reordered", link.seq, moved))
        else:
            self._add(line.broken("inserted", link.seq, f"record {link.seq} appears twice or out of order"))

    def _read_admissions(self, line: _Line, link: Link) -> None:
        record = parse(line.content) or {"event_type": "", "metadata": {}}
        match record["event_type"], record["metadata"]:
            case "EvidenceSeal", {"retention": {"first_kept": int(first_kept)}}:
                self._first_kept = max(self._first_kept, first_kept)
            case "ErrorOccurred", {"error_type": "evidence_gap", "records_lost": int(lost)}:
                self._verdict.notes.append(f"{lost} record(s) could not be written before record {link.seq}")
            case "ErrorOccurred", {"error_type": "evidence_head_rebuilt"}:
                self._verdict.notes.append(
                    f"{HEAD_FILE} was lost before record {link.seq}: a removal just before it would not show"
                )

    def _check_end(self) -> None:
        end = _Line(self._previous.file, self._previous.number + 1, b"")
        if self._head is None and self._seq:
            message = f"{HEAD_FILE} is missing or damaged, so records after {self._seq} may have been removed"
            self._add(end.broken("unanchored", self._seq + 1, message))
        if self._head and self._head.seq > self._seq:
            first = self._seq + 1 if self._seq else self._head.first
            self._add(end.broken("removed", first, _removed(first, self._head.seq)))
        if self._head and self._head.lost:
            self._verdict.notes.append(f"{self._head.lost} record(s) could not be written after the last one")

    def _add(self, found: Break) -> None:
        if len(self._verdict.breaks) < MAX_BREAKS:
            self._verdict.breaks.append(found)
