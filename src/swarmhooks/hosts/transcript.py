"""The end of a host's JSON Lines transcript, for what its payloads leave out."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

TAIL_BYTES = 256 * 1024
MAX_RECORDS = 64


class Tail:
    """Transcripts are no promised format, so one that is missing or strange is simply empty."""

    def __init__(self, path: str) -> None:
        self._data = b""
        if os.path.isfile(path):
            with suppress(OSError), open(path, "rb", buffering=0) as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
                self._data = file.read(TAIL_BYTES)

    def records(self, word: str, *, since: str | None = None) -> Iterator[Mapping[str, Any]]:
        """Newest first, those with `word` as a key or value, back to the last one with `since`."""
        marker, end = json.dumps(word).encode(), len(self._data)
        for _ in range(MAX_RECORDS):
            found = self._data.rfind(marker, 0, end)
            if found < 0 or (since and self._data.find(json.dumps(since).encode(), found) >= 0):
                return
            end = self._data.rfind(b"\n", 0, found) + 1
            stop = self._data.find(b"\n", found)
            try:
                record = json.loads(self._data[end : stop if stop >= 0 else None])
            except (ValueError, RecursionError):
                continue
            if isinstance(record, dict):
                yield record

    def position(self, word: str) -> int:
        """Where `word` last occurs as a key or value, or -1."""
        return self._data.rfind(json.dumps(word).encode())
