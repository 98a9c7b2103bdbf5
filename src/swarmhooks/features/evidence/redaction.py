"""What may be stored of a value: no secrets, and large text only as its size and hash."""

import json
import math
import re
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from swarmhooks.core.envelope import Record
from swarmhooks.text.scrubbing import scrub, without_echoes, without_heredocs
from swarmhooks.text.secrets import REDACTED, find_secrets, redact

MAX_DEPTH = 12
MAX_LABEL_CHARS = 256
MAX_SENTENCE_CHARS = 1000
_LOOKAHEAD_CHARS = 4096
_ITEM_BYTES = 8
_SECRET_KEY = (
    r"(?i)(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass)|secret|(?<!page)(?<!page_)token|credentials?"
    r"|(?:api|access|secret|private|signing)[_-]?key|authorization|cookie)$"
)
_SECRET_KEY_ENDS = ("word", "wd", "pass", "phrase", "secret", "token", "tial", "tials", "key", "tion", "kie")

# Each part of a command is a record of its own.
_secrets_in = lru_cache(maxsize=4)(find_secrets)


class Allowance(NamedTuple):
    text_bytes: int
    """For any one string."""
    total_bytes: int


STORED = Allowance(4 * 1024, 16 * 1024)
INJECTED = Allowance(32 * 1024, 32 * 1024)
JUDGED = Allowance(128 * 1024, 128 * 1024)
"""A remote policy has to read the input, and HookBus refuses a body over 1 MiB."""


def fingerprint(text: str) -> Record:
    content = text.encode(errors="replace")
    return {"bytes": len(content), "sha256": sha256(content).hexdigest()}


def storable(value: object, allowance: Allowance = STORED) -> Any:
    """Plain JSON, whatever went in."""
    return _Copier(allowance).copy(value, 0)


def without_file_text(value: Any, name: str = "") -> Any:
    """A write's arguments with all text but its paths as size and hash."""
    if isinstance(value, Mapping):
        return {key: without_file_text(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [without_file_text(item, name) for item in value]
    is_text = isinstance(value, str) and not name.lower().endswith(("path", "file", "filename", "sha256"))
    return fingerprint(value) if is_text else value


def without_poured_text(value: Any, *, echoes: bool) -> Any:
    """A shell call's arguments without the text that it pours into files."""
    if isinstance(value, Mapping):
        return {key: without_poured_text(item, echoes=echoes) for key, item in value.items()}
    if isinstance(value, list):
        return [without_poured_text(item, echoes=echoes) for item in value]
    if not isinstance(value, str):
        return value
    value = without_heredocs(value, lambda text: json.dumps(fingerprint(text)))
    return without_echoes(value) if echoes else value


def hide_secrets_of(command: str, record: Record) -> None:
    """A part of a command, such as the `echo` that feeds a login, no longer shows that it holds one."""
    for _, start, end in _secrets_in(command):
        for fields, name in ((record, "resource"), (record["metadata"], "target")):
            if isinstance(fields.get(name), str):
                fields[name] = fields[name].replace(command[start:end], REDACTED)


def sentence(text: str, limit: int = MAX_SENTENCE_CHARS) -> str:
    """Redacted before it is cut, because half a secret no longer looks like one."""
    clean = redact(text[: limit + _LOOKAHEAD_CHARS])
    return clean if len(clean) <= limit and len(text) <= limit + _LOOKAHEAD_CHARS else clean[:limit] + "…"


def label(text: str) -> str:
    """An id or a name. A long one stays distinct from others that start alike."""
    if len(text) <= MAX_LABEL_CHARS:
        return text
    return f"{text[: MAX_LABEL_CHARS - 17]}…{fingerprint(text)['sha256'][:16]}"


class _Copier:
    def __init__(self, allowance: Allowance) -> None:
        self._text_bytes = allowance.text_bytes
        self._left = allowance.total_bytes

    def copy(self, value: object, depth: int) -> Any:
        if isinstance(value, str):
            return self._text(value)
        self._left -= _ITEM_BYTES
        if value is None or (isinstance(value, int) and value.bit_length() < 64):
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        if isinstance(value, Mapping):
            return self._mapping(value, depth) if depth < MAX_DEPTH else {"omitted_items": len(value)}
        if isinstance(value, list | tuple):
            return self._list(value, depth) if depth < MAX_DEPTH else {"omitted_items": len(value)}
        return self._text(hex(value) if isinstance(value, int) else str(value))

    def _text(self, text: str) -> str | Record:
        size = len(text) if text.isascii() else len(text.encode(errors="replace"))
        if size > min(self._text_bytes, self._left):
            self._left -= 100
            return fingerprint(text)
        self._left -= size + _ITEM_BYTES
        return str(scrub(text))

    def _mapping(self, mapping: Mapping[Any, Any], depth: int) -> Record:
        copied: Record = {}
        # Headers and environment variables often come as {"name": ..., "value": ...}.
        named = mapping.get("name") or mapping.get("key")
        for index, (key, value) in enumerate(mapping.items()):
            if self._left <= 0:
                return copied | {"omitted_items": len(mapping) - index}
            name = str(key)
            # No credential is as short as the usual key.
            name = label(sentence(name)) if len(name) > 16 else name
            self._left -= len(name) + _ITEM_BYTES
            called = named if name == "value" and isinstance(named, str) else name
            copied[name] = REDACTED if _holds_a_secret(called, value) else self.copy(value, depth + 1)
        return copied

    def _list(self, items: list[Any] | tuple[Any, ...], depth: int) -> list[Any]:
        copied: list[Any] = []
        for item in items:
            if self._left <= 0:
                return [*copied, {"omitted_items": len(items) - len(copied)}]
            flag = copied[-1] if copied and isinstance(copied[-1], str) else ""
            hidden = flag.startswith("--") and _holds_a_secret(flag, item)
            copied.append(REDACTED if hidden else self.copy(item, depth + 1))
        return copied


def _holds_a_secret(name: str, value: object) -> bool:
    if not value or isinstance(value, bool) or not name.lower().endswith(_SECRET_KEY_ENDS):
        return False
    return re.search(_SECRET_KEY, name) is not None
