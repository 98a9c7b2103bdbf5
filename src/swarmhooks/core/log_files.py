"""The log on disk: its files, the link that ends each line, and the head that remembers the last."""

import json
import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.envelope import Record
from swarmhooks.system.locks import locked
from swarmhooks.text.scrubbing import scrub

LIVE_FILE = "events.jsonl"
HEAD_FILE = "events.head"
GENESIS = "0" * 64
MAX_LINE_BYTES = 1024 * 1024

_HEAD_BYTES = 192
_LINK_BYTES = 256
_HASH_KEY = b',"hash":"'
_LINK = (
    rb',"annotations":\{"chain":\{"seq":(\d{1,18}),"prev":"([0-9a-f]{64})","hash":"([0-9a-f]{64})"\}\}\}\Z'
)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Link(NamedTuple):
    seq: int
    prev: str
    hash: str


class Head(NamedTuple):
    """Kept beside the log, because a chain alone cannot show that its end was cut off."""

    chain: str
    """Tells this log from an earlier one in the same folder."""
    hash: str = GENESIS
    seq: int = 0
    size: int = 0
    """Of the live file. Any other size means that a write was interrupted, or the file edited."""
    first: int = 1
    """The oldest record that rotation has kept."""
    lost: int = 0
    """Records that could not be written, and that the log does not mention yet."""


def link_line(record: Record, seq: int, prev: str) -> tuple[bytes, str]:
    """The record's line and its hash, which covers every byte before the hash's own key."""
    text = f'{_encode(scrub(record))[:-1]},"annotations":{{"chain":{{"seq":{seq},"prev":"{prev}"'
    covered = text.encode(errors="replace")
    digest = sha256(covered).hexdigest()
    return b'%s%s%s"}}}\n' % (covered, _HASH_KEY, digest.encode()), digest


def read_link(line: bytes) -> Link | None:
    found = re.search(_LINK, line[-_LINK_BYTES:].rstrip(b"\r\n"))
    return Link(int(found[1]), found[2].decode(), found[3].decode()) if found else None


def hash_of(line: bytes) -> str:
    return sha256(line.rpartition(_HASH_KEY)[0]).hexdigest()


def read_head(descriptor: int) -> Head | None:
    match os.read(descriptor, _HEAD_BYTES).split():
        case [chain, digest, *counts] if len(counts) == 4 and (chain + digest).isalnum():
            if len(digest) == len(GENESIS) and all(map(bytes.isdigit, counts)):
                return Head(chain.decode(), digest.decode(), *map(int, counts))
    return None


def write_head(descriptor: int, head: Head) -> None:
    """One write in place: a kill cannot tear it, and a full disk still has room for it."""
    os.lseek(descriptor, 0, os.SEEK_SET)
    os.write(descriptor, " ".join(map(str, head)).encode().ljust(_HEAD_BYTES - 1) + b"\n")


def rotated_path(folder: Path, last_seq: int) -> Path:
    return folder / f"events.{last_seq:012}.jsonl"


def rotated_files(folder: Path) -> list[tuple[int, Path]]:
    """Each with the number of its last record, oldest first."""
    names = (re.fullmatch(r"events\.([0-9]{12,})\.jsonl", name) for name in os.listdir(folder))
    return sorted((int(name[1]), folder / name[0]) for name in names if name)


def chain_id(folder: Path) -> str:
    """Random and lasting, so it tells this log from any other. Empty before the first record."""
    with suppress(OSError), locked(os.fspath(folder / HEAD_FILE), writable=False) as descriptor:
        return head.chain if (head := read_head(descriptor)) else ""
    return ""
