"""Knows an agent's words again when they arrive as the prompt of a session that it started."""

from __future__ import annotations

import re
import time
import zlib
from itertools import pairwise

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, Key

KEPT_SECONDS = 600
MAX_KEPT = 8
MAX_CHARS = 4000

_RELAYED = Key("learned:relayed", list[tuple[float, list[int]]], PROJECT, __name__)


def note_relayed(scope: Scope, text: str) -> None:
    entry = time.time(), sorted(_marks(text))
    scope.project.shared.update(_RELAYED, lambda known: [*known, entry][-MAX_KEPT:])


def was_relayed(scope: Scope, sentence: str) -> bool:
    marks = _marks(sentence)
    recent = (known for at, known in scope.project.shared[_RELAYED] if time.time() - at < KEPT_SECONDS)
    return bool(marks) and any(marks.issubset(known) for known in recent)


def _marks(text: str) -> set[int]:
    """Of each two words in a row, so that the text itself is not kept."""
    words = re.findall(r"[^\W_]+", text[:MAX_CHARS].replace("\\n", " ").lower())
    return {zlib.crc32(ascii(pair).encode()) for pair in pairwise(words)}
