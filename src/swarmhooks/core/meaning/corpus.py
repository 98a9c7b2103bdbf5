"""The vectors of a set of texts. They are made beside the events, which use whatever is ready."""

from __future__ import annotations

import hashlib
import os
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from swarmhooks.core.meaning import model
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.system import forks
from swarmhooks.system.files import write_atomically
from swarmhooks.system.worker import is_long_lived
from swarmhooks.text.terms import is_english

MAX_TEXTS = 10_000
_DIGEST_BYTES = 16
_SAVE_SECONDS = 5.0
# A request like these is close to many texts merely for being about software, so it must come closer.
_ROUTINE_WEIGHT = 0.3
_ROUTINE_REQUESTS = """Add a new feature
Fix the bug
Rename a variable in the code
Refactor this function
Update the documentation
Write tests for the module
Change the user interface of the app
Add a button to the web page
Let users change their settings
Remove an unused file
Prepare the next release
Explain how this works
Replace the image on the site
Create a class"""

Texts = Callable[[], Mapping[str, str]]
"""Gives each text under its key, oldest first."""

_loading = forks.Lock()


class _Vectors(NamedTuple):
    encoder: model.Encoder
    keys: list[str]
    rows: dict[str, int]
    matrix: Any
    routine: Any


class Closeness:
    """How close each text is to one query, as a cosine less a discount for routine queries."""

    def __init__(self, vectors: _Vectors, query: str) -> None:
        import numpy

        self._vectors = vectors
        vector = _query_vector(vectors.encoder, query)
        discount = _ROUTINE_WEIGHT * max(0.0, float(vector.dot(vectors.routine)))
        # Not `@`: BLAS would wake a thread for each core.
        self._cosines = numpy.einsum("ij,j->i", vectors.matrix, vector) - discount

    def of(self, key: str) -> float | None:
        """None for a text that the model cannot read, or has not read yet."""
        row = self._vectors.rows.get(key)
        return None if row is None else float(self._cosines[row])

    def best(self, count: int) -> list[str]:
        return [self._vectors.keys[row] for row in (-self._cosines).argsort()[:count]]


class Corpus:
    def __init__(self, project: Project, name: str, model_mark: str) -> None:
        self._project, self._name, self._model_mark = project, name, model_mark
        self._vectors: _Vectors | None = None
        self._version: Hashable = None
        self._maker: threading.Thread | None = None
        self.generation = 0
        """Goes up when the vectors change."""

    def update(self, version: Hashable, texts: Texts, *, wait: float = 0) -> None:
        """Returns within `wait` seconds. A process that serves one event would not live to use the work."""
        if version == self._version or not (wait or is_long_lived()):
            return
        if not (self._maker and self._maker.is_alive()):
            # No daemon: one that is ended inside the runtime aborts the process.
            self._maker = threading.Thread(target=self._make, args=(version, texts), daemon=False)
            self._maker.start()
        if wait:
            self._maker.join(wait)

    def closeness(self, query: str) -> Closeness | None:
        vectors = self._vectors
        return Closeness(vectors, query) if vectors and vectors.keys and is_english(query) else None

    def _make(self, version: Hashable, texts: Texts) -> None:
        try:
            with forks.held_off():
                newest = list(texts().items())[-MAX_TEXTS:]
                readable = {key: text for key, text in newest if is_english(text)}
                with _loading:
                    encoder = _encoder(self._model_mark) if readable else None
            self._vectors = self._embed(encoder, readable) if encoder else None
            self.generation += 1
        except TimeoutError:
            return
        except (SwarmError, OSError) as error:
            self._project.log_error(f"ranking by meaning: {error}")
        self._version = version

    def _embed(self, encoder: model.Encoder, texts: dict[str, str]) -> _Vectors:
        import numpy

        digests = {key: self._digest(text) for key, text in texts.items()}
        stored = self._stored(encoder.width * 2)
        known = {digest: stored[digest] for digest in digests.values() if digest in stored}
        saved_at = time.monotonic()
        for key, digest in digests.items():
            if digest not in known and threading.main_thread().is_alive():
                with forks.held_off():
                    known[digest] = encoder.vector(texts[key]).astype("<f2").tobytes()
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self._save(known)
                    saved_at = time.monotonic()
        if known.keys() != stored.keys():
            self._save(known)
        keys = [key for key, digest in digests.items() if digest in known]
        numbers = numpy.frombuffer(b"".join(known[digests[key]] for key in keys), "<f2")
        matrix = numbers.reshape(-1, encoder.width).astype("f4")
        with forks.held_off():
            routine = _routine(encoder)
        return _Vectors(encoder, keys, {key: row for row, key in enumerate(keys)}, matrix, routine)

    def _digest(self, text: str) -> bytes:
        """The model's mark holds its inode, so vectors of another model, or from a clone, match no text."""
        return hashlib.sha256(f"{self._model_mark} {text}".encode(errors="replace")).digest()[:_DIGEST_BYTES]

    def _stored(self, vector_bytes: int) -> dict[bytes, bytes]:
        size, content = _DIGEST_BYTES + vector_bytes, b""
        with suppress(OSError), open(self._project.local / f"{self._name}.vectors", "rb") as file:
            content = file.read(size * MAX_TEXTS)
        records = (content[start : start + size] for start in range(0, len(content) - size + 1, size))
        return {record[:_DIGEST_BYTES]: record[_DIGEST_BYTES:] for record in records}

    def _save(self, known: dict[bytes, bytes]) -> None:
        with suppress(OSError):
            content = b"".join(digest + vector for digest, vector in known.items())
            write_atomically(self._project.local / f"{self._name}.vectors", content)


def corpus_of(project: Project, name: str) -> Corpus | None:
    """None without the extra or its model."""
    mark = model.installed(os.environ)
    return _corpus(project, name, mark) if mark else None


@lru_cache(maxsize=32)
def _corpus(project: Project, name: str, model_mark: str) -> Corpus:
    return Corpus(project, name, model_mark)


@lru_cache(maxsize=1)
def _encoder(model_mark: str) -> model.Encoder:
    return model.open_installed(os.environ)


@lru_cache(maxsize=1)
def _routine(encoder: model.Encoder) -> Any:
    total: Any = sum(map(encoder.vector, _ROUTINE_REQUESTS.splitlines()))
    return total / total.dot(total) ** 0.5


@lru_cache(maxsize=64)
def _query_vector(encoder: model.Encoder, query: str) -> Any:
    return encoder.vector(query)
