"""A file's text as state.db holds it: as the name of git's copy, with its secrets masked, or as a hash."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from swarmhooks.core.work.keeping import Keep, Keeping
from swarmhooks.system.git import GitError
from swarmhooks.system.revisions import blobs_holding, read_blob
from swarmhooks.text.scrubbing import mask, unmask

WORTH_ASKING_CHARS = 24_000
"""Less text than this is masked and stored in less time than git takes to start."""

Baseline = dict[str, Any] | str | None
"""The empty string for an absent file, and None for one that cannot be read as text."""


def seal(text: str | None, keep: Keep) -> Baseline:
    if not text:
        return text
    sealed: dict[str, Any] = {"hash": _hash(text), "lines": text.count("\n")}
    if keep is Keep.TEXT:
        sealed["text"], sealed["gaps"] = mask(text)
    return sealed


def seal_all(texts: Mapping[str, str | None], keeping: Keeping, room: int) -> dict[str, Baseline]:
    """Text that git has is not copied. Of the rest, the first `room` characters are."""
    keeps = keeping.of_all([path for path, text in texts.items() if text])
    wanted = {path: text for path, text in texts.items() if text and keeps[path] is Keep.TEXT}
    blobs: dict[str, str] = {}
    if sum(map(len, wanted.values())) >= WORTH_ASKING_CHARS:
        with suppress(GitError):
            blobs = blobs_holding(keeping.root, wanted)
    sealed: dict[str, Baseline] = {}
    for path, text in texts.items():
        is_copied = path in wanted and path not in blobs and len(wanted[path]) <= room
        sealed[path] = baseline = seal(text, Keep.TEXT if is_copied else Keep.HASH)
        room -= weight(baseline)
        if path in blobs and isinstance(baseline, dict):
            baseline["blob"] = blobs[path]
    return sealed


def weight(baseline: Baseline) -> int:
    """The characters of the file that it holds."""
    return len(baseline.get("text", "")) if isinstance(baseline, dict) else 0


def is_of(baseline: Baseline, text: str | None) -> bool:
    if isinstance(baseline, dict):
        return text is not None and bool(baseline["hash"] == _hash(text))
    return baseline == text


def unseal(
    baseline: Baseline, root: Path, current: str | None, guesses: Iterable[str | None] = ()
) -> str | None:
    """The text again, with the help of what the file holds now. None where it cannot be known."""
    if not isinstance(baseline, dict):
        return baseline
    if is_of(baseline, current):
        return current
    if "text" in baseline:
        return unmask(baseline["text"], baseline["gaps"], current or "")
    if "blob" in baseline:
        return read_blob(root, baseline["blob"])
    before_appending = "\n".join([*(current or "").split("\n")[: baseline["lines"]], ""])
    return next((guess for guess in (before_appending, *guesses) if is_of(baseline, guess)), None)


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
