"""Token counts: tiktoken's o200k_base where its vocabulary is on disk, else an estimate that errs high."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.system.files import Signature, signature, write_atomically
from swarmhooks.system.folders import cache_dir

if TYPE_CHECKING:
    from tiktoken import Encoding

FETCH_SECONDS = 20.0
_CONNECT_SECONDS = 3.0
_URL = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_FILE_NAME = hashlib.sha1(_URL.encode()).hexdigest()  # tiktoken's own naming, so that its cache serves.
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECES = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

_lock = threading.Lock()
_verified: dict[tuple[Path, Signature], bool] = {}
_encodings: list[Encoding] = []


class Counter:
    """Loads the vocabulary when a count first needs it, and never from the network."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._looked = False
        self._encoding: Encoding | None = None

    @property
    def name(self) -> str:
        return "o200k_base" if _usable_vocabulary(self._env) else "estimate"

    def count(self, text: str) -> int:
        if not self._looked:
            path = _usable_vocabulary(self._env)
            self._encoding, self._looked = _load(path) if path else None, True
        return len(self._encoding.encode_ordinary(text)) if self._encoding else _estimate(text)

    def count_cheaply(self, text: str) -> int:
        return 0 if not text else self.count(text) if _encodings else _estimate(text)


def fetch_vocabulary(env: Mapping[str, str]) -> bool:
    """Downloads the vocabulary unless it is there. Returns whether it is, and gives up soon when offline."""
    path = _vocabulary_path(env)
    if path and not _usable_vocabulary(env):
        from swarmhooks.system.http import download

        with suppress(OSError):
            content = download(_URL, connect_seconds=_CONNECT_SECONDS, seconds=FETCH_SECONDS)
            if hashlib.sha256(content).hexdigest() == _SHA256:
                write_atomically(path, content)
    return _usable_vocabulary(env) is not None


def _vocabulary_path(env: Mapping[str, str]) -> Path | None:
    """An empty TIKTOKEN_CACHE_DIR means no cache, as it does to tiktoken."""
    folder = env.get("TIKTOKEN_CACHE_DIR")
    if folder == "" or not has_tiktoken():
        return None
    return Path(folder or cache_dir(env) / "tiktoken", _FILE_NAME)


@cache
def has_tiktoken() -> bool:
    """It has no wheel for Windows on Arm."""
    from importlib.util import find_spec

    return find_spec("tiktoken") is not None


def _usable_vocabulary(env: Mapping[str, str]) -> Path | None:
    path = _vocabulary_path(env)
    found = signature(path) if path else None
    if path is None or found is None:
        return None
    if (path, found) not in _verified:
        try:
            _verified[path, found] = hashlib.sha256(path.read_bytes()).hexdigest() == _SHA256
        except OSError:
            return None
    return path if _verified[path, found] else None


def _load(path: Path) -> Encoding:
    """tiktoken's own loader finds its cache through os.environ and downloads on a miss, so it is not used."""
    with _lock:
        if not _encodings:
            from binascii import a2b_base64

            from tiktoken import Encoding

            tokens = map(a2b_base64, path.read_bytes().split()[::2])  # The file lists them in rank order.
            ranks = {token: rank for rank, token in enumerate(tokens)}
            _encodings.append(
                Encoding("o200k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})
            )
        return _encodings[0]


def _estimate(text: str) -> int:
    from swarmhooks.core.delivery.estimate import estimate_tokens

    return estimate_tokens(text)
