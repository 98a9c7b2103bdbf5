"""Files of one JSON record a line. Lines that we do not change keep their bytes, understood or not."""

import codecs
import json
import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.system.files import is_own, write_atomically

Record = dict[str, Any]

MAX_STORE_BYTES = 32 * 1024 * 1024
MAX_LINE_BYTES = 256 * 1024
_RECORD_START = b'{"id"'


def read_content(path: Path) -> bytes:
    try:
        status = path.stat()
    except FileNotFoundError:
        return b""
    if not stat.S_ISREG(status.st_mode):
        raise SwarmError(f"{path.name} is not a regular file")
    if status.st_size > MAX_STORE_BYTES:
        raise SwarmError(
            f"{path.name} is over the limit of {MAX_STORE_BYTES >> 20} MiB; move old lines out of it"
        )
    content = path.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"{\0", b"\0{")):
        raise SwarmError(f"{path.name} is not UTF-8; save it as UTF-8")
    return content


def parse(line: bytes) -> tuple[bytes, Record | None]:
    """What precedes the line's record, and the record: another tool may have appended to a torn line."""
    if len(line) <= MAX_LINE_BYTES:
        for start in dict.fromkeys((0, max(0, line.rfind(_RECORD_START)))):
            try:
                record = json.loads(line[start:].decode("utf-8-sig"))
            except (ValueError, RecursionError):
                continue
            if isinstance(record, dict):
                return line[:start], record
    return line, None


def append(path: Path, records: Sequence[Record]) -> None:
    """On disk when this returns."""
    if not records:
        return
    content = read_content(path)
    end = b"\r\n" if content.partition(b"\n")[0].endswith(b"\r") else b"\n"
    torn = content.removeprefix(codecs.BOM_UTF8)[-1:] not in (b"", b"\n")
    added = end * torn + b"".join(_encode(record) + end for record in records)
    if path.exists() and not (os.access(path, os.W_OK) or is_own(path.stat())):
        # In a shared checkout another user's file can be replaced, as git replaces it, but not opened.
        write_atomically(path, content + added, durable=True)
        return
    with path.open("ab") as file:
        file.write(added)
        file.flush()
        os.fsync(file.fileno())


def rewrite(path: Path, ids: Sequence[str], change: Callable[[Record], Record | None]) -> None:
    """Passes `change` the record of each line that may have one of these ids; None removes the line."""
    content = read_content(path)
    wanted = [identity.encode(errors="replace") if _is_plain(identity) else b"" for identity in ids]
    body = content.removeprefix(codecs.BOM_UTF8)
    lines = (
        _changed(line, change) if _may_hold(line, wanted) else line for line in body.splitlines(keepends=True)
    )
    changed = content[: len(content) - len(body)] + b"".join(lines)
    if changed != content:
        write_atomically(path, changed, durable=True)


def _may_hold(line: bytes, ids: list[bytes]) -> bool:
    """Spares parsing every line of a large store."""
    return len(ids) > 20 or not line.startswith(_RECORD_START + b':"') or any(map(line.__contains__, ids))


def _is_plain(identity: str) -> bool:
    """Whether JSON has only one usual way to write it."""
    return identity.isascii() and identity.replace("-", "").isalnum()


def _changed(line: bytes, change: Callable[[Record], Record | None]) -> bytes:
    torn, record = parse(line)
    if record is None or (new := change(record)) == record:
        return line
    end = line[len(line.rstrip(b"\r\n")) :] or b"\n"
    return (torn and torn + end) + (b"" if new is None else _encode(new) + end)


def _encode(record: Record) -> bytes:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    # Many readers split lines at these too.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="backslashreplace")
