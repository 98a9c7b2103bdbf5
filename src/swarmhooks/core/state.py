"""state.db: small JSON values that every hook process of a project shares. Safe to delete."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar, cast, get_args, get_origin

from swarmhooks.system.database import Database
from swarmhooks.text.scrubbing import scrub, scrub_key

T = TypeVar("T")

_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode
_UPSERT = "INSERT INTO state VALUES (?, ?, ?) ON CONFLICT (area, key) DO UPDATE SET value=excluded.value"
_SELECT = "SELECT value FROM state WHERE area=? AND key=?"
_UNLOCKED_TRIES = 3
_IN_RANGE = "FROM state WHERE area=? AND key>=? AND key<?"

Lifetime = Enum("Lifetime", "WINDOW SESSION PROJECT")
WINDOW, SESSION, PROJECT = Lifetime


class Key(Generic[T]):
    """One stored value, or a family of them told apart by `of`. Only its `owner`, a module, writes it.

    `kind` is a JSON type, a NamedTuple, or a list of those. A `masked` value has been through
    `scrubbing.mask`; every other is redacted as it is written.
    """

    __slots__ = ("kind", "lifetime", "masked", "name", "owner")

    def __init__(
        self, name: str, kind: type[T], lifetime: Lifetime, owner: str, masked: bool = False
    ) -> None:
        self.name, self.kind, self.lifetime, self.owner, self.masked = name, kind, lifetime, owner, masked

    def of(self, part: object) -> Key[T]:
        return Key(f"{self.name}{part}", self.kind, self.lifetime, self.owner, self.masked)


class Store:
    """One area of the database. `get`, `set` and `delete` are for users' hooks; ours use a `Key`.

    It takes keys of one lifetime. A session's store also passes on those of its `window`.
    """

    def __init__(
        self, database: Database, area: str, lifetime: Lifetime = PROJECT, window: Store | None = None
    ) -> None:
        self._database = database
        self._area = _storable(area)
        self._lifetime = lifetime
        self._window = window

    def get(self, key: str, default: Any = None) -> Any:
        """Values are JSON, so a tuple comes back as a list, and secrets come back redacted."""
        return self._parsed(self._database.read(self._area, _SELECT, _storable(key)), default)

    def set(self, key: str, value: Any) -> None:
        self._write(key, _encode(scrub(value)))

    def delete(self, key: str) -> None:
        key = _storable(key)
        self._database.write(self._area, key, "DELETE FROM state WHERE area=? AND key=?", key)

    def find(self, key: Key[T]) -> T | None:
        value = self._home(key).get(key.name)
        return None if value is None else _reviver(cast(Hashable, key.kind))(value)

    def __getitem__(self, key: Key[T]) -> T:
        """What its kind gives for no arguments stands in for a missing value."""
        value = self.find(key)
        return key.kind() if value is None else value

    def __setitem__(self, key: Key[T], value: T) -> None:
        """A key keeps its place among `items` until it is deleted."""
        self._home(key)._write(key.name, _encoded(key, value))

    def __delitem__(self, key: Key[Any]) -> None:
        self._home(key).delete(key.name)

    def set_newest(self, key: Key[T], value: T) -> None:
        encoded = _encoded(key, value)
        with self._database.transaction():
            del self[key]
            self._home(key)._write(key.name, encoded)

    def claim(self, key: Key[Any], value: Any = True) -> bool:
        """True for exactly one caller, however many race."""
        if self.find(key) is not None:
            return False
        with self._database.transaction():
            unclaimed = self.find(key) is None
            if unclaimed:
                self[key] = value
            return unclaimed

    def update(self, key: Key[T], change: Callable[[T], T]) -> T:
        """Read, change and write as one step. Returns the new value.

        `change` and the redaction run outside the lock, and again if another writer came between.
        """
        home, name = self._home(key), _storable(key.name)
        for _ in range(_UNLOCKED_TRIES):
            stored = self._database.read(home._area, _SELECT, name)
            known = self._parsed(stored, None)
            value = change(key.kind() if known is None else _reviver(cast(Hashable, key.kind))(known))
            encoded = _encoded(key, value)
            if stored == [(encoded,)] and self._database.execute(_SELECT, home._area, name) == stored:
                return value
            if self._database.swap(home._area, name, stored[0][0] if stored else None, encoded):
                return value
        with self._database.transaction():
            self[key] = value = change(self[key])
            return value

    def take(self, key: Key[T]) -> T:
        """Read and delete as one step."""
        if self.find(key) is None:
            return key.kind()
        with self._database.transaction():
            value = self[key]
            del self[key]
            return value

    def items(self, family: Key[T]) -> dict[str, T]:
        """Values by the rest of their name, oldest first."""
        query = f"SELECT key, value {_IN_RANGE} ORDER BY rowid"
        return self._decoded(
            self._database.read(self._home(family)._area, query, *_range(family.name)), family
        )

    def newest(self, family: Key[T], count: int, *, skip: int = 0) -> dict[str, T]:
        """Newest first, for a family that has this area to itself."""
        chosen = "SELECT rowid FROM state WHERE area=? ORDER BY rowid DESC LIMIT ? OFFSET ?"
        query = f"SELECT key, value FROM state WHERE rowid IN ({chosen}) ORDER BY rowid DESC"
        return self._decoded(self._database.read(self._area, query, count, skip), family)

    def clear(self, family: Key[Any] | None = None) -> None:
        """The family, or the whole area."""
        store, prefix = (self._home(family), family.name) if family else (self, "")
        self._database.write(store._area, None, f"DELETE {_IN_RANGE}", *_range(prefix))

    def _home(self, key: Key[Any]) -> Store:
        if key.lifetime is self._lifetime:
            return self
        if self._window is None:
            raise TypeError(
                f"{key.owner} keeps {key.name} for a {key.lifetime.name.lower()}, and so not here"
            )
        return self._window._home(key)

    def _write(self, name: str, encoded: str) -> None:
        name = _storable(name)
        self._database.write(self._area, name, _UPSERT, name, encoded)

    def _parsed(self, rows: list[Any], default: Any) -> Any:
        try:
            return _decode(rows[0][0])[0] if rows else default
        except ValueError as error:
            self._database.replace_damaged(error)
            return default

    def _decoded(self, rows: list[Any], family: Key[T]) -> dict[str, T]:
        revive = _reviver(cast(Hashable, family.kind))
        try:
            return {name[len(family.name) :]: revive(_decode(value)[0]) for name, value in rows}
        except ValueError as error:
            self._database.replace_damaged(error)
            return {}


def _encoded(key: Key[T], value: T) -> str:
    return _encode(value if key.masked else scrub(value))


@cache
def _reviver(kind: Any) -> Callable[[Any], Any]:
    """JSON has no tuples. A NamedTuple is also read from an object with its fields."""
    if get_origin(kind) is list:
        item = _reviver(get_args(kind)[0])
        return lambda values: list(map(item, values))
    if hasattr(kind, "_fields"):
        return lambda value: kind(**value) if isinstance(value, dict) else kind(*value)
    return tuple if get_origin(kind) is tuple else lambda value: value


def _range(prefix: str) -> tuple[str, str]:
    return _storable(prefix), _storable(prefix) + "\U0010ffff"


def _storable(text: str) -> str:
    """JSON payloads and file names can hold lone surrogates, which SQLite refuses."""
    return scrub_key(text if text.isascii() else text.encode(errors="backslashreplace").decode())
