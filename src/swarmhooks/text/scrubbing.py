"""The one gate between a session's text and the disk: state, the log and errors.log all pass it."""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from swarmhooks.text.secrets import REDACTED, find_secrets, redact

Gap = tuple[int, int, int]
"""Where a secret stood in a masked text, and its checksum."""

_SHORTEST_CHARS = 8
_SHORT_CHARS = 100
_MAX_CACHED_CHARS = 4096
_MAX_CLEAN_PARAGRAPHS = 20_000
_SECRET_NAME_ENDS = ("password", "passwd", "passphrase", "secret", "token", "api_key", "apikey")
# Quotes, brackets and white space stay, so that masked code still parses.
_MASKED = r"""(?!\\["'`])[^\s"'`()\[\]{}]"""
_HEREDOC = (
    r"(?m)(\b(?:cat|tee|apply_patch)\b[^\n]{0,300}?<<-? ?['\"\\]?(\w+)[^\n]*\n)((?s:.*?))(?=\n\t*\2$|\Z)"
)
_ECHOED = r"""(?s)\b(echo|printf) (?: *+(?:'[^']*+'?|"(?:[^"\\]|\\.)*+"?|[^\s'";|&>]))++"""

_clean: set[int] = set()
_redact_again = lru_cache(maxsize=1024)(redact)
# Every task's key is stored again at each change of a plan.
_redact_short = lru_cache(maxsize=16_384)(redact)


def scrub(value: Any) -> Any:
    """A copy of a JSON value with no secret in it. Compare with `scrub(x)` to find a stored `x` again."""
    if isinstance(value, str):
        if len(value) < _SHORTEST_CHARS:
            return value
        if len(value) <= _SHORT_CHARS:
            return _redact_short(value)
        return _redact_again(value) if len(value) <= _MAX_CACHED_CHARS else redact(value)
    if isinstance(value, dict):
        return {scrub(name): _field(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrub(item) for item in value]
    return value


def _field(name: object, value: Any) -> Any:
    if isinstance(value, str) and isinstance(name, str) and name.lower().endswith(_SECRET_NAME_ENDS):
        # A task may be called "rotate-token", so under such a name a plain word is left alone.
        spelling = f'password="{value}"' if "pass" in name.lower() else f"--token {value}"
        if find_secrets(spelling):
            return REDACTED
    return scrub(value)


@lru_cache(maxsize=1024)
def scrub_key(key: str) -> str:
    """Keys that differ only in a secret stay distinct."""
    for _, start, end in reversed(find_secrets(key)):
        key = f"{key[:start]}[{_checksum(key[start:end]):x}]{key[end:]}"
    return key


def without_heredocs(command: str, stand_in: Callable[[str], str] = lambda _: REDACTED) -> str:
    return re.sub(_HEREDOC, lambda found: found[1] + stand_in(found[3]), command)


def without_echoes(command: str) -> str:
    return re.sub(_ECHOED, rf"\1 {REDACTED}", command)


def mask(text: str) -> tuple[str, list[Gap]]:
    """A file's text with its secrets overwritten in place, and what `unmask` needs to know them again."""
    gaps = [(start, end, _checksum(text[start:end])) for start, end in _spans(text)]
    return _filled(
        text, [(start, end, re.sub(_MASKED, "x", text[start:end])) for start, end, _ in gaps]
    ), gaps


def unmask(masked: str, gaps: list[Gap], current: str) -> str:
    """Puts back each secret that the file still holds, so that masking never looks like an edit."""
    if not gaps:
        return masked
    held = {_checksum(current[start:end]): current[start:end] for start, end in _spans(current)}
    return _filled(masked, [(start, end, held[mark]) for start, end, mark in gaps if mark in held])


def _spans(text: str) -> list[tuple[int, int]]:
    """No secret starts across an empty line, so after an edit only new paragraphs are searched."""
    new = [paragraph for paragraph in text.split("\n\n") if hash(paragraph) not in _clean]
    if new and find_secrets("\n\n".join(["", *new, ""])):
        return _searched_whole(text)
    if len(_clean) > _MAX_CLEAN_PARAGRAPHS:
        _clean.clear()
    _clean.update(map(hash, new))
    return []


@lru_cache(maxsize=8)
def _searched_whole(text: str) -> list[tuple[int, int]]:
    return [span for _, start, end in find_secrets(text) for span in _by_line(text, start, end)]


def _by_line(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    return (line.span() for line in re.compile(r"[^\n]+").finditer(text, start, end))


def _filled(text: str, fillings: list[tuple[int, int, str]]) -> str:
    pieces, position = [], 0
    for start, end, filling in fillings:
        pieces += [text[position:start], filling]
        position = end
    return "".join(pieces) + text[position:]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
