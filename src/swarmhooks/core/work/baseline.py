"""A file's text as state.db holds it: with its secrets masked, or only as a hash and a line count."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from swarmhooks.core.work.keeping import Keep
from swarmhooks.text.scrubbing import mask, unmask

Baseline = dict[str, Any] | str | None
"""The empty string for an absent file, and None for one that cannot be read as text."""


def seal(text: str | None, keep: Keep) -> Baseline:
    if not text:
        return text
    sealed: dict[str, Any] = {"hash": _hash(text), "lines": text.count("\n")}
    if keep is Keep.TEXT:
        sealed["text"], sealed["gaps"] = mask(text)
    return sealed


def is_of(baseline: Baseline, text: str | None) -> bool:
    if isinstance(baseline, dict):
        return text is not None and bool(baseline["hash"] == _hash(text))
    return baseline == text


def unseal(baseline: Baseline, current: str | None, guesses: Iterable[str | None] = ()) -> str | None:
    """The text again, with the help of what the file holds now. None where it cannot be known."""
    if not isinstance(baseline, dict):
        return baseline
    if is_of(baseline, current):
        return current
    if "text" in baseline:
        return unmask(baseline["text"], baseline["gaps"], current or "")
    before_appending = "\n".join([*(current or "").split("\n")[: baseline["lines"]], ""])
    return next((guess for guess in (before_appending, *guesses) if is_of(baseline, guess)), None)


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
