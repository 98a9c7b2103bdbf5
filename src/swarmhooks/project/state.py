"""state.db: small JSON values that every hook process of a project shares. Safe to delete."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from swarmhooks.analysis.scrubbing import scrub, scrub_key
from swarmhooks.project.database import Database

__all__ = ["Database", "Store"]

T = TypeVar("T")

_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode
_UPSERT = "INSERT INTO state VALUES (?, ?, ?) ON CONFLICT (area, key) DO UPDATE SET value=excluded.value"
_IN_RANGE = "FROM state WHERE area=? AND key>=? AND key<?"


class Store:
    """One named area of the database. Values are JSON, so a tuple comes back as a list, and secrets
    come back redacted."""

    def __init__(self, database: Database, area: str) -> None:
        self._database = database
        self._area = _storable(area)

    def get(self, key: str, default: Any = None) -> Any:
        rows = self._database.read(
            self._area, "SELECT value FROM state WHERE area=? AND key=?", _storable(key)
        )
        try:
            return _decode(rows[0][0])[0] if rows else default
        except ValueError as error:
            self._database.replace_damaged(error)
            return default

    def set(self, key: str, value: Any, *, as_newest: bool = False, masked: bool = False) -> None:
        """A key keeps its place among `items`, unless it is set `as_newest`. A value that is `masked`
        has had its secrets taken out by `scrubbing.mask`."""
        key = _storable(key)
        if as_newest:
            self.delete(key)
        self._database.write(self._area, key, _UPSERT, key, _encode(value if masked else scrub(value)))

    def claim(self, key: str, value: Any = True) -> bool:
        """True for exactly one caller, however many race."""
        if self.get(key) is not None:
            return False
        with self._database.transaction():
            unclaimed = self.get(key) is None
            if unclaimed:
                self.set(key, value)
            return unclaimed

    def update(self, key: str, change: Callable[[Any], T], default: Any = None) -> T:
        """Read, change and write as one step. Returns the new value."""
        with self._database.transaction():
            value = change(self.get(key, default))
            self.set(key, value)
            return value

    def delete(self, key: str) -> None:
        key = _storable(key)
        self._database.write(self._area, key, "DELETE FROM state WHERE area=? AND key=?", key)

    def items(self, prefix: str = "") -> dict[str, Any]:
        """Values by the rest of their key, oldest first."""
        rows = self._database.read(
            self._area, f"SELECT key, value {_IN_RANGE} ORDER BY rowid", *_range(prefix)
        )
        return self._decoded(rows, prefix)

    def newest(self, count: int, *, skip: int = 0) -> dict[str, Any]:
        """Newest first."""
        chosen = "SELECT rowid FROM state WHERE area=? ORDER BY rowid DESC LIMIT ? OFFSET ?"
        query = f"SELECT key, value FROM state WHERE rowid IN ({chosen}) ORDER BY rowid DESC"
        return self._decoded(self._database.read(self._area, query, count, skip))

    def clear(self, prefix: str = "") -> None:
        self._database.write(self._area, None, f"DELETE {_IN_RANGE}", *_range(prefix))

    def _decoded(self, rows: list[Any], prefix: str = "") -> dict[str, Any]:
        try:
            return {key[len(prefix) :]: _decode(value)[0] for key, value in rows}
        except ValueError as error:
            self._database.replace_damaged(error)
            return {}


def _range(prefix: str) -> tuple[str, str]:
    return _storable(prefix), _storable(prefix) + "\U0010ffff"


def _storable(text: str) -> str:
    """JSON payloads and file names can hold lone surrogates, which SQLite refuses."""
    return scrub_key(text if text.isascii() else text.encode(errors="backslashreplace").decode())
