"""Whether two lessons are one. A wrong merge loses a lesson, while a missed one costs a line."""

import hashlib
import re
import unicodedata
from functools import lru_cache

_LIST_MARK = r"^(?:\s*(?:[-*+•‣◦–—]\s+|[>・]\s*|#{1,6}\s+|\(?\d{1,3}[.)]\s+|\d{1,3}、|\[[ xX]\]\s+))+"
_EMPHASIS = r"(?<![A-Za-z0-9*/.])(\*{1,3}|_{1,3})(?=[^\s*_./])(.+?)(?<=[^\s*/])\1(?![A-Za-z0-9*/]|\.\w)"
# The dots of `git add .` and `go test ./...` end no sentence.
_FINAL_PUNCTUATION = r"(?<![\s/.!?;:,…。！？؟।])[.!?;:,…。！？؟।]+$"
_SPACE_IN_UNSPACED = "(?<=[\u3001-\u9fff\uff01-\uff1f]) | (?=[\u3001-\u9fff\uff01-\uff1f])"


def is_same(first: str, second: str) -> bool:
    """Apart from spacing, markup, the first letter's case and final punctuation."""
    if canonical(first) != canonical(second):
        return False
    one, other = without_markup(first), without_markup(second)
    # In code, a capital is part of the name.
    return not (one[:1] == other[:1] == "`") or one[:2] == other[:2]


@lru_cache(maxsize=512)
def canonical(text: str) -> str:
    text = re.sub(_FINAL_PUNCTUATION, "", without_markup(unicodedata.normalize("NFC", text)))
    text = " ".join(text.replace("`", "").split())
    if not text.isascii():
        text = re.sub(_SPACE_IN_UNSPACED, "", text)
    return text[:1].lower() + text[1:]


def fingerprint(text: str) -> str:
    """Equal for texts that are the same in all but case, so that a store finds them by look-up."""
    return hashlib.blake2b(canonical(text).casefold().encode(errors="replace"), digest_size=8).hexdigest()


def without_markup(text: str) -> str:
    """One line, without the list mark or emphasis that it was typed with. Code spans are kept."""
    text = re.sub(_LIST_MARK, "", " ".join(text.split()))
    if "*" not in text and "_" not in text:
        return text
    parts = re.split(r"(`[^`]*`)", text)
    spans = parts[1::2]
    plain = "`".join(parts[::2])
    if plain.count("`") != len(spans):
        return "".join(parts)
    plain = re.sub(_EMPHASIS, lambda match: match[0] if _is_dunder(match) else match[2], plain)
    return "".join(piece + span for piece, span in zip(plain.split("`"), [*spans, ""], strict=True))


def _is_dunder(match: re.Match[str]) -> bool:
    return match[1] == "__" and match[2].isidentifier() and match[2].islower()
