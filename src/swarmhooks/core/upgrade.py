"""Takes secrets, and file texts that no rule needs, out of what an earlier release stored."""

import json
import os
import re
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from swarmhooks.core.settings.schema import Config
from swarmhooks.core.work.baseline import seal
from swarmhooks.core.work.keeping import Keep, Keeping
from swarmhooks.system.files import write_atomically
from swarmhooks.text.scrubbing import scrub, scrub_key

MAX_KEPT_CHARS = 2_000_000
"""Masking is slow and other hooks wait for it, so older file texts than these are kept as hashes."""
_IS_HUGE = "length(CAST(value AS BLOB)) > 256000"
"""Such a row holds a command's output, or a count of its lines. Nothing is lost with it but a warning."""
_FILE_TEXT = re.compile(r"edits:([0-9a-f]+):(?:(?:seen|snapshot):(.*)|held)", re.DOTALL)


def scrub_rows(connection: sqlite3.Connection, worktree: Path, config: Config) -> None:
    connection.execute(f"UPDATE state SET value='[null]' WHERE key GLOB 'edits:*:s[en]*:*' AND {_IS_HUGE}")
    connection.execute(f"DELETE FROM state WHERE (key GLOB 'edits:*' OR key GLOB 'slop:*') AND {_IS_HUGE}")
    keys = connection.execute("SELECT rowid, area, key FROM state ORDER BY rowid DESC").fetchall()
    paths = [found[2] for _, _, key in keys if (found := _FILE_TEXT.fullmatch(key)) and found[2]]
    texts = _Texts(Keeping.configured(worktree, config), paths)
    for rowid, area, key in keys:
        for (stored,) in connection.execute("SELECT value FROM state WHERE rowid=?", (rowid,)).fetchall():
            try:
                value = texts.scrubbed(key, json.loads(stored))
            except (ValueError, TypeError, IndexError):
                connection.execute("DELETE FROM state WHERE rowid=?", (rowid,))
                continue
            row = scrub_key(area), scrub_key(key), json.dumps(value, separators=(",", ":"))
            if row != (area, key, stored):
                update = "UPDATE OR REPLACE state SET area=?, key=?, value=? WHERE rowid=?"
                connection.execute(update, (*row, rowid))


def scrub_errors(local: Path) -> None:
    for log in local.glob("errors.log*"):
        with suppress(OSError):
            write_atomically(log, scrub(log.read_bytes().decode(errors="replace")))


class _Texts:
    def __init__(self, keeping: Keeping, paths: list[str]) -> None:
        self._keeping = keeping
        keeping.of_all(paths)  # One question to git, in place of one a file.
        self._tree = f"{zlib.crc32(os.fsencode(keeping.root)):x}"
        self._room = MAX_KEPT_CHARS

    def scrubbed(self, key: str, value: Any) -> Any:
        if not (found := _FILE_TEXT.fullmatch(key)):
            return scrub(value)
        tree, path = found.groups()
        if path:
            return [self._sealed(tree, path, value[0]), *value[1:]]
        return [[name, *(self._sealed(tree, name, text) for text in texts)] for name, *texts in value]

    def _sealed(self, tree: str, path: str, text: Any) -> Any:
        if not isinstance(text, str):
            return text
        keep = Keep.HASH
        if tree == self._tree and self._room > 0:
            keep = self._keeping.of(path)
        self._room -= len(text) if keep is Keep.TEXT else 0
        return seal(text, keep)
